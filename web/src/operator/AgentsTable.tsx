import { capitalise } from "../ui/format";
import { Ago, Badge, None, PopName } from "../ui/parts";
import { SearchableTable } from "../ui/SearchableTable";
import { Empty } from "../ui/states";
import type { Column } from "../ui/Table";
import type { Agent } from "./agents";

const COLUMNS: Column<Agent>[] = [
  { title: "Node", kind: "name", sortBy: ({ node }) => node, cell: ({ node }) => node },
  { title: "PoP", sortBy: ({ pop }) => pop, cell: ({ pop }) => <PopName name={pop} /> },
  { title: "State", sortBy: ({ state }) => state, cell: ({ state }) => capitalise(state) },
  {
    title: "Plan",
    sortBy: ({ applied_version }) => Number(applied_version),
    cell: ({ progress, lags }) => (
      <Badge tone={lags ? "warn" : progress === "Applying" ? "info" : "good"}>{progress}</Badge>
    ),
  },
  {
    title: "Reported",
    sortBy: ({ reported }) => reported ?? "",
    cell: ({ reported }) => (reported ? <Ago time={reported} /> : <None />),
  },
  { title: "Note", kind: "prose", cell: ({ note }) => capitalise(note) || null },
];

/** Those that lag or have something to say come first. */
export function AgentsTable({ agents }: { agents: Agent[] }) {
  const isFine = ({ lags, note }: Agent) => Number(!lags && !note);
  return (
    <SearchableTable
      title="Agents"
      searchLabel="Search agents"
      columns={COLUMNS}
      rows={[...agents].sort((a, b) => isFine(a) - isFine(b))}
      keyOf={({ node }) => node}
      textOf={({ node, pop, state, progress, note }) =>
        [node, pop, state, progress, note].join(" ")
      }
      empty={<Empty title="No nodes are enrolled">Each node's agent will report here.</Empty>}
    />
  );
}
