import { useState } from "preact/hooks";
import type { SavedHints } from "../api/client";
import { hidesItsServer, nameOf } from "../api/origins";
import type { OriginEntry } from "../api/types";
import { useSession } from "../app/session";
import { FormDialog } from "../ui/FormDialog";
import { capitalise, count, number } from "../ui/format";
import { Empty, Loaded } from "../ui/states";
import { useResource } from "../ui/useResource";
import { NO_HINT, obviousChoice } from "./choices";
import { HintPreview } from "./HintPreview";
import { NotAnycastWarning } from "./NotAnycastWarning";
import { RegionPicker } from "./RegionPicker";

interface Props {
  zone: string;
  targets: OriginEntry[];
  /** A region that the user has been trying out already. */
  initialRegion?: string;
  onSaved?(): void;
  onClose(): void;
}

/** Sets or removes the hint of one origin or of thousands, once its effect has been shown. */
export function HintDialog({ zone, targets, initialRegion, onSaved, onClose }: Props) {
  const { api, changed } = useSession();
  const [region, setRegion] = useState(() => initialRegion || obviousChoice(targets));
  const [warningAccepted, setWarningAccepted] = useState(false);
  const [saved, setSaved] = useState<number>();

  const removing = region === NO_HINT;
  const done = removing ? "removed" : "saved";
  const affected = removing ? targets.filter((entry) => entry.hint) : targets;
  const names = affected.map((entry) => nameOf(entry.origin));
  const subject = names.length === 1 ? names[0] : count(names.length, "origin");
  const measurable = removing ? [] : targets.filter((entry) => !hidesItsServer(entry.origin));

  const previews = useResource(`preview ${region}`, async () =>
    region === undefined ? [] : api.preview(zone, names, region),
  );

  async function save() {
    if (region === undefined) return;
    const outcome = await api.saveHints(zone, names, region, setSaved);
    setSaved(undefined);
    if (outcome.saved < names.length) {
      const message = describeFailure(outcome, names.length, done);
      // What was saved must still be said once the dialog is closed.
      changed(outcome.saved > 0 ? message : undefined, "warn");
      throw new Error(message);
    }
    changed(removing ? `Removed the hint from ${subject}.` : `Hinted ${region} for ${subject}.`);
    onSaved?.();
  }

  const hints = names.length === 1 ? "hint" : count(names.length, "hint");
  const verb = removing ? `Remove ${hints}` : `Save ${hints}`;
  return (
    <FormDialog
      wide
      title="Set region hint"
      subject={
        names.length === 1
          ? `Where is the server behind ${subject}?`
          : `Where are the servers behind these ${subject}?`
      }
      verb={
        saved === undefined
          ? verb
          : `${capitalise(done)} ${number(saved)} of ${number(names.length)}…`
      }
      ready={Boolean(previews.value?.length) && (measurable.length === 0 || warningAccepted)}
      onSubmit={save}
      onClose={onClose}
    >
      <div class="hint-columns">
        <RegionPicker targets={targets} chosen={region} onChoose={setRegion} />
        <section class="stack" aria-label="Preview" aria-live="polite">
          {region === undefined ? (
            <Empty title="Choose a region">You will see its upper tiers before you save.</Empty>
          ) : (
            <Loaded resource={previews} what="the preview">
              {(previews) => <HintPreview previews={previews} region={region} />}
            </Loaded>
          )}
        </section>
      </div>
      {measurable.length > 0 && (
        <NotAnycastWarning
          measurable={measurable.length}
          total={targets.length}
          accepted={warningAccepted}
          onAccept={setWarningAccepted}
        />
      )}
    </FormDialog>
  );
}

function describeFailure({ saved, refused, stopped }: SavedHints, total: number, done: string) {
  const sentences = [`${capitalise(done)} ${number(saved)} of ${count(total, "hint")}.`];
  if (refused.length > 0) {
    sentences.push(
      `${number(refused.length)} of ${number(total)} could not be ${done}.`,
      ...refused.slice(0, 3).map(({ origin_ip, error }) => `${origin_ip}: ${error}.`),
    );
  }
  if (stopped) {
    const { error, batchSize } = stopped;
    sentences.push(capitalise(error.message).replace(/\.?$/, "."));
    if (error.isSilence) sentences.push(`${number(batchSize)} more may have been ${done}.`);
    sentences.push("Trying again is safe.");
  }
  return sentences.join(" ");
}
