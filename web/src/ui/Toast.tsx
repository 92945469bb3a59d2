import { useEffect, useState } from "preact/hooks";
import type { Announcement } from "../app/session";
import { Icon } from "./Icon";

const SHOWN_MS = 8000;

/**
 * Tells what became of a write. A warning stays until it is dismissed. The live region is always
 * there, or screen readers would miss its text.
 */
export function Toast({ announcement }: { announcement?: Announcement }) {
  const [gone, setGone] = useState<Announcement>();
  useEffect(() => {
    if (announcement?.tone !== "good") return undefined;
    const timer = setTimeout(() => setGone(announcement), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [announcement]);
  const isWarning = announcement?.tone === "warn";
  return (
    <div class="toast-region" aria-live="polite">
      {announcement && announcement !== gone && (
        <p class="toast" key={announcement}>
          <Icon name={isWarning ? "warning" : "check"} />
          {announcement.text}
          {isWarning && (
            <button type="button" onClick={() => setGone(announcement)}>
              Dismiss
            </button>
          )}
        </p>
      )}
    </div>
  );
}
