import { useState } from "preact/hooks";
import type { SwitchName } from "../api/client";
import { useSession } from "../app/session";
import { FormDialog } from "../ui/FormDialog";
import { Detail } from "../ui/parts";
import { Loaded } from "../ui/states";
import { useResource } from "../ui/useResource";

interface Switch {
  name: SwitchName;
  title: string;
  whenOn: string;
  whenOff: string;
}

/** Each has an effect only while those before it are on. */
const SWITCHES: Switch[] = [
  {
    name: "tiered_caching",
    title: "Tiered caching",
    whenOn: "Edges send their misses to an upper tier.",
    whenOff: "Every edge fetches from the origins itself. Hints and pins do not apply.",
  },
  {
    name: "smart_topology",
    title: "Smart topology",
    whenOn: "uptier chooses an upper tier near each origin.",
    whenOff: "Each edge uses an upper tier near itself. Hints and pins do not apply.",
  },
  {
    name: "regional_tier",
    title: "Regional tier",
    whenOn: "Edges far from an upper tier first ask a hub near them, where one suits.",
    whenOff: "Edges ask the upper tier directly, with no hub between.",
  },
];

type State = Switch & { on: boolean };

/** The zone's settings. A flip moves caches, so it asks first. */
export function Switches({ zone }: { zone: string }) {
  const { api } = useSession();
  const [flipping, setFlipping] = useState<State>();
  const states = useResource(zone, () =>
    Promise.all(
      SWITCHES.map(async (one) => ({ ...one, on: await api.isSwitchOn(zone, one.name) })),
    ),
  );
  return (
    <section class="card switches" aria-label="Switches">
      <Loaded resource={states} what="the switches">
        {(states) =>
          states.map((state, index) => (
            <div key={state.name}>
              <button
                type="button"
                role="switch"
                aria-checked={state.on}
                onClick={() => setFlipping(state)}
              >
                {state.title}
              </button>
              <Detail>{describeEffect(state, states.slice(0, index))}</Detail>
            </div>
          ))
        }
      </Loaded>
      {flipping && (
        <FlipDialog zone={zone} state={flipping} onClose={() => setFlipping(undefined)} />
      )}
    </section>
  );
}

function describeEffect({ on, whenOn, whenOff }: State, earlier: State[]): string {
  const off = earlier.find((state) => !state.on);
  if (off) return `No effect while ${off.title.toLowerCase()} is off.`;
  return on ? whenOn : whenOff;
}

function FlipDialog({ zone, state, onClose }: { zone: string; state: State; onClose(): void }) {
  const { api, changed } = useSession();
  const to = state.on ? "off" : "on";

  async function flip() {
    await api.setSwitch(zone, state.name, !state.on);
    changed(`${state.title} is ${to} in zone ${zone}.`);
  }

  return (
    <FormDialog
      title={`Turn ${state.title.toLowerCase()} ${to}?`}
      subject={`For every origin of ${zone}`}
      verb={`Turn ${to}`}
      onSubmit={flip}
      onClose={onClose}
    >
      <p>{state.on ? state.whenOff : state.whenOn}</p>
      <p class="muted">
        Misses may go to caches that are cold, so expect more fetches for a while.
      </p>
    </FormDialog>
  );
}
