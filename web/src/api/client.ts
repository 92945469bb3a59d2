import { type ApiError, type Method, request, toApiError, UNAUTHENTICATED, url } from "./http";
import type { Traffic, TrafficQuery } from "./traffic";
import type * as v1 from "./types";

const HINTS_PER_BATCH = 100;
const ORIGINS_PER_PREVIEW = 1000;
export const MOVES_SHOWN = 20;
export const EVENTS_SHOWN = 1000;

const SWITCH_PATHS = {
  tiered_caching: "argo/tiered_caching",
  smart_topology: "cache/tiered_cache_smart_topology_enable",
  regional_tier: "cache/regional_tiered_cache",
};

export type SwitchName = keyof typeof SWITCH_PATHS;

/** What became of a bulk edit of hints. */
export interface SavedHints {
  saved: number;
  refused: v1.HintFailure[];
  /** Set if a whole batch failed. No later one was sent. */
  stopped?: { error: ApiError; batchSize: number };
}

const COUNTRIES = new Intl.DisplayNames("en", { type: "region" });

/** The HTTP API, for one token. It hides paging and the limits on batches. */
export class Client {
  constructor(
    private readonly token: string,
    private readonly onTokenRefused: () => void,
  ) {}

  caller() {
    return this.call<v1.Caller>("GET", "v1/caller");
  }

  async zones() {
    return (await this.call<{ zones: string[] }>("GET", "v1/zones")).zones;
  }

  async pops() {
    return (await this.call<{ pops: v1.Pop[] }>("GET", "v1/pops")).pops;
  }

  async regions() {
    type Reply = { regions: v1.Region[]; countries: Record<string, string> };
    const { regions, countries } = await this.call<Reply>("GET", "v1/regions");
    return regions.map((region) => ({ ...region, country: countryName(countries[region.region]) }));
  }

  async origins(zone: string): Promise<v1.OriginEntry[]> {
    type Entry = v1.OriginEntry & { reasons: v1.Reasons };
    const entries = await this.allPages<"origins", Entry>(
      "origins",
      url`v1/zones/${zone}/origins?`,
    );
    return entries.map(({ origin, reasons, ...rest }) => ({
      ...rest,
      origin: { ...origin, reasons },
    }));
  }

  /** The addresses of each of the zone's hostnames. */
  async addresses(zone: string) {
    const path = url`v1/registrations?zone=${zone}&`;
    const results = await this.allPages<"results", v1.RegisteredOrigin>("results", path);
    return new Map(results.map(({ origin, addresses }) => [origin.hostname, addresses]));
  }

  /** Its origin is a preview's, since only that comes with its reasons. */
  async explain(zone: string, name: string): Promise<v1.Explanation> {
    const why = await this.call<v1.Explanation>("GET", url`v1/explain?zone=${zone}&ip=${name}`);
    const [{ now }] = (await this.preview(zone, [name], "")) as [v1.Preview];
    return { ...why, origin: now };
  }

  async moves(zone: string, origin: string) {
    const path = url`v1/moves?zone=${zone}&ip=${origin}&limit=${MOVES_SHOWN}`;
    return (await this.call<{ moves: v1.Move[] }>("GET", path)).moves;
  }

  /** An empty region previews having no hint. With a `pop`, the answers have that edge's route. */
  async preview(zone: string, names: string[], region: string, pop = "") {
    type Reply = { origins: (v1.Preview & Record<"reasons_now" | "reasons_then", v1.Reasons>)[] };
    const path = url`v1/zones/${zone}/preview`;
    const previews: v1.Preview[] = [];
    for (const origins of batches(names, ORIGINS_PER_PREVIEW)) {
      const reply = await this.call<Reply>("POST", path, { origins, region, pop });
      for (const preview of reply.origins) {
        preview.now.reasons = preview.reasons_now;
        preview.then.reasons = preview.reasons_then;
        previews.push(preview);
      }
    }
    return previews;
  }

  /** An empty region deletes the hints, and one that is gone already counts as deleted. */
  async saveHints(zone: string, names: string[], region: string, onProgress: (n: number) => void) {
    type Reply = { result: { failed: v1.HintFailure[] } };
    const path = url`client/v4/zones/${zone}/origin/cloud_regions/batch`;
    const outcome: SavedHints = { saved: 0, refused: [] };
    for (const batch of batches(names, HINTS_PER_BATCH)) {
      try {
        const reply = region
          ? await this.call<Reply>("PUT", path, toMappings(batch, region))
          : await this.call<Reply>("DELETE", path, batch);
        const refused = reply.result.failed.filter((failure) => region || !isGone(failure));
        outcome.refused.push(...refused);
        outcome.saved += batch.length - refused.length;
      } catch (thrown) {
        return { ...outcome, stopped: { error: toApiError(thrown), batchSize: batch.length } };
      }
      onProgress(outcome.saved);
    }
    return outcome;
  }

