import { setServiceTime } from "./clock";

/** The service's refusal, or with status 0, its silence. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** The service itself said nothing, so a write may or may not have been made. */
  get isSilence() {
    return [0, BAD_GATEWAY, GATEWAY_TIMEOUT].includes(this.status);
  }
}

export const UNAUTHENTICATED = 401;
export const FORBIDDEN = 403;
const RATE_LIMITED = 429;
const BAD_GATEWAY = 502;
const GATEWAY_TIMEOUT = 504;

const RETRY_DELAYS_MS = [250, 1000, 2000];
const TIMEOUT_MS = 30_000;

export type Method = "GET" | "PUT" | "POST" | "PATCH" | "DELETE";

/** A template tag that escapes each value, so that no name can change which route is called. */
export function url(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(parts, ...values.map(encodeURIComponent));
}

export function toApiError(thrown: unknown): ApiError {
  if (thrown instanceof ApiError) return thrown;
  return new ApiError(0, thrown instanceof Error ? thrown.message : String(thrown));
}

export async function request<T>(token: string, method: Method, path: string, body?: unknown) {
  let response = await send(token, method, path, body);
  // A bulk edit can use up the zone's rate, which it shares with the zone's other clients.
  for (const delay of RETRY_DELAYS_MS) {
    if (response.status !== RATE_LIMITED) break;
    await new Promise((resume) => setTimeout(resume, delay));
    response = await send(token, method, path, body);
  }
  setServiceTime(response.headers.get("Date"));
  const json = await response.json().catch(() => undefined);
  if (response.ok && json) return json as T;
  // A proxy in between may have answered, and not in JSON.
  const message = json?.errors?.[0]?.message ?? `Unexpected answer (HTTP ${response.status}).`;
  throw new ApiError(response.status, message);
}

async function send(token: string, method: Method, path: string, body: unknown) {
  try {
    return await fetch(path, {
      method,
      headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
  } catch {
    throw new ApiError(0, "The service did not answer.");
  }
}
