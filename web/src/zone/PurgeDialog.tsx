import { useState } from "preact/hooks";
import type { Purge } from "../api/types";
import { useSession } from "../app/session";
import { FormDialog } from "../ui/FormDialog";
import { count } from "../ui/format";
import { Segments } from "../ui/inputs";
import { Notice } from "../ui/Notice";

/** The most that the service takes in one call. */
const MOST_ITEMS = 100;

const LISTS = {
  URLs: {
    field: "urls",
    noun: ["URL", "URLs"],
    example: "https://www.shop.example/logo.png",
    help: "Each is purged with any query, for both schemes.",
  },
  Prefixes: {
    field: "prefixes",
    noun: ["prefix", "prefixes"],
    example: "www.shop.example/images/",
    help: "Every URL that begins with one of these is purged.",
  },
  Tags: {
    field: "tags",
    noun: ["tag", "tags"],
    example: "product-42",
    help: "Tags come from the origin's Cache-Tag or Surrogate-Key header.",
  },
  Hostnames: {
    field: "hostnames",
    noun: ["hostname", "hostnames"],
    example: "www.shop.example",
    help: "A wildcard purges every name that it serves.",
  },
} as const;

const SCOPES = ["URLs", "Prefixes", "Tags", "Hostnames", "Everything"] as const;

/** A purge that the service has accepted. */
export interface SentPurge {
  version: string;
  /** Such as "2 URLs". */
  what: string;
}

interface Props {
  zone: string;
  onSent(purge: SentPurge): void;
  onClose(): void;
}

export function PurgeDialog({ zone, onSent, onClose }: Props) {
  const { api } = useSession();
  const [scope, setScope] = useState<(typeof SCOPES)[number]>("URLs");
  // Each scope keeps its own text, so that URLs are never sent as prefixes by a slip.
  const [texts, setTexts] = useState<Record<string, string>>({});
  const [soft, setSoft] = useState(false);

  const list = scope === "Everything" ? undefined : LISTS[scope];
  const text = texts[scope] ?? "";
  const items = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

  async function submit() {
    const purge: Purge = list ? { [list.field]: items, soft } : { everything: true, soft };
    const { plan_version } = await api.purge(zone, purge);
    const what = list ? count(items.length, list.noun[0], list.noun[1]) : "everything";
    onSent({ version: plan_version, what });
  }

  return (
    <FormDialog
      title="Purge"
      subject={`From every tier, in zone ${zone}`}
      verb={list ? "Purge" : "Purge everything"}
      ready={!list || (items.length > 0 && items.length <= MOST_ITEMS)}
      dangerous={!list}
      onSubmit={submit}
      onClose={onClose}
    >
      <Segments label="What to purge" options={SCOPES} value={scope} onChange={setScope} />
      {list ? (
        <>
          <label class="field">
            {scope}, one on each line
            <textarea
              rows={5}
              value={text}
              placeholder={list.example}
              spellcheck={false}
              autocapitalize="off"
              onInput={(event) => setTexts({ ...texts, [scope]: event.currentTarget.value })}
            />
          </label>
          <p class="muted">{list.help}</p>
        </>
      ) : (
        <Notice tone="warn">
          Every hostname of the zone is purged, so its origins get more requests for a while.
        </Notice>
      )}
      {items.length > MOST_ITEMS && (
        <Notice tone="warn">
          A purge takes up to {MOST_ITEMS} lines, and this has {items.length}.
        </Notice>
      )}
      {scope === "URLs" && items.some((item) => item.endsWith("/")) && (
        <Notice tone="info">
          A URL that ends in / is one page. To purge all that is under it, choose Prefixes.
        </Notice>
      )}
      <label class="check">
        <input
          type="checkbox"
          checked={soft}
          onChange={(event) => setSoft(event.currentTarget.checked)}
        />
        Soft: only make it stale, so that it is revalidated
      </label>
    </FormDialog>
  );
}
