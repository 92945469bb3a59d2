import { useEffect, useState } from "preact/hooks";
import { toApiError } from "../api/http";
import { Notice } from "../ui/Notice";
import { useSession } from "./session";

const CHECK_MS = 5000;

/** Stays in sight while the service does not answer, on any page, and at any scroll position. */
export function OutageBanner() {
  const { api, changed } = useSession();
  const [lastAnswer, setLastAnswer] = useState<Date>();

  useEffect(() => {
    let wanted = true;
    let answered = new Date();
    let wasOut = false;
    let timer = setTimeout(check, CHECK_MS);
    async function check() {
      if (!document.hidden) note(await api.caller().then(() => false, isOutage));
      if (wanted) timer = setTimeout(check, CHECK_MS);
    }
    function note(isOut: boolean) {
      if (!isOut) answered = new Date();
      if (wasOut && !isOut) changed();
      wasOut = isOut;
      setLastAnswer(isOut ? answered : undefined);
    }
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [api]);

  if (!lastAnswer) return null;
  return (
    <div class="outage">
      <Notice tone="bad" title="The service does not answer">
        It last did at {lastAnswer.toLocaleTimeString()}, so this page may be out of date.
      </Notice>
    </div>
  );
}

/** A proxy answers with a 5xx for a service that has stopped. */
function isOutage(thrown: unknown): boolean {
  const error = toApiError(thrown);
  return error.isSilence || error.status >= 500;
}
