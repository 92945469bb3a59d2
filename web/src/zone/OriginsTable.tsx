import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { nameOf } from "../api/origins";
import type { OriginEntry } from "../api/types";
import { useSession } from "../app/session";
import { HintDialog } from "../hint/HintDialog";
import { count, number } from "../ui/format";
import { SearchBox, Segments } from "../ui/inputs";
import { Empty } from "../ui/states";
import { Table } from "../ui/Table";
import { useRemembered } from "../ui/useRemembered";
import { useResource } from "../ui/useResource";
import { originColumns } from "./columns";
import { applyFilter, byUrgency, type Filter, GROUPS, NO_FILTER } from "./filter";
import { useSelection } from "./useSelection";

interface Props {
  zone: string;
  entries: OriginEntry[];
}

const GROUP_NAMES = Object.keys(GROUPS) as Filter["group"][];

export function OriginsTable({ zone, entries }: Props) {
  const { api } = useSession();
  const [filter, setFilter] = useRemembered(`filter ${zone}`, NO_FILTER);
  // Only a search needs them, and they are a second list as long as the first.
  const isSearching = filter.query !== "";
  const addresses = useResource(`addresses ${isSearching}`, async () =>
    isSearching ? api.addresses(zone) : undefined,
  ).value;
  const ordered = useMemo(() => byUrgency(entries), [entries]);
  const rows = useMemo(() => applyFilter(ordered, filter, addresses), [ordered, filter, addresses]);
  const selection = useSelection(zone, ordered, rows);
  const [editing, setEditing] = useState<OriginEntry[]>();

  // Saving can take away the button that opened the dialog: the bulk bar's, or a filtered row's.
  const card = useRef<HTMLElement>(null);
  const hasSaved = useRef(false);
  const focusCard = () => card.current?.focus({ preventScroll: true });
  useLayoutEffect(() => {
    if (hasSaved.current && document.activeElement === document.body) focusCard();
  }, [editing, entries]);

  function afterSaving(saved: OriginEntry[]) {
    hasSaved.current = true;
    selection.set(saved, false);
  }

  function clearSelection() {
    selection.clear();
    focusCard();
  }

  return (
    <section ref={card} tabIndex={-1} class="card" aria-label="Origins">
      <div class="card-header">
        <SearchBox
          label="Search origins"
          value={filter.query}
          onChange={(query) => setFilter({ ...filter, query })}
        />
        <Segments
          label="Show"
          options={GROUP_NAMES}
          value={filter.group}
          onChange={(group) => setFilter({ ...filter, group })}
        />
        <span class="muted push-right" aria-live="polite">
          {count(rows.length, "origin")}
        </span>
      </div>
      {selection.chosen.length > 0 && (
        <div class="bulk-bar">
          <strong>{number(selection.chosen.length)} selected</strong>
          {selection.hidden > 0 && <span>{number(selection.hidden)} hidden by the filter</span>}
          <button type="button" class="quiet push-right" onClick={clearSelection}>
            Clear
          </button>
          <button type="button" class="primary" onClick={() => setEditing(selection.chosen)}>
            Edit hints
          </button>
        </div>
      )}
      <Table
        label="Origins"
        columns={originColumns(zone, selection, (entry) => setEditing([entry]))}
        rows={rows}
        keyOf={(entry) => nameOf(entry.origin)}
        memory={`origins ${zone}`}
        scope={`${filter.group}/${filter.query}`}
        empty={
          <Empty title="No origin matches">
            <button type="button" onClick={() => setFilter(NO_FILTER)}>
              Show all origins
            </button>
          </Empty>
        }
      />
      {editing && (
        <HintDialog
          zone={zone}
          targets={editing}
          onSaved={() => afterSaving(editing)}
          onClose={() => setEditing(undefined)}
        />
      )}
    </section>
  );
}
