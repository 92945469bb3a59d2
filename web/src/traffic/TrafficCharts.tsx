import type { Figures, Traffic } from "../api/traffic";
import { Chart, type Line } from "./Chart";
import { bytes, compact, latency, share } from "./units";

/** Reports are up to 30 s behind, so the rate of a step that has just begun would be far too low. */
const SHORTEST_RATE_SECONDS = 60;

function rate(count: (figures: Figures) => number): Line["value"] {
  return (figures, seconds) =>
    seconds < SHORTEST_RATE_SECONDS ? undefined : count(figures) / seconds;
}

const RATIOS: Line[] = [
  { name: "Edge", tone: "info", value: (f) => f.edge_hit_ratio },
  { name: "Upper tier", tone: "anycast", value: (f) => f.tier_hit_ratio },
  { name: "Origin offload", tone: "good", value: (f) => f.origin_offload },
];

const REQUESTS: Line[] = [
  { name: "From clients", tone: "info", value: rate((f) => f.requests) },
  { name: "To origins", tone: "warn", value: rate((f) => f.origin_fetches) },
];

const LATENCIES: Line[] = [
  { name: "Mean", tone: "info", value: (f) => f.miss_latency?.mean_ms },
  { name: "90th percentile", tone: "warn", value: (f) => f.miss_latency?.p90_ms },
];

const BYTES: Line[] = [
  { name: "Between PoPs", tone: "anycast", value: rate((f) => f.bytes_between_pops) },
  { name: "From origins", tone: "warn", value: rate((f) => f.origin_bytes) },
];

export function TrafficCharts({ traffic }: { traffic: Traffic }) {
  return (
    <div class="charts">
      <Chart
        title="Hit ratio and offload"
        traffic={traffic}
        lines={RATIOS}
        format={share}
        top={1}
      />
      <Chart title="Miss latency" traffic={traffic} lines={LATENCIES} format={latency} />
      <Chart title="Requests a second" traffic={traffic} lines={REQUESTS} format={compact} />
      <Chart title="Bytes a second" traffic={traffic} lines={BYTES} format={bytes} />
    </div>
  );
}
