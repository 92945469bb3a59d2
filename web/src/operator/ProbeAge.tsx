import { secondsSince } from "../api/clock";
import type { Status } from "../api/types";
import { ago, count } from "../ui/format";
import { Stat } from "../ui/parts";

/** Four rounds of the usual length. */
const OLD_AFTER_SECONDS = 3600;

/** Rounds go on when the PoPs stop reporting, so only this shows that they have. */
export function ProbeAge({ status: { probe_ages, recording } }: { status: Status }) {
  const reported = probe_ages?.recorded ? undefined : probe_ages;
  return (
    <>
      {(reported || !recording) && (
        <Stat
          label="Typical origin probed"
          tone={reported && reported.newest_seconds > OLD_AFTER_SECONDS ? "warn" : undefined}
          detail={reported && `Newest probe ${ago(reported.newest_seconds)}`}
        >
          {reported ? ago(reported.median_seconds) : "No probes yet"}
        </Stat>
      )}
      {recording && (
        <Stat
          label="Recorded probes"
          detail={`A file of ${count(recording.addresses, "address", "addresses")}`}
        >
          {recording.ended ? ago(secondsSince(recording.ended)) : "Undated"}
        </Stat>
      )}
    </>
  );
}
