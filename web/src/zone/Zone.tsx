import { useEffect, useRef } from "preact/hooks";
import { FORBIDDEN } from "../api/http";
import { DeadEnd } from "../app/DeadEnd";
import { useSession } from "../app/session";
import { OriginPage } from "../origin/OriginPage";
import { useResource } from "../ui/useResource";
import { ZonePage } from "./ZonePage";

/** Holds what a zone's pages share, so that going back is instant. */
export function Zone({ zone, origin }: { zone: string; origin?: string }) {
  const { api, caller } = useSession();
  const entries = useResource(zone, () => api.origins(zone));

  // A list of thousands is too long to poll, so it is read again on the way back to the table.
  const lastOrigin = useRef(origin);
  useEffect(() => {
    if (lastOrigin.current && !origin) entries.retry();
    lastOrigin.current = origin;
  }, [origin]);

  if (entries.error?.status === FORBIDDEN) {
    return (
      <DeadEnd title="No access">
        Your token is for zone {caller.subject}, so it cannot open zone {zone}.
      </DeadEnd>
    );
  }
  if (origin) return <OriginPage key={origin} zone={zone} name={origin} entries={entries} />;
  return <ZonePage zone={zone} entries={entries} />;
}
