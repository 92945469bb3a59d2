import { useMemo, useRef } from "preact/hooks";
import { nameOf } from "../api/origins";
import type { OriginEntry } from "../api/types";
import { useRemembered } from "../ui/useRemembered";

export type Selection = ReturnType<typeof useSelection>;

/** The ticked rows. They are kept by name, so they outlast a search, a reload and another page. */
export function useSelection(zone: string, all: OriginEntry[], matching: OriginEntry[]) {
  const [names, setNames] = useRemembered<ReadonlySet<string>>(`selection ${zone}`, new Set());
  // A bulk edit unticks its rows when it ends, and others may have been ticked by then.
  const latest = useRef(names);
  latest.current = names;
  const has = (entry: OriginEntry) => names.has(nameOf(entry.origin));
  const chosen = useMemo(() => all.filter(has), [all, names]);
  const chosenInSight = matching.filter(has).length;

  function set(entries: OriginEntry[], selected: boolean) {
    const next = new Set(latest.current);
    for (const { origin } of entries) {
      if (selected) next.add(nameOf(origin));
      else next.delete(nameOf(origin));
    }
    setNames(next);
  }

  return {
    chosen,
    hidden: chosen.length - chosenInSight,
    hasAllMatching: chosenInSight === matching.length,
    hasSomeMatching: chosenInSight > 0 && chosenInSight < matching.length,
    has,
    set,
    setAllMatching: (selected: boolean) => set(matching, selected),
    clear: () => setNames(new Set()),
  };
}
