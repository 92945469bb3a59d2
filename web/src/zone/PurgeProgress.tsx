import { useEffect, useState } from "preact/hooks";
import { toApiError } from "../api/http";
import type { Progress } from "../api/types";
import { useSession } from "../app/session";
import { count, number, someOf } from "../ui/format";
import type { SentPurge } from "./PurgeDialog";

// A node with a module confirms within milliseconds, and one without at its next reload.
const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 2000;

interface Props {
  zone: string;
  purge: SentPurge;
  onDismiss(): void;
}

/** Counts the nodes that have applied a purge, until all of them have. */
export function PurgeProgress({ zone, purge, onDismiss }: Props) {
  const { api } = useSession();
  const [progress, setProgress] = useState<Progress>();
  const [problem, setProblem] = useState("");

  useEffect(() => {
    let wanted = true;
    let timer: number | undefined;
    async function read(pause: number) {
      try {
        const next = await api.progress(zone, purge.version);
        setProgress(next);
        setProblem("");
        if (next.applied === next.nodes) return;
      } catch (thrown) {
        setProblem(toApiError(thrown).message);
      }
      if (wanted) timer = setTimeout(() => read(Math.min(2 * pause, LONGEST_PAUSE_MS)), pause);
    }
    read(FIRST_PAUSE_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [zone, purge.version]);

  return (
    <section class="notice info" aria-label="Purge progress">
      <div class="notice-text" aria-live="polite">
        <strong>Purge of {purge.what}</strong>
        <div>{progress ? describe(progress) : "Sent."}</div>
        {problem && <div>Its progress cannot be read for now: {problem}</div>}
        {progress && progress.nodes > 0 && (
          <progress aria-label="Nodes done" max={progress.nodes} value={progress.applied} />
        )}
      </div>
      <button type="button" onClick={onDismiss}>
        Dismiss
      </button>
    </section>
  );
}

function describe({ nodes, applied, waiting_for }: Progress): string {
  if (nodes === 0) return "Recorded. No node is enrolled yet.";
  if (applied === nodes) return `Done on ${count(nodes, "node")}.`;
  const soFar = `Done on ${number(applied)} of ${count(nodes, "node")} so far.`;
  if (waiting_for.length === 0) return soFar;
  return `${soFar} Waiting for ${someOf(waiting_for)}.`;
}
