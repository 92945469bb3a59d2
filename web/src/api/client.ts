import { type Method, request, toApiError, UNAUTHENTICATED, url } from "./http";
import type { Traffic, TrafficQuery } from "./traffic";
import type * as v1 from "./types";

const HINTS_PER_BATCH = 100;
const ORIGINS_PER_PREVIEW = 1000;
export const MOVES_SHOWN = 20;
export const EVENTS_SHOWN = 1000;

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
    return (await this.call<{ regions: v1.Region[] }>("GET", "v1/regions")).regions;
  }

  origins(zone: string) {
    return this.allPages<"origins", v1.OriginEntry>("origins", url`v1/zones/${zone}/origins?`);
  }

  /** The addresses of each of the zone's hostnames. */
  async addresses(zone: string) {
    const path = url`v1/registrations?zone=${zone}&`;
    const results = await this.allPages<"results", v1.RegisteredOrigin>("results", path);
    return new Map(results.map(({ origin, addresses }) => [origin.hostname, addresses]));
  }

  explain(zone: string, origin: string) {
    return this.call<v1.Explanation>("GET", url`v1/explain?zone=${zone}&ip=${origin}`);
  }

  async moves(zone: string, origin: string) {
    const path = url`v1/moves?zone=${zone}&ip=${origin}&limit=${MOVES_SHOWN}`;
    return (await this.call<{ moves: v1.Move[] }>("GET", path)).moves;
  }

  /** An empty region previews having no hint. With a `pop`, the answers have that edge's route. */
  async preview(zone: string, names: string[], region: string, pop = "") {
    const path = url`v1/zones/${zone}/preview`;
    const previews: v1.Preview[] = [];
    for (const origins of batches(names, ORIGINS_PER_PREVIEW)) {
      const body = { origins, region, pop };
      previews.push(...(await this.call<{ origins: v1.Preview[] }>("POST", path, body)).origins);
    }
    return previews;
  }

  /**
   * An empty region deletes the hints, and one that is gone already counts as deleted. Returns
   * the origins that were refused.
   */
  async saveHints(zone: string, names: string[], region: string, onProgress: (n: number) => void) {
    type Reply = { result: { failed: v1.HintFailure[] } };
    const path = url`client/v4/zones/${zone}/origin/cloud_regions/batch`;
    const failures: v1.HintFailure[] = [];
    let done = 0;
    for (const batch of batches(names, HINTS_PER_BATCH)) {
      const reply = region
        ? await this.call<Reply>("PUT", path, toMappings(batch, region))
        : await this.call<Reply>("DELETE", path, batch);
      failures.push(...reply.result.failed.filter((failure) => region || !isGone(failure)));
      done += batch.length;
      onProgress(done);
    }
    return failures;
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

  /** Without `all`, only the decisions that were not enforced. */
  events(all: boolean) {
    const path = url`v1/events?limit=${EVENTS_SHOWN}`;
    return this.call<v1.EventList>("GET", all ? `${path}&all=true` : path);
  }

  pin(pin: v1.Pin) {
    return this.call("PUT", "v1/pins", pin);
  }

  unpin({ ip, zone, region }: v1.PinTarget) {
    return this.call("DELETE", "v1/pins", { ip, zone, region });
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