  async isSwitchOn(zone: string, name: SwitchName) {
    const reply = await this.call<{ result: { value: string } }>("GET", switchPath(zone, name));
    return reply.result.value === "on";
  }

  setSwitch(zone: string, name: SwitchName, on: boolean) {
    return this.call("PATCH", switchPath(zone, name), { value: on ? "on" : "off" });
  }

  purge(zone: string, purge: v1.Purge) {
    return this.call<{ plan_version: string }>("POST", url`v1/zones/${zone}/purge`, purge);
  }

  progress(zone: string, version: string) {
    return this.call<v1.Progress>("GET", url`v1/zones/${zone}/progress?plan_version=${version}`);
  }

  traffic({ zone, hostname, pop, since }: TrafficQuery) {
    const path = url`v1/traffic?zone=${zone}&hostname=${hostname}&pop=${pop}&since=${since}`;
    return this.call<Traffic>("GET", path);
  }

  status() {
    return this.call<v1.Status>("GET", "v1/status");
  }

  health() {
    return this.call<v1.Health>("GET", "v1/health");
  }

  nodes() {
    return this.call<v1.NodeList>("GET", "v1/nodes");
  }

  /** The newest first. */
  async versions(limit: number) {
    return (await this.call<{ versions: v1.Version[] }>("GET", url`v1/versions?limit=${limit}`))
      .versions;
  }

  /** Without `all`, only the decisions that were not enforced. */
  events(all: boolean) {
    const path = url`v1/events?limit=${EVENTS_SHOWN}`;
    return this.call<v1.EventList>("GET", all ? `${path}&all=true` : path);
  }

  async pins() {
    return (await this.call<{ pins: v1.ListedPin[] }>("GET", "v1/pins")).pins;
  }

  /** With no `primary`, it describes the plan as it is. */
  previewPin({ ip = "", zone = "", region = "" }: v1.PinTarget, primary = "", fallback = "") {
    const target = url`ip=${ip}&zone=${zone}&region=${region}`;
    const tiers = url`primary=${primary}&fallback=${fallback}`;
    return this.call<v1.PinPreview>("GET", `v1/pins/preview?${target}&${tiers}`);
  }

  pin(pin: v1.Pin) {
    return this.call<{ warning: string }>("PUT", "v1/pins", pin);
  }

  unpin({ ip, zone, region }: v1.PinTarget) {
    return this.call<{ warning: string }>("DELETE", "v1/pins", { ip, zone, region });
  }

  drain(pop: string) {
    return this.call<{ warning: string }>("PUT", url`v1/drains/${pop}`);
  }

  undrain(pop: string) {
    return this.call("DELETE", url`v1/drains/${pop}`);
  }

  /** `path` ends where another parameter can begin. */
  private async allPages<List extends string, Item>(list: List, path: string) {
    type Page = Record<List, Item[]> & { total_count: number };
    const items: Item[] = [];
    for (let page = 1; ; page++) {
      const reply = await this.call<Page>("GET", `${path}page=${page}`);
      items.push(...reply[list]);
      if (reply[list].length === 0 || items.length >= reply.total_count) return items;
    }
  }

  private async call<T>(method: Method, path: string, body?: unknown): Promise<T> {
    try {
      return await request<T>(this.token, method, path, body);
    } catch (thrown) {
      if (toApiError(thrown).status === UNAUTHENTICATED) this.onTokenRefused();
      throw thrown;
    }
  }
}

function switchPath(zone: string, name: SwitchName): string {
  return url`client/v4/zones/${zone}/` + SWITCH_PATHS[name];
}

/** The operator's file of regions may give a name, and not a code. */
function countryName(code = ""): string {
  return /^[A-Z]{2}$/.test(code) ? (COUNTRIES.of(code) ?? code) : code;
}

function* batches<T>(items: T[], size: number) {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** A batch's failures have no code, so only the wording tells. */
function isGone({ error }: v1.HintFailure): boolean {
  return error.includes(" has no hint for ");
}

function toMappings(names: string[], qualifiedRegion: string) {
  const colon = qualifiedRegion.indexOf(":");
  const vendor = qualifiedRegion.slice(0, colon);
  const region = qualifiedRegion.slice(colon + 1);
  return names.map((origin_ip) => ({ origin_ip, vendor, region }));
}
