import type { Client } from "../api/client";
import { secondsSince } from "../api/clock";
import type { FleetNode } from "../api/types";

/** Agents report every few seconds. */
const SILENT_AFTER_SECONDS = 120;
/** A cache with no module takes 20 s to apply a drain, and the agent then has to report it. */
const APPLIED_WITHIN_SECONDS = 60;
/** An agent that lacks more versions than this lags, however new they are. */
const VERSIONS_READ = 1000;

export interface Agent extends FleetNode {
  /** How it stands with the plan, in a few words. */
  progress: string;
  lags: boolean;
}

export async function readAgents(api: Client): Promise<Agent[]> {
  const { nodes, plan_version } = await api.nodes();
  const newest = Number(plan_version);
  const isAnyBehind = nodes.some((node) => node.reported && Number(node.applied_version) < newest);
  // Health must still load while the database, which has the versions, is down.
  const due = isAnyBehind ? await dueVersion(api).catch(() => newest) : newest;
  return nodes.map((node) => ({ ...node, ...progressOf(node, newest, due) }));
}

/** The newest version that every agent has had the time to apply. */
async function dueVersion(api: Client): Promise<number> {
  const versions = await api.versions(VERSIONS_READ);
  const due = versions.find(({ time }) => secondsSince(time) > APPLIED_WITHIN_SECONDS);
  return due ? Number(due.version) : Number(versions[versions.length - 1]?.version ?? 1) - 1;
}

function progressOf({ reported, applied_version }: FleetNode, newest: number, due: number) {
  if (!reported) return { progress: "No report", lags: true };
  if (secondsSince(reported) > SILENT_AFTER_SECONDS) return { progress: "Silent", lags: true };
  const applied = Number(applied_version);
  if (applied >= newest) return { progress: "Up to date", lags: false };
  return applied < due
    ? { progress: "Behind the plan", lags: true }
    : { progress: "Applying", lags: false };
}
