// The messages of traffic.proto, which documents each field.

export interface TrafficQuery {
  zone: string;
  hostname: string;
  pop: string;
  since: string;
}

export interface Latency {
  mean_ms: number;
  p50_ms: number;
  p90_ms: number;
}

/** A ratio or a latency is absent if nothing was counted that it could be made from. */
export interface Figures {
  requests: number;
  edge_hits: number;
  tier_hits: number;
  unknown_outcomes: number;
  origin_fetches: number;
  edge_hit_ratio?: number;
  tier_hit_ratio?: number;
  origin_offload?: number;
  miss_latency?: Latency;
  client_bytes: number;
  origin_bytes: number;
  bytes_between_pops: number;
  errors: number;
  failed_fetches: number;
  fallbacks: number;
  skipped: Record<string, number>;
}

export interface PlanChange {
  time: string;
  plan_version: string;
  cause: string;
  moves: number;
}

export interface CutoverTraffic {
  enabled: Figures;
  rest: Figures;
  changed?: string;
  before?: Figures;
  after?: Figures;
}

export interface Traffic {
  total: Figures;
  since: string;
  until: string;
  step_seconds: number;
  series: { time: string; figures?: Figures }[];
  pops: { pop: string; figures: Figures }[];
  links: { from: string; to: string; bytes: number }[];
  plan_changes: PlanChange[];
  coverage: {
    nodes_enrolled: number;
    nodes_reported: number;
    nodes_reporting: number;
    steps_not_kept: number;
  };
  cutover?: CutoverTraffic;
  synthetic: boolean;
}
