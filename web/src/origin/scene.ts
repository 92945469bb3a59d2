// Turns the answers about one origin into what its map draws.

import type { Explanation, Origin, Place, Pop, Region } from "../api/types";
import type { LegendKey } from "../map/Legend";
import type { Disc, Marker, Path, Scene } from "../map/shapes";
import { milliseconds } from "../ui/format";

/** How far away something can be for each millisecond of round trip, by light in fibre. */
export const KM_PER_MS = 102.1;

/** In order of precedence, since one PoP can have several roles. */
const ROLES = ["edge", "primary", "fallback", "member", "plain"] as const;

/** Its order is also the order in which markers get their labels. */
export const LEGEND: LegendKey[] = [
  { shape: "marker", look: "edge", text: "Edge" },
  { shape: "marker", look: "primary", text: "Primary" },
  { shape: "marker", look: "fallback", text: "Fallback" },
  { shape: "marker", look: "server", text: "Server's region" },
  { shape: "marker", look: "member", text: "Shares the spread" },
  { shape: "marker", look: "plain", text: "Other PoP" },
  { shape: "disc", look: "proof", text: "Proves anycast" },
  { shape: "disc", look: "site", text: "Another instance" },
];

type Places = Map<string, Place | undefined>;

interface Facts {
  why: Explanation;
  pops: Pop[];
  edge: string;
  /** Where the server is, or is supposed to be. */
  server?: Region;
  /** The plan with no hint, and with one. */
  before?: Origin;
  after?: Origin;
}

export function drawScene(facts: Facts): Scene {
  const places = new Map(facts.pops.map(({ pop, place }) => [pop, place]));
  const provers = facts.why.origin.evidence?.pops ?? [];
  const rank = ({ name, look }: Marker) =>
    provers.includes(name) ? 0 : LEGEND.findIndex((key) => key.look === look);
  return {
    markers: [...popMarkers(facts), ...serverMarker(facts)].sort((a, b) => rank(a) - rank(b)),
    discs: discs(facts.why, places),
    paths: paths(facts, places),
  };
}

/** A PoP that is never an upper tier has the most to show, since its misses always take a hop. */
export function tellingEdge(pops: Pop[]): string {
  const located = pops.filter(({ place }) => place).sort((a, b) => b.tier - a.tier);
  return (located[0] ?? pops[0])?.pop ?? "";
}

/** While all is well a miss takes the route's first hop only. The rest are for failures. */
export function popsOnTheWay(edge: string, { route: [hop] }: Origin): string[] {
  return hop && hop !== "origin" ? [edge, hop] : [edge];
}

function popMarkers({ why, pops, edge, before, after }: Facts): Marker[] {
  const plan = after ?? before ?? why.origin;
  const isSpread = plan.spread.length > 0;
  const standings = new Map(why.standings.map((standing) => [standing.pop, standing]));
  const hasRole = {
    edge: (pop: string) => pop === edge,
    primary: (pop: string) => !isSpread && pop === plan.primary,
    fallback: (pop: string) => !isSpread && pop === plan.fallback,
    member: (pop: string) => plan.spread.includes(pop),
    plain: () => true,
  };
  return pops.flatMap(({ pop, city, place }) => {
    if (!place) return [];
    const look = ROLES.find((role) => hasRole[role](pop)) ?? "plain";
    const standing = standings.get(pop);
    const note = standing && (standing.loss < 1 ? milliseconds(standing.typical_ms) : "lost");
    const tooltip = [pop, city, note].filter(Boolean).join(" · ");
    return { name: pop, note, place, look, radius: look === "plain" ? 3.5 : 5.5, tooltip };
  });
}

function serverMarker({ server }: Facts): Marker[] {
  if (!server?.place) return [];
  const { region, city, place } = server;
  return [{ name: region, place, look: "server", radius: 9, tooltip: `${region} · ${city}` }];
}

function discs({ origin, site_locations }: Explanation, places: Places): Disc[] {
  const { pops = [], rtt_ms = [] } = origin.evidence ?? {};
  const proof = pops.flatMap((pop, index) => {
    const place = places.get(pop);
    return place ? { place, look: "proof", radiusKm: (rtt_ms[index] ?? 0) * KM_PER_MS } : [];
  });
  const sites = site_locations
    .filter(({ pop }) => !pops.includes(pop))
    .map((site) => ({ place: site, look: "site", radiusKm: site.radius_km }));
  return [...sites, ...proof];
}

function paths({ edge, server, before, after }: Facts, places: Places): Path[] {
  const path = (look: string, bow: number, plan?: Origin) => {
    if (!plan) return [];
    const stops = [...popsOnTheWay(edge, plan).map((pop) => places.get(pop)), server?.place];
    return [{ look, bow, stops: stops.filter((place) => place !== undefined) }];
  };
  return [...path("before", 0.14, before), ...path("after", -0.1, after)];
}
