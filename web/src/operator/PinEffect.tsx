import { describeTiers, reasonOf } from "../api/origins";
import type { PinPreview, SomeOrigins } from "../api/types";
import { count, number } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Detail } from "../ui/parts";

/** What a pin does, as the service has worked it out. */
export function PinEffect({ preview, warns }: { preview: PinPreview | null; warns: boolean }) {
  const warning = warns && preview?.warning;
  return (
    <>
      {warning && (
        <Notice tone="warn" title="The pin would not apply in full">
          Reason: {warning}.
        </Notice>
      )}
      {preview?.following && preview.staying ? (
        <>
          <p class="muted">
            A region's pin is for origins that are placed there by a hint, a bucket or a range file.
            Those with probes or a pin of their own stay where they are.
          </p>
          <OriginList title="Follow the region" origins={preview.following} />
          <OriginList title="Stay where they are" origins={preview.staying} />
        </>
      ) : (
        !warning && <p class="muted">A pin comes before hints and probes, until you remove it.</p>
      )}
    </>
  );
}

function OriginList({ title, origins }: { title: string; origins: SomeOrigins }) {
  const unlisted = origins.count - origins.first.length;
  return (
    <section aria-label={title}>
      <h3>
        {title}: {count(origins.count, "known origin")}
      </h3>
      <ul class="origin-list">
        {origins.first.map((origin) => (
          <li key={origin.id}>
            {origin.id}
            <Detail>
              {describeTiers(origin)} · {reasonOf(origin)}
            </Detail>
          </li>
        ))}
        {unlisted > 0 && <li class="muted">and {number(unlisted)} more</li>}
      </ul>
    </section>
  );
}
