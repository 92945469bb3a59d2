import { useState } from "preact/hooks";
import type { Pin, PinTarget } from "../api/types";
import { useSession } from "../app/session";
import { FormDialog } from "../ui/FormDialog";
import { Select, TextField } from "../ui/inputs";
import { Notice } from "../ui/Notice";
import { Loaded } from "../ui/states";
import { popOption } from "../ui/tiers";
import { both, useResource } from "../ui/useResource";
import { PinEffect } from "./PinEffect";

/** Tier 3 is never an upper tier. */
const EDGE_ONLY = 3;

/** With no `target`, it asks for an origin. The pin that covers a target is filled in. */
export function PinDialog({ target, onClose }: { target?: PinTarget; onClose(): void }) {
  const { api, changed } = useSession();
  const unpin = useUnpin();
  const pops = useResource("pops", () => api.pops());
  const [ip, setIp] = useState("");
  const [zone, setZone] = useState("");
  const now = useResource("now", async () => (target ? api.previewPin(target) : null));
  const existing = now.value?.current;
  const [chosenPrimary, setPrimary] = useState<string>();
  const [chosenFallback, setFallback] = useState<string>();
  const primary = chosenPrimary ?? existing?.primary ?? "";
  const fallback = chosenFallback ?? existing?.fallback ?? "";
  const removing = existing !== undefined && primary === "";
  const options = (pops.value ?? [])
    .filter(({ tier }) => tier < EDGE_ONLY)
    .map((pop) => {
      const { value, text } = popOption(pop);
      return { value, text: pop.state === "up" ? text : `${text} (${pop.state})` };
    });

  const pinned = target ?? { ip: ip.trim(), zone: zone.trim() };
  const isComplete = primary !== "" && Boolean(pinned.ip || pinned.region);
  const preview = useResource(JSON.stringify([pinned, primary, fallback]), async () =>
    isComplete ? api.previewPin(pinned, primary, fallback) : null,
  );

  async function pin() {
    const { warning } = await api.pin({ ...pinned, primary, fallback });
    const what = `${describeTarget(pinned)} to ${primary}`;
    if (warning) changed(`Saved the pin of ${what}, but ${warning}.`, "warn");
    else changed(`Pinned ${what}.`);
  }

  return (
    <FormDialog
      title="Pin upper tiers"
      subject={target && describeTarget(target)}
      verb={removing ? "Unpin" : preview.value?.warning ? "Pin anyway" : "Pin"}
      ready={removing || Boolean(preview.value)}
      onSubmit={removing ? () => unpin(existing) : pin}
      onClose={onClose}
    >
      {!target && (
        <>
          <TextField label="Address or hostname" required onChange={setIp} />
          <TextField label="Zone" placeholder="Every zone" onChange={setZone} />
        </>
      )}
      {target && existing && !isSameTarget(target, existing) && (
        <Notice tone="info" title={`It follows the pin on ${describeTarget(existing)}`}>
          Pinning here gives it a pin of its own. Unpinning removes that wider pin, for all that
          follow it.
        </Notice>
      )}
      <Select
        label="Primary"
        options={[
          { value: "", text: existing ? "None: remove the pin" : "Choose a PoP" },
          ...options,
        ]}
        value={primary}
        onChange={setPrimary}
      />
      <Select
        label="Fallback"
        options={[{ value: "", text: "By the usual rules" }, ...options]}
        value={fallback}
        onChange={setFallback}
      />
      <Loaded resource={both(both(pops, now), preview)} what="the pin's effect">
        {([[, now], preview]) => <PinEffect preview={preview ?? now} warns={!removing} />}
      </Loaded>
    </FormDialog>
  );
}

export function useUnpin() {
  const { api, changed } = useSession();
  return async (pin: Pin) => {
    const { warning } = await api.unpin(pin);
    if (warning) changed(`Unpinned ${describeTarget(pin)}, but ${warning}.`, "warn");
    else changed(`Unpinned ${describeTarget(pin)}.`);
  };
}

/** Zones' names match in any case. */
function isSameTarget(a: PinTarget, b: PinTarget): boolean {
  return describeTarget(a).toLowerCase() === describeTarget(b).toLowerCase();
}

export function describeTarget({ ip, zone, region }: PinTarget): string {
  return region || `${ip} in ${zone ? `zone ${zone}` : "every zone"}`;
}
