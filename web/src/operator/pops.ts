import type { Pop } from "../api/types";
import type { Tone } from "../ui/parts";

const TONES: Record<string, Tone> = {
  up: "good",
  drained: "warn",
  sick: "bad",
  down: "bad",
  unfit: "bad",
};

export function toneOf({ state }: Pop): Tone {
  return TONES[state] ?? "neutral";
}

export function isOverCapacity({ load, capacity }: Pop): boolean {
  return capacity !== undefined && load > capacity;
}

export function heaviestLoad(pops: Pop[]): number {
  return pops.reduce((most, { load }) => Math.max(most, load), 0);
}

/** Those that need looking into, then the rest, each with the heaviest first. */
export function byConcern(pops: Pop[]): Pop[] {
  const isFine = (pop: Pop) => Number(pop.state === "up" && !pop.suspect && !isOverCapacity(pop));
  return [...pops].sort((a, b) => isFine(a) - isFine(b) || b.load - a.load);
}
