import { useState } from "preact/hooks";
import type { Pop } from "../api/types";
import { Legend, type LegendKey } from "../map/Legend";
import type { Disc, Marker } from "../map/shapes";
import { WorldMap } from "../map/WorldMap";
import { Card } from "../ui/Card";
import { count, number } from "../ui/format";
import { Segments } from "../ui/inputs";
import { byConcern, heaviestLoad, toneOf } from "./pops";

const COLOURINGS = ["Health", "Contour"] as const;

/** As many as map.css has `hue-` classes. Further contours use them again. */
const HUES = 6;
const LEAST_RADIUS = 4;
const MOST_RADIUS = 13;

const HEALTH_KEYS: LegendKey[] = [
  { shape: "marker", look: "good", text: "Up" },
  { shape: "marker", look: "warn", text: "Drained" },
  { shape: "marker", look: "bad", text: "Down or cut off" },
  { shape: "marker", look: "neutral", text: "No node, or unproven" },
];
const NO_CONTOUR_KEY: LegendKey = { shape: "marker", look: "plain", text: "No contour" };
const SUSPECT_KEY: LegendKey = { shape: "disc", look: "suspect", text: "Suspect location" };

export function FleetMap({ pops }: { pops: Pop[] }) {
  const [colouring, setColouring] = useState<(typeof COLOURINGS)[number]>("Health");
  const contours = [...new Set(pops.map(({ contour }) => contour).filter(Boolean))].sort();
  const hueOf = (contour: string) =>
    contour ? `hue-${contours.indexOf(contour) % HUES}` : "plain";
  const contourKeys = contours.map<LegendKey>((text) => ({
    shape: "marker",
    look: hueOf(text),
    text,
  }));

  const byHealth = colouring === "Health";
  const markers = drawPops(pops, byHealth ? toneOf : ({ contour }) => hueOf(contour));
  const rings = pops.flatMap<Disc>(({ place, suspect }) =>
    place && suspect ? { place, look: "suspect", radiusKm: 0 } : [],
  );
  const scene = { markers, discs: rings, paths: [] };
  const unplaced = pops.length - markers.length;

  return (
    <Card
      title="Map"
      tools={
        contours.length > 0 && (
          <Segments
            label="Colour by"
            options={COLOURINGS}
            value={colouring}
            onChange={setColouring}
          />
        )
      }
    >
      <WorldMap description="A world map of the PoPs" scene={scene} />
      <Legend
        keys={[...(byHealth ? HEALTH_KEYS : [...contourKeys, NO_CONTOUR_KEY]), SUSPECT_KEY]}
        scene={scene}
      >
        Larger dots carry more load.
        {unplaced > 0 && ` Not shown, for want of coordinates: ${count(unplaced, "PoP")}.`}
      </Legend>
    </Card>
  );
}

function drawPops(pops: Pop[], lookOf: (pop: Pop) => string): Marker[] {
  const heaviest = heaviestLoad(pops) || 1;
  return byConcern(pops).flatMap((entry) => {
    const { pop, place, city, state, load, contour } = entry;
    if (!place) return [];
    return {
      name: pop,
      note: state === "up" ? undefined : state,
      place,
      look: lookOf(entry),
      radius: LEAST_RADIUS + (MOST_RADIUS - LEAST_RADIUS) * Math.sqrt(load / heaviest),
      tooltip: [pop, city, contour, state, `load ${number(load)}`].filter(Boolean).join(" · "),
    };
  });
}
