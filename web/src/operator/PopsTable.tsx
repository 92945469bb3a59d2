import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Outage, Pop } from "../api/types";
import { capitalise, number } from "../ui/format";
import { Notice } from "../ui/Notice";
import { Badge, Bar, Detail, None, PopName } from "../ui/parts";
import { SearchableTable } from "../ui/SearchableTable";
import { Empty } from "../ui/states";
import type { Column } from "../ui/Table";
import { DrainDialog } from "./DrainDialog";
import { byConcern, heaviestLoad, isOverCapacity, toneOf } from "./pops";

export function PopsTable({ pops, outages }: { pops: Pop[]; outages: Outage[] }) {
  const [draining, setDraining] = useState<Pop>();
  const [warning, setWarning] = useState<{ pop: string; text: string }>();
  const rows = useMemo(() => byConcern(pops), [pops]);
  const heaviest = heaviestLoad(pops);

  const columns: Column<Pop>[] = [
    {
      title: "PoP",
      kind: "name",
      sortBy: ({ pop }) => pop,
      cell: ({ pop, city }) => (
        <span class="row">
          <PopName name={pop} />
          <span class="muted">{city}</span>
        </span>
      ),
    },
    {
      title: "Health",
      sortBy: ({ state }) => state,
      cell: (pop) => <Badge tone={toneOf(pop)}>{capitalise(pop.state)}</Badge>,
    },
    { title: "Tier", sortBy: ({ tier }) => tier, cell: ({ tier }) => tier },
    { title: "Contour", sortBy: ({ contour }) => contour, cell: (pop) => pop.contour || <None /> },
    {
      title: "Load",
      sortBy: ({ load }) => load,
      cell: (pop) => <Load pop={pop} most={heaviest} />,
    },
    { title: "Notes", kind: "prose", cell: (pop) => notesOn(pop, outages) },
    {
      title: "Actions",
      kind: "actions",
      cell: (pop) => (
        <button type="button" onClick={() => setDraining(pop)}>
          {pop.state === "drained" ? "Undrain" : "Drain"}
        </button>
      ),
    },
  ];

  return (
    <>
      {warning && pops.some(({ pop, state }) => pop === warning.pop && state === "drained") && (
        <DrainWarning key={warning.pop} {...warning} onDismiss={() => setWarning(undefined)} />
      )}
      <SearchableTable
        title="PoPs"
        searchLabel="Search PoPs"
        columns={columns}
        rows={rows}
        keyOf={({ pop }) => pop}
        textOf={(pop) => [pop.pop, pop.city, pop.state, pop.contour, pop.facility].join(" ")}
        empty={<Empty title="The inventory has no PoPs" />}
      />
      {draining && (
        <DrainDialog
          pop={draining}
          onWarning={(text) => setWarning({ pop: draining.pop, text })}
          onClose={() => setDraining(undefined)}
        />
      )}
    </>
  );
}

function DrainWarning({ pop, text, onDismiss }: { pop: string; text: string; onDismiss(): void }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    box.current?.scrollIntoView({ block: "center" });
  }, []);
  const dismiss = (
    <button type="button" onClick={onDismiss}>
      Dismiss
    </button>
  );
  return (
    <div ref={box}>
      <Notice tone="bad" title={`After draining ${pop}`} action={dismiss}>
        {text}
      </Notice>
    </div>
  );
}

/** Against its capacity, or if it has none, against the heaviest PoP. */
function Load({ pop, most }: { pop: Pop; most: number }) {
  const { load, capacity } = pop;
  return (
    <span class="figure">
      <span>
        {capacity === undefined ? number(load) : `${number(load)} of ${number(capacity)}`}
      </span>
      <Bar share={load / (capacity ?? most)} tone={isOverCapacity(pop) ? "bad" : "info"} />
    </span>
  );
}

function notesOn(entry: Pop, outages: Outage[]) {
  const { pop, state, facility, suspect } = entry;
  const found = outages.filter((outage) => outage.pop === pop);
  const notes = [
    suspect && `Suspect location: ${suspect}`,
    isOverCapacity(entry) && "Over its capacity.",
    ...(state === "drained"
      ? [found.length > 0 && "It does not answer checks."]
      : found.map(describeOutage)),
    facility !== pop && facility && `In facility ${facility}.`,
  ].filter(Boolean);
  return notes.length > 0 ? notes.map((note) => <Detail key={note}>{note}</Detail>) : null;
}

function describeOutage({ state, edge, enforced }: Outage): string {
  const finding = state === "cut" ? `${edge} cannot reach it` : `Found to be ${state}`;
  return enforced ? `${finding}.` : `${finding}, in shadow mode only.`;
}
