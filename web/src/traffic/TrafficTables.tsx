import type { CutoverTraffic, Figures, PlanChange, Traffic } from "../api/traffic";
import { Card } from "../ui/Card";
import { describeCause, number } from "../ui/format";
import { Ago, PopName } from "../ui/parts";
import { Empty } from "../ui/states";
import { type Column, Table } from "../ui/Table";
import { bytes, latency, share } from "./units";

const ROWS_PER_PAGE = 10;

interface Part {
  name: string;
  figures: Figures;
}

function figure(
  title: string,
  read: (figures: Figures) => number | undefined,
  format: (value: number) => string,
): Column<Part> {
  return {
    title,
    kind: "number",
    sortBy: ({ figures }) => read(figures) ?? -1,
    cell({ figures }) {
      const value = read(figures);
      return value === undefined ? "–" : format(value);
    },
  };
}

const SHARED_COLUMNS = [
  figure("Requests", (f) => f.requests, number),
  figure("Edge hits", (f) => f.edge_hit_ratio, share),
  figure("Upper-tier hits", (f) => f.tier_hit_ratio, share),
  figure("Mean miss", (f) => f.miss_latency?.mean_ms, latency),
];

const POP_COLUMNS: Column<Part>[] = [
  { title: "PoP", kind: "name", sortBy: (p) => p.name, cell: (p) => <PopName name={p.name} /> },
  ...SHARED_COLUMNS,
  figure("Origin fetches", (f) => f.origin_fetches, number),
  figure("From other PoPs", (f) => f.bytes_between_pops, bytes),
  figure("Errors", (f) => f.errors, number),
];

const CUTOVER_COLUMNS: Column<Part>[] = [
  { title: "Part", kind: "name", cell: ({ name }) => name },
  ...SHARED_COLUMNS,
  figure("Origin offload", (f) => f.origin_offload, share),
];

const LINK_COLUMNS: Column<Traffic["links"][number]>[] = [
  { title: "Link", kind: "name", cell: ({ from, to }) => `${from} → ${to}` },
  { title: "Bytes", kind: "number", cell: (link) => bytes(link.bytes) },
];

const CHANGE_COLUMNS: Column<PlanChange>[] = [
  { title: "Cause", kind: "name", cell: ({ cause }) => describeCause(cause) },
  { title: "When", cell: ({ time }) => <Ago time={time} /> },
  { title: "Version", kind: "number", cell: ({ plan_version }) => plan_version },
  { title: "Moves", kind: "number", cell: ({ moves }) => number(moves) },
];

interface TableCardProps<T> {
  title: string;
  columns: Column<T>[];
  rows: T[];
  keyOf(row: T): string;
}

function TableCard<T>({ title, ...table }: TableCardProps<T>) {
  const empty = <Empty title="None in this period" />;
  return (
    <Card title={title}>
      <Table {...table} label={title} pageSize={ROWS_PER_PAGE} empty={empty} />
    </Card>
  );
}

function Cutover({ cutover: { enabled, rest, changed, before, after } }: CutoverProps) {
  const parts = [
    { name: "Following uptier", figures: enabled },
    { name: "On hand-picked parents", figures: rest },
  ];
  if (before && after) {
    parts.push(
      { name: "Before the last change", figures: before },
      { name: "After the last change", figures: after },
    );
  }
  const when = changed && (
    <span class="muted">
      Last changed <Ago time={changed} />
    </span>
  );
  return (
    <Card title="Cut-over" tools={when}>
      <Table label="Cut-over" columns={CUTOVER_COLUMNS} rows={parts} keyOf={nameOf} empty={null} />
    </Card>
  );
}

interface CutoverProps {
  cutover: CutoverTraffic;
}

function nameOf({ name }: Part) {
  return name;
}

export function TrafficTables({ traffic }: { traffic: Traffic }) {
  const pops = traffic.pops.map(({ pop, figures }) => ({ name: pop, figures }));
  return (
    <>
      {traffic.cutover && <Cutover cutover={traffic.cutover} />}
      <TableCard title="By PoP" columns={POP_COLUMNS} rows={pops} keyOf={nameOf} />
      <div class="charts">
        <TableCard
          title="Plan changes"
          columns={CHANGE_COLUMNS}
          rows={[...traffic.plan_changes].reverse()}
          keyOf={({ time, plan_version }) => time + plan_version}
        />
        {traffic.links.length > 0 && (
          <TableCard
            title="Between PoPs"
            columns={LINK_COLUMNS}
            rows={traffic.links}
            keyOf={({ from, to }) => `${from} ${to}`}
          />
        )}
      </div>
    </>
  );
}
