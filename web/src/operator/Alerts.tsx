import type { Health, Status } from "../api/types";
import { capitalise } from "../ui/format";
import { Notice } from "../ui/Notice";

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
      {oldFiles.map(({ path, vendor, warning }) => (
        <Notice key={path} tone="warn" title={`The ranges of ${vendor} are old`}>
          {warning}
        </Notice>
      ))}
      {status.frozen && (
        <Notice tone="warn" title="The plan is frozen">
          It ignores new probes and ranges until <code>uptier unfreeze</code>.
        </Notice>
      )}
      {health.on_standby.length > 0 && (
        <Notice tone="warn" title="On standby">
          {health.on_standby.join(", ")}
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
