import { isOverruled, reasonOf } from "../api/origins";
import type { Origin } from "../api/types";
import { Swatch } from "../map/Legend";
import { Badge, Detail } from "../ui/parts";
import { popsOnTheWay } from "./scene";

interface Props {
  look: "before" | "after";
  title: string;
  /** It has the hints that are saved, and is not one that is only tried. */
  isNow: boolean;
  edge: string;
  plan: Origin;
}

/** One of the map's paths, in words. */
export function Journey({ look, title, isNow, edge, plan }: Props) {
  const stops = [...popsOnTheWay(edge, plan), plan.basis === "refused" ? "refused" : "origin"];
  const overruled = isOverruled(plan);
  return (
    <section class="journey" aria-label={title}>
      <h3>
        <Swatch shape="miss" look={look} />
        {title}
        {isNow && !overruled && <Badge tone="info">In force</Badge>}
        {isNow && overruled && <Badge tone="warn">Overruled</Badge>}
      </h3>
      <p class="stops">{stops.join(" → ")}</p>
      <Detail>{overruled && `${reasonOf(plan)}, so the hint does not decide this path.`}</Detail>
      <Detail>{describeFetchers(plan)}</Detail>
    </section>
  );
}

/** What a hint chiefly buys is fewer fetches of each object, not a shorter path. */
function describeFetchers({ spread, primary }: Origin): string {
  if (spread.length > 1) return `Up to ${spread.length} PoPs each fetch the same object.`;
  if (primary) return `Only ${primary} fetches from the origin, for every edge.`;
  return "No PoP shields the origin.";
}
