import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { Pager } from "./Pager";
import { useRemembered } from "./useRemembered";

export interface Column<T> {
  title: string;
  cell(row: T): ComponentChildren;
  /** Makes the column sortable. */
  sortBy?(row: T): string | number;
  /** In place of the title. */
  header?: ComponentChildren;
  /** How the cell is laid out, above all on a phone, where each row becomes a card. */
  kind?: "select" | "name" | "number" | "prose" | "actions";
}

interface Props<T> {
  label: string;
  columns: Column<T>[];
  /** In the order to show until a column is sorted. That order also breaks ties. */
  rows: T[];
  keyOf(row: T): string;
  /** When this changes, as with a new search, the table goes back to its first page. */
  scope?: string;
  /** The key under which its order and page are remembered, if they are. */
  memory?: string;
  pageSize?: number;
  empty: ComponentChildren;
}

interface Sort {
  title: string;
  order: "ascending" | "descending";
}

/** Sorts all of its rows but draws one page, so its cost hardly grows with their number. */
export function Table<T>(props: Props<T>) {
  const { label, columns, rows, keyOf, scope = "", memory, pageSize = 50, empty } = props;
  const [sort, setSort] = useRemembered<Sort | undefined>(memory && `${memory} sort`, undefined);
  const [paging, setPaging] = useRemembered(memory && `${memory} page`, { scope, page: 0 });
  const sorted = useMemo(() => sortRows(rows, columns, sort), [rows, sort]);
  if (rows.length === 0) return <>{empty}</>;

  const lastPage = Math.ceil(rows.length / pageSize) - 1;
  const page = paging.scope === scope ? Math.min(paging.page, lastPage) : 0;
  const turnTo = (page: number) => setPaging({ scope, page });

  function cycleSort(title: string) {
    if (sort?.title !== title) setSort({ title, order: "ascending" });
    else setSort(sort.order === "ascending" ? { title, order: "descending" } : undefined);
    turnTo(0);
  }

  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, header, kind, sortBy }) => (
              <th
                key={title}
                scope="col"
                data-kind={kind}
                aria-sort={sort?.title === title ? sort.order : undefined}
              >
                {sortBy ? (
                  <button type="button" onClick={() => cycleSort(title)}>
                    {title}
                  </button>
                ) : (
                  (header ?? <span class="column-title">{title}</span>)
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted.slice(page * pageSize, (page + 1) * pageSize).map((row) => (
            <tr key={keyOf(row)}>
              {columns.map(({ title, kind, cell }) => (
                <td key={title} data-kind={kind} data-title={title}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {lastPage > 0 && (
        <Pager page={page} pageSize={pageSize} total={rows.length} onTurn={turnTo} />
      )}
    </div>
  );
}

// Numeric collation puts 192.0.2.9 before 192.0.2.10.
const collator = new Intl.Collator("en", { numeric: true });

export function compare(a: string | number, b: string | number): number {
  if (typeof a === "number" && typeof b === "number") return a - b;
  return collator.compare(String(a), String(b));
}

function sortRows<T>(rows: T[], columns: Column<T>[], sort?: Sort): T[] {
  const sortBy = columns.find(({ title }) => title === sort?.title)?.sortBy;
  if (!sortBy) return rows;
  const sign = sort?.order === "descending" ? -1 : 1;
  return [...rows].sort((a, b) => sign * compare(sortBy(a), sortBy(b)));
}
