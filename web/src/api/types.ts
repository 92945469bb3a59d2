// The fields of proto/uptier/v1 that the dashboard reads, in protobuf's JSON form. The .proto files
// document them. Verdicts, bases and states stay strings, since a newer service may add to them.

type Uint64 = string;
type Timestamp = string;

export interface Caller {
  role: string;
  subject: string;
}

export interface Place {
  latitude: number;
  longitude: number;
}

export interface Pop {
  pop: string;
  place?: Place;
  city: string;
  tier: number;
  contour: string;
  facility: string;
  state: string;
  suspect: string;
  load: number;
  capacity?: number;
}

export interface Tiers {
  basis: string;
  primary: string;
  fallback: string;
  spread: string[];
}

export interface AnycastEvidence {
  pops: string[];
  rtt_ms: number[];
  distance_km: number;
  gap_km: number;
}

export interface Origin extends Tiers {
  ip: string;
  hostname: string;
  anycast: string;
  sites: number;
  front_door: boolean;
  region: string;
  route: string[];
  evidence?: AnycastEvidence;
  warnings: string[];
  /** The API sends these beside the origin, and the client moves them here. */
  reasons: Reasons;
}

export interface HintUse {
  origin: string;
  region: string;
  in_force: boolean;
}

export interface Reasons {
  hints: HintUse[];
  region_source: string;
  spread_by_choice: boolean;
}

export interface OriginEntry {
  origin: Origin;
  hint: string;
  would_gain: boolean;
  suggested_region: string;
  suggestion_reason: string;
}

export interface RegisteredOrigin {
  origin: Origin;
  addresses: string[];
}

export interface Region extends Tiers {
  region: string;
  city: string;
  /** In English. The client adds it. */
  country: string;
  place?: Place;
  ballots: number;
  tallies: { pop: string; weight: number }[];
}

export interface Standing {
  pop: string;
  typical_ms: number;
  least_ms: number;
  loss: number;
  age_seconds: number;
  obstacle: string;
}

export interface Explanation {
  origin: Origin;
  text: string;
  standings: Standing[];
  site_locations: (Place & { pop: string; radius_km: number })[];
}

export interface Preview {
  now: Origin;
  then: Origin;
}

export interface Move {
  id: Uint64;
  time: Timestamp;
  plan_version: Uint64;
  from: string;
  to: string;
  reason: string;
}

export interface HintFailure {
  origin_ip: string;
  error: string;
}

/** An origin, in one zone or in all, or else a region. */
export interface PinTarget {
  ip?: string;
  zone?: string;
  region?: string;
}

export interface Pin extends PinTarget {
  primary: string;
  fallback: string;
}

export interface ListedPin {
  pin: Pin;
  warning: string;
}

export interface SomeOrigins {
  count: number;
  first: (Tiers & { id: string })[];
}

export interface PinPreview {
  current?: Pin;
  warning: string;
  following?: SomeOrigins;
  staying?: SomeOrigins;
}

export interface Feed {
  name: string;
  confirmed?: Timestamp;
  age_seconds: number;
  prefixes: number;
  last_error: string;
}

export interface RangeFile {
  vendor: string;
  path: string;
  fetched: boolean;
  prefixes: number;
  published?: Timestamp;
  published_age_seconds: number;
  modified?: Timestamp;
  warning: string;
}

export interface Status {
  plan_version: Uint64;
  last_round?: Timestamp;
  probe_ages?: { newest_seconds: number; median_seconds: number; recorded: boolean };
  recording?: { addresses: number; ended?: Timestamp };
  frozen_by_operator: boolean;
  alarmed: boolean;
  drained: string[];
  probed_addresses: number;
  prefixes: number;
  feeds: Feed[];
  range_files: RangeFile[];
  round_error: string;
  reload_error: string;
  database_error?: string;
}

export interface FleetNode {
  node: string;
  pop: string;
  state: string;
  applied_version: Uint64;
  reported?: Timestamp;
  note: string;
}

export interface NodeList {
  nodes: FleetNode[];
  plan_version: Uint64;
}

export interface Version {
  version: Uint64;
  time: Timestamp;
}

export interface Outage {
  pop: string;
  state: string;
  edge: string;
  enforced: boolean;
}

export interface Witness {
  witness: string;
  facility: string;
  contour: string;
  state: string;
}

export interface Health {
  pop_mode: string;
  origin_mode: string;
  selection_mode: string;
  outages: Outage[];
  witnesses: Witness[];
  alerts: string[];
  on_standby: string[];
  waiting: string[];
}

export interface FleetEvent {
  id: Uint64;
  time: Timestamp;
  kind: string;
  subject: string;
  enforced: boolean;
  action: string;
  evidence: string;
}

export interface EventList {
  events: FleetEvent[];
  totals: { kind: string; detected: number; enforced: number }[];
}

export interface Purge {
  urls?: string[];
  prefixes?: string[];
  tags?: string[];
  hostnames?: string[];
  everything?: boolean;
  soft: boolean;
}

export interface Progress {
  nodes: number;
  applied: number;
  /** Empty unless the caller is an operator. */
  waiting_for: string[];
}
