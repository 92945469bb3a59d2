import { useState } from "preact/hooks";
import { useSession } from "../app/session";

/**
 * Like `useState`, but the value is still there when the user comes back to the page, until they
 * sign out. With no `key` it is not kept. A component's key must not change.
 */
export function useRemembered<T>(key: string | undefined, initial: T) {
  const { memory } = useSession();
  const [value, setValue] = useState(() => (key && (memory.get(key) as T | undefined)) || initial);

  function remember(next: T) {
    if (key) memory.set(key, next);
    setValue(next);
  }
  return [value, remember] as const;
}
