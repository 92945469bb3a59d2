import { describeTiers, isOverruled, reasonOf } from "../api/origins";
import type { Origin, Preview } from "../api/types";
import { capitalise, count } from "../ui/format";
import { groupBy } from "../ui/groupBy";
import { Icon } from "../ui/Icon";
import { Notice } from "../ui/Notice";
import { Detail } from "../ui/parts";
import { NO_HINT } from "./choices";

const MOST_CHANGES = 4;
const MOST_WARNINGS = 2;

/** The upper tiers now and after saving. Origins that would change alike share a line. */
export function HintPreview({ previews, region }: { previews: Preview[]; region: string }) {
  const changes = groupBy(previews, ({ now, then }) =>
    [now, then].map((plan) => `${plan.basis} ${describeTiers(plan)}`).join("/"),
  );
  const unlisted = changes.slice(MOST_CHANGES).flatMap(([, alike]) => alike).length;
  const warnings = [...new Set(previews.flatMap(({ then }) => then.warnings))];
  const overruled = previews.find(({ then }) => region !== NO_HINT && isOverruled(then));
  const moves = previews.some(({ now, then }) => now.primary !== then.primary);

  return (
    <>
      {changes.slice(0, MOST_CHANGES).map(([key, alike]) => (
        <div key={key} class="change">
          {previews.length > 1 && <p class="small">{count(alike.length, "origin")}</p>}
          <Side when="Now" origin={alike[0].now} />
          <Icon name="arrow" />
          <Side when="After saving" origin={alike[0].then} />
        </div>
      ))}
      {unlisted > 0 && <p class="muted small">And {count(unlisted, "more origin")}.</p>}
      {overruled && (
        <Notice tone="info" title="Another rule comes before the hint">
          {reasonOf(overruled.then)}. The hint is kept, and applies once that ends.
        </Notice>
      )}
      {warnings.slice(0, MOST_WARNINGS).map((warning) => (
        <Notice key={warning} tone="warn">
          {capitalise(warning)}
        </Notice>
      ))}
      {warnings.length > MOST_WARNINGS && (
        <p class="muted small">And {count(warnings.length - MOST_WARNINGS, "more warning")}.</p>
      )}
      <p class="muted small">
        {moves
          ? "A new upper tier starts with an empty cache, so expect more fetches for a while."
          : "No primary would move."}
      </p>
    </>
  );
}

function Side({ when, origin }: { when: string; origin: Origin }) {
  return (
    <div>
      <Detail>{when}</Detail>
      <strong>{describeTiers(origin)}</strong>
      <Detail>{origin.spread.length > 1 ? origin.spread.join(" ") : reasonOf(origin)}</Detail>
    </div>
  );
}
