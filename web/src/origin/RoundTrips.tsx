import type { Explanation, Origin, Standing } from "../api/types";
import { Card } from "../ui/Card";
import { capitalise, duration, milliseconds, percent } from "../ui/format";
import { Badge, Bar, None, PopName } from "../ui/parts";
import { Empty } from "../ui/states";
import { type Column, Table } from "../ui/Table";

export function RoundTrips({ why: { origin, standings } }: { why: Explanation }) {
  const slowest = standings.reduce((most, { typical_ms }) => Math.max(most, typical_ms), 0);
  // A sample's age is as of its round or its recording, so only the differences still hold.
  const newest = standings.reduce((least, s) => Math.min(least, s.age_seconds), Infinity);
  const columns: Column<Standing>[] = [
    { title: "PoP", kind: "name", sortBy: (s) => s.pop, cell: (s) => <PopName name={s.pop} /> },
    {
      title: "Typical",
      sortBy: (s) => (answered(s) ? s.typical_ms : Number.MAX_VALUE),
      cell: (s) =>
        answered(s) ? (
          <span class="figure">
            <span>{milliseconds(s.typical_ms)}</span>
            <Bar share={s.typical_ms / slowest} />
          </span>
        ) : (
          <None />
        ),
    },
    {
      title: "Least",
      kind: "number",
      cell: (s) => (answered(s) ? milliseconds(s.least_ms) : <None />),
    },
    { title: "Loss", kind: "number", sortBy: (s) => s.loss, cell: (s) => percent(s.loss) },
    {
      title: "Probe",
      sortBy: (s) => s.age_seconds,
      cell: (s) =>
        s.age_seconds > newest ? `${duration(s.age_seconds - newest)} older` : "Newest",
    },
    { title: "Role", cell: (s) => <Role standing={s} origin={origin} /> },
  ];
  return (
    <Card title="Round trips">
      <Table
        label="Round trips"
        columns={columns}
        rows={standings}
        keyOf={(s) => s.pop}
        pageSize={15}
        empty={<Empty title="No PoP has probed it yet" />}
      />
    </Card>
  );
}

function answered({ loss }: Standing): boolean {
  return loss < 1;
}

function Role({ standing: { pop, obstacle }, origin }: { standing: Standing; origin: Origin }) {
  if (origin.spread.includes(pop)) return <Badge>In the spread</Badge>;
  if (pop === origin.primary) return <Badge tone="info">Primary</Badge>;
  if (pop === origin.fallback) return <Badge tone="info">Fallback</Badge>;
  return obstacle ? <span class="muted">{capitalise(obstacle)}</span> : <None />;
}
