import type { Health, Outage, Status } from "../api/types";
import { capitalise, count, someOf } from "../ui/format";
import { groupBy } from "../ui/groupBy";
import { Notice } from "../ui/Notice";

const OUTAGE_TITLES: Record<string, string> = {
  down: "Down",
  unfit: "Isolated from its peers",
  unproven: "New, and waiting for witnesses",
  cut: "Cut off from an edge",
};

/** Whatever the operator should look into. It shows nothing while all is well. */
export function Alerts({ status, health }: { status: Status; health: Health }) {
  const failures = [
    ["The database cannot be used, so writes are refused", status.database_error],
    ["The last round failed", status.round_error],
    ["The last reload failed", status.reload_error],
    ...status.feeds.map(({ name, last_error }) => [`Feed ${name} is failing`, last_error]),
  ].filter(([, error]) => error);
  const oldFiles = status.range_files.filter(({ warning }) => warning);
  return (
    <>
      {failures.map(([title, error]) => (
        <Notice key={title} tone="bad" title={title}>
          {error}
        </Notice>
      ))}
      <Outages outages={health.outages.filter(({ pop }) => !status.drained.includes(pop))} />
      {oldFiles.map(({ path, vendor, warning }) => (
        <Notice key={path} tone="warn" title={`The ranges of ${vendor} are old`}>
          {warning}
        </Notice>
      ))}
      {status.alarmed && (
        <Notice tone="bad" title="An alarm holds the plan">
          Most PoPs look down, so nothing fails over and new probes move nothing. It ends by itself
          once half of them look up. If they really are down, drain them.
        </Notice>
      )}
      {health.waiting.length > 0 && (
        <Notice
          tone="warn"
          title={`Waiting for witnesses: ${count(health.waiting.length, "origin")}`}
        >
          {someOf(health.waiting)}. A new address gets no traffic until witnesses in two networks
          reach it, or you run <code>uptier admit HOSTNAME</code>.
        </Notice>
      )}
      {status.frozen_by_operator && (
        <Notice tone="warn" title="The plan is frozen">
          It ignores new probes and ranges until <code>uptier unfreeze</code>.
        </Notice>
      )}
      {health.on_standby.length > 0 && (
        <Notice tone="warn" title="On standby">
          {someOf(health.on_standby)}
        </Notice>
      )}
      {health.alerts.map((alert) => (
        <Notice key={alert} tone="warn">
          {capitalise(alert)}
        </Notice>
      ))}
    </>
  );
}

function Outages({ outages }: { outages: Outage[] }) {
  const nameOf = ({ pop, edge }: Outage) => (edge ? `${pop} from ${edge}` : pop);
  return (
    <>
      {groupBy(outages, ({ state }) => state).map(([state, alike]) => (
        <Notice
          key={state}
          tone={state === "down" || state === "unfit" ? "bad" : "warn"}
          title={`${OUTAGE_TITLES[state] ?? capitalise(state)}: ${someOf(alike.map(nameOf))}`}
        >
          {alike[0].enforced
            ? "Misses go to other upper tiers meanwhile."
            : "PoP failover is in shadow mode, so no route has changed."}
        </Notice>
      ))}
    </>
  );
}
