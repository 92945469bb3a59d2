// Stands in for agents' witnesses. Each takes its check assignments from the service, and reports
// on them without sending a packet.

import { setTimeout as sleep } from "node:timers/promises";

/** `nodes` are names. A server is up unless its address is in the result's `down`. */
export function startWitnesses(service, nodes) {
  const down = new Set();
  let running = true;

  async function witness(node) {
    while (running) {
      const { targets, stamp, interval_ms } = await service.call("GET", `v1/duty?node=${node}`);
      const findings = targets.map(({ id, servers }) => ({
        id,
        sight: servers.some(({ ip }) => !down.has(ip)) ? "up" : "down",
      }));
      await service.call("POST", "v1/testimony", { node, stamp, findings });
      await sleep(Number(interval_ms) / 2);
    }
  }

  const loops = nodes.map(witness);
  async function stop() {
    running = false;
    await Promise.all(loops);
  }
  return { down, stop };
}
