import {
  addressHints,
  describeReason,
  isOverruled,
  nameOf,
  reasonOf,
  verdictOf,
} from "../api/origins";
import type { OriginEntry } from "../api/types";
import { links } from "../app/routes";
import { HintButton } from "../hint/HintButton";
import { capitalise } from "../ui/format";
import { Badge, Detail, None, PopName } from "../ui/parts";
import type { Column } from "../ui/Table";
import { Primary, Verdict } from "../ui/tiers";
import type { Selection } from "./useSelection";

export function originColumns(
  zone: string,
  selection: Selection,
  onEdit: (entry: OriginEntry) => void,
): Column<OriginEntry>[] {
  return [
    selectColumn(selection),
    {
      title: "Origin",
      kind: "name",
      sortBy: ({ origin }) => nameOf(origin),
      cell: ({ origin }) => <a href={links.origin(zone, nameOf(origin))}>{nameOf(origin)}</a>,
    },
    {
      title: "Verdict",
      sortBy: ({ origin }) => verdictOf(origin),
      cell: ({ origin }) => <Verdict origin={origin} />,
    },
    {
      title: "Region",
      sortBy: ({ origin, hint }) => hint || origin.region,
      cell: (entry) => <RegionCell zone={zone} entry={entry} />,
    },
    {
      title: "Primary",
      sortBy: ({ origin }) => origin.primary,
      cell: ({ origin }) => <Primary tiers={origin} />,
    },
    {
      title: "Fallback",
      sortBy: ({ origin }) => origin.fallback,
      cell: ({ origin }) => <PopName name={origin.fallback} />,
    },
    {
      title: "Reason",
      kind: "prose",
      sortBy: ({ origin }) => reasonOf(origin),
      cell: (entry) => <ReasonCell entry={entry} />,
    },
    {
      title: "Actions",
      kind: "actions",
      cell: (entry) => <HintButton entry={entry} onClick={() => onEdit(entry)} />,
    },
  ];
}

function selectColumn(selection: Selection): Column<OriginEntry> {
  return {
    title: "Select",
    kind: "select",
    header: (
      <input
        type="checkbox"
        aria-label="Select all that match"
        title="Select all that match, on every page"
        checked={selection.hasAllMatching}
        indeterminate={selection.hasSomeMatching}
        onChange={(event) => selection.setAllMatching(event.currentTarget.checked)}
      />
    ),
    cell: (entry) => (
      <input
        type="checkbox"
        aria-label={`Select ${nameOf(entry.origin)}`}
        checked={selection.has(entry)}
        onChange={(event) => selection.set([entry], event.currentTarget.checked)}
      />
    ),
  };
}

function HintsCell({ zone, entry: { origin, hint } }: { zone: string; entry: OriginEntry }) {
  const tone = isOverruled(origin) ? "neutral" : "info";
  return (
    <>
      {hint ? (
        <Badge tone={tone}>{hint}</Badge>
      ) : (
        addressHints(origin).map(({ origin: address, region }) => (
          <span key={address} class="unbroken">
            <Detail>
              {origin.basis === "pool" ? "For member" : "Inherited from"}{" "}
              <a href={links.origin(zone, address)}>{address}</a>
            </Detail>
            <Badge tone={tone}>{region}</Badge>
          </span>
        ))
      )}
      <Detail>{isOverruled(origin) && "Not in force"}</Detail>
    </>
  );
}

function RegionCell({ zone, entry }: { zone: string; entry: OriginEntry }) {
  const { origin, suggested_region } = entry;
  if (origin.reasons.hints.length > 0) return <HintsCell zone={zone} entry={entry} />;
  if (origin.basis === "pool") return <>Several</>;
  if (origin.region) return <span class="unbroken">{origin.region}</span>;
  if (!suggested_region) return <None />;
  return (
    <span class="muted unbroken">
      <Detail>Suggested</Detail>
      {suggested_region}
    </span>
  );
}

function ReasonCell({ entry }: { entry: OriginEntry }) {
  return (
    <>
      <span class={entry.would_gain ? "text warn" : undefined}>{describeReason(entry)}</span>
      {entry.origin.warnings.map((warning) => (
        <Detail key={warning}>
          <span class="text warn">Warning:</span> {capitalise(warning)}
        </Detail>
      ))}
    </>
  );
}
