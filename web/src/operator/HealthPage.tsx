import type { Feed, RangeFile, Witness } from "../api/types";
import { useSession } from "../app/session";
import { Card } from "../ui/Card";
import { ago, capitalise, number } from "../ui/format";
import { PageHeader } from "../ui/PageHeader";
import { Ago, Badge, None, Stat, Stats } from "../ui/parts";
import { Empty, Loaded } from "../ui/states";
import { type Column, Table } from "../ui/Table";
import { useResource } from "../ui/useResource";
import { AgentsTable } from "./AgentsTable";
import { Alerts } from "./Alerts";
import { readAgents } from "./agents";
import { ProbeAge } from "./ProbeAge";

const FEED_COLUMNS: Column<Feed>[] = [
  { title: "Feed", kind: "name", cell: ({ name }) => name },
  {
    title: "Confirmed",
    cell: (feed) => (feed.confirmed ? ago(feed.age_seconds) : <Badge tone="warn">Never</Badge>),
  },
  { title: "Prefixes", kind: "number", cell: ({ prefixes }) => number(prefixes) },
  { title: "Last error", kind: "prose", cell: ({ last_error }) => last_error || null },
];

const RANGE_FILE_COLUMNS: Column<RangeFile>[] = [
  { title: "Vendor", kind: "name", cell: ({ vendor }) => vendor },
  { title: "Source", kind: "prose", cell: ({ fetched, path }) => (fetched ? "Feed" : path) },
  { title: "Dated", cell: ({ published }) => published?.slice(0, 10) ?? <None /> },
  {
    title: "Age",
    cell: (file) => <FileAge {...file} />,
  },
  { title: "Prefixes", kind: "number", cell: ({ prefixes }) => number(prefixes) },
];

/** The time of writing proves less than the vendor's date, since an old file can be copied anew. */
function FileAge({ published, published_age_seconds, modified, warning }: RangeFile) {
  if (published)
    return <Badge tone={warning ? "warn" : "good"}>{ago(published_age_seconds)}</Badge>;
  if (!modified) return <None />;
  return (
    <span class="unbroken">
      Written <Ago time={modified} />
    </span>
  );
}

const WITNESS_COLUMNS: Column<Witness>[] = [
  { title: "Witness", kind: "name", sortBy: (w) => w.witness, cell: (w) => w.witness },
  {
    title: "State",
    sortBy: ({ state }) => state,
    cell: ({ state }) => (
      <Badge tone={state === "active" ? "good" : "warn"}>{capitalise(state)}</Badge>
    ),
  },
  { title: "Facility", cell: ({ facility }) => facility || <None /> },
  { title: "Contour", cell: ({ contour }) => contour || <None /> },
];

export function HealthPage() {
  const { api } = useSession();
  const inputs = useResource(
    "health",
    () => Promise.all([api.status(), api.health(), readAgents(api)]),
    { live: true },
  );
  return (
    <>
      <PageHeader
        title="Health"
        summary="How fresh the plan's inputs are, and who has applied it."
      />
      <Loaded resource={inputs} what="the health">
        {([status, health, agents]) => (
          <>
            <Alerts status={status} health={health} />
            <Stats>
              <ProbeAge status={status} />
              <Stat label="Last round of probes">
                {status.last_round ? <Ago time={status.last_round} /> : "None yet"}
              </Stat>
              <Stat label="Probed addresses">{number(status.probed_addresses)}</Stat>
              <Stat label="Listed prefixes">{number(status.prefixes)}</Stat>
            </Stats>
            <AgentsTable agents={agents} />
            <Card title="Range feeds">
              <Table
                label="Range feeds"
                columns={FEED_COLUMNS}
                rows={status.feeds}
                keyOf={({ name }) => name}
                empty={<Empty title="No feeds are configured">Nothing is downloaded.</Empty>}
              />
            </Card>
            <Card title="Range files">
              <Table
                label="Range files"
                columns={RANGE_FILE_COLUMNS}
                rows={status.range_files}
                keyOf={({ path }) => path}
                empty={<Empty title="No range file is in use" />}
              />
            </Card>
            <Card title="Witnesses">
              <Table
                label="Witnesses"
                columns={WITNESS_COLUMNS}
                rows={health.witnesses}
                keyOf={({ witness }) => witness}
                empty={<Empty title="No witness has reported" />}
              />
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
