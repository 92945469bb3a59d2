import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { toApiError } from "../api/http";
import { useSession } from "../app/session";
import { Icon } from "./Icon";
import { Notice } from "./Notice";

interface Props {
  title: string;
  subject?: string;
  /** What the button that submits says. */
  verb: string;
  ready?: boolean;
  dangerous?: boolean;
  wide?: boolean;
  /** The dialog closes once this is done. If it throws, the dialog stays and says why. */
  onSubmit(): Promise<void>;
  onClose(): void;
  children: ComponentChildren;
}

/** A modal form. The browser's own dialog holds the focus, and gives it back afterwards. */
export function FormDialog(props: Props) {
  const { title, subject, verb, ready = true, dangerous, wide, onSubmit, onClose } = props;
  const { changed } = useSession();
  const dialog = useRef<HTMLDialogElement>(null);
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState("");
  const close = () => dialog.current?.close();

  useLayoutEffect(() => {
    dialog.current?.showModal();
    dialog.current?.querySelector<HTMLElement>("input, select, textarea, .cancel")?.focus();
  }, []);

  async function submit(event: Event) {
    event.preventDefault();
    if (busy || !ready) return;
    setBusy(true);
    setProblem("");
    try {
      await onSubmit();
      close();
    } catch (thrown) {
      const { message } = toApiError(thrown);
      // A second Escape closes even a dialog that is busy.
      if (dialog.current?.open) setProblem(message);
      else changed(message, "warn");
    }
    setBusy(false);
  }

  return (
    <dialog
      ref={dialog}
      class={wide ? "wide" : undefined}
      aria-label={title}
      onCancel={(event) => busy && event.preventDefault()}
      onClose={onClose}
    >
      <form onSubmit={submit}>
        <header>
          <div>
            <h2>{title}</h2>
            {subject && <p class="muted">{subject}</p>}
          </div>
          <button
            type="button"
            class="quiet square"
            aria-label="Close"
            disabled={busy}
            onClick={close}
          >
            <Icon name="close" />
          </button>
        </header>
        <div class="dialog-body stack">{props.children}</div>
        <footer>
          {problem && <Notice tone="bad">{problem}</Notice>}
          <button type="button" class="cancel" disabled={busy} onClick={close}>
            Cancel
          </button>
          <button
            type="submit"
            class={dangerous ? "danger" : "primary"}
            disabled={!ready}
            aria-busy={busy}
          >
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
