// The binary serves one page, so the route lives in the URL's fragment.

import { useEffect, useState } from "preact/hooks";
import { url } from "../api/http";

export interface Route {
  /** The first segment, such as "zones" or "fleet". Empty for the caller's own start page. */
  section: string;
  zone?: string;
  origin?: string;
}

export const links = {
  home: "#/",
  section: (section: string) => url`#/${section}`,
  zone: (zone: string) => url`#/zones/${zone}`,
  traffic: (zone: string) => url`#/traffic/${zone}`,
  origin: (zone: string, origin: string) => url`#/zones/${zone}/origins/${origin}`,
};

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    follow();
    addEventListener("hashchange", follow);
    return () => removeEventListener("hashchange", follow);
  }, []);
  const [, section = "", zone, , origin] = hash.split("/").map(decode);
  return { section, zone, origin };
}

export function decode(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // A stray "%" stands for itself.
  }
}
