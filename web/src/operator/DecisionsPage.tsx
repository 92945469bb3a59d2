import { useState } from "preact/hooks";
import { EVENTS_SHOWN } from "../api/client";
import type { EventList, FleetEvent } from "../api/types";
import { useSession } from "../app/session";
import { Card } from "../ui/Card";
import { capitalise, number } from "../ui/format";
import { Segments } from "../ui/inputs";
import { PageHeader } from "../ui/PageHeader";
import { Ago, Badge, Detail, Stat, Stats } from "../ui/parts";
import { SearchableTable } from "../ui/SearchableTable";
import { Empty, Loaded } from "../ui/states";
import { type Column, Table } from "../ui/Table";
import { both, useResource } from "../ui/useResource";

const SCOPES = ["Shadow", "All"] as const;

const EVENT_COLUMNS: Column<FleetEvent>[] = [
  { title: "Subject", kind: "name", sortBy: (e) => e.subject, cell: (e) => e.subject },
  { title: "When", sortBy: ({ id }) => Number(id), cell: ({ time }) => <Ago time={time} /> },
  { title: "Kind", sortBy: ({ kind }) => kind, cell: ({ kind }) => <code>{kind}</code> },
  {
    title: "Mode",
    cell: ({ enforced }) =>
      enforced ? <Badge tone="info">Enforced</Badge> : <Badge>Shadow</Badge>,
  },
  {
    title: "Decision",
    kind: "prose",
    cell: ({ action, evidence }) => (
      <>
        {capitalise(action)}
        <Detail>{evidence}</Detail>
      </>
    ),
  },
];

const TOTAL_COLUMNS: Column<EventList["totals"][number]>[] = [
  { title: "Kind", kind: "name", cell: ({ kind }) => <code>{kind}</code> },
  { title: "Detected", kind: "number", cell: ({ detected }) => number(detected) },
  { title: "Enforced", kind: "number", cell: ({ enforced }) => number(enforced) },
];

export function DecisionsPage() {
  const { api } = useSession();
  const [scope, setScope] = useState<(typeof SCOPES)[number]>("Shadow");
  const health = useResource("health", () => api.health(), { live: true });
  const events = useResource(scope, () => api.events(scope === "All"), { live: true });
  const title = scope === "All" ? "All decisions" : "Shadow decisions";

  return (
    <>
      <PageHeader
        title="Decisions"
        summary="In shadow mode, uptier records what it would have done and changes nothing."
      >
        <Segments label="Show" options={SCOPES} value={scope} onChange={setScope} />
      </PageHeader>
      <Loaded resource={both(health, events)} what="the decisions">
        {([health, { events, totals }]) => (
          <>
            <Stats>
              <Stat label="PoP failover">{capitalise(health.pop_mode)}</Stat>
              <Stat label="Origin failover">{capitalise(health.origin_mode)}</Stat>
              <Stat label="Selection">{capitalise(health.selection_mode)}</Stat>
            </Stats>
            <SearchableTable
              title={events.length < EVENTS_SHOWN ? title : `The newest ${number(EVENTS_SHOWN)}`}
              searchLabel="Search decisions"
              columns={EVENT_COLUMNS}
              rows={events}
              keyOf={({ id }) => id}
              textOf={({ subject, kind, action, evidence }) =>
                [subject, kind, action, evidence].join(" ")
              }
              empty={<Empty title="None on record" />}
            />
            {totals.length > 0 && (
              <Card title="Totals">
                <Table
                  label="Totals"
                  columns={TOTAL_COLUMNS}
                  rows={totals}
                  keyOf={({ kind }) => kind}
                  empty={null}
                />
              </Card>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
