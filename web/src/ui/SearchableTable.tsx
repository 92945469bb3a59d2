import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Card } from "./Card";
import { SearchBox } from "./inputs";
import { search } from "./search";
import { Empty } from "./states";
import { type Column, Table } from "./Table";
import { useRemembered } from "./useRemembered";

interface Props<T> {
  title: string;
  searchLabel: string;
  columns: Column<T>[];
  rows: T[];
  keyOf(row: T): string;
  /** What a search looks in. */
  textOf(row: T): string;
  /** For when there are no rows at all. */
  empty: ComponentChildren;
}

/** A card with a table and its search box, which are as the user left them. */
export function SearchableTable<T>({
  title,
  searchLabel,
  rows,
  textOf,
  empty,
  ...table
}: Props<T>) {
  const [query, setQuery] = useRemembered(searchLabel, "");
  const matches = useMemo(() => search(rows, query, textOf), [rows, query]);
  const hasRows = rows.length > 0;
  return (
    <Card
      title={title}
      tools={hasRows && <SearchBox label={searchLabel} value={query} onChange={setQuery} />}
    >
      <Table
        {...table}
        label={title}
        rows={matches}
        scope={query}
        memory={searchLabel}
        empty={hasRows ? <Empty title="Nothing matches" /> : empty}
      />
    </Card>
  );
}
