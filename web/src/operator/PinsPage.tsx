import { useState } from "preact/hooks";
import type { ListedPin, Pin } from "../api/types";
import { links } from "../app/routes";
import { useSession } from "../app/session";
import { FormDialog } from "../ui/FormDialog";
import { PageHeader } from "../ui/PageHeader";
import { Badge, Detail, PopName } from "../ui/parts";
import { SearchableTable } from "../ui/SearchableTable";
import { Empty, Loaded } from "../ui/states";
import type { Column } from "../ui/Table";
import { useResource } from "../ui/useResource";
import { describeTarget, PinDialog, useUnpin } from "./PinDialog";

type Row = Pin & { warning: string };

export function PinsPage() {
  const { api } = useSession();
  const unpin = useUnpin();
  const pins = useResource("pins", async () => (await api.pins()).map(toRow), { live: true });
  const [adding, setAdding] = useState(false);
  const [changing, setChanging] = useState<Pin>();
  const [removing, setRemoving] = useState<Pin>();

  const columns: Column<Row>[] = [
    { title: "Pinned", kind: "name", sortBy: describeTarget, cell: linkToTarget },
    {
      title: "Primary",
      sortBy: (pin) => pin.primary,
      cell: (pin) => <PopName name={pin.primary} />,
    },
    { title: "Fallback", cell: (pin) => <PopName name={pin.fallback} /> },
    {
      title: "State",
      kind: "prose",
      sortBy: ({ warning }) => warning,
      cell: (pin) => <State {...pin} />,
    },
    {
      title: "Actions",
      kind: "actions",
      cell: (pin) => (
        <>
          <button type="button" onClick={() => setChanging(pin)}>
            Change
          </button>{" "}
          <button type="button" onClick={() => setRemoving(pin)}>
            Unpin
          </button>
        </>
      ),
    },
  ];

  return (
    <>
      <PageHeader title="Pins" summary="Upper tiers that you have fixed by hand.">
        <button type="button" class="primary" onClick={() => setAdding(true)}>
          Pin an origin
        </button>
      </PageHeader>
      <Loaded resource={pins} what="the pins">
        {(pins) => (
          <SearchableTable<Row>
            title="All pins"
            searchLabel="Search pins"
            columns={columns}
            rows={pins}
            keyOf={describeTarget}
            textOf={(pin) => `${describeTarget(pin)} ${pin.primary} ${pin.fallback} ${pin.warning}`}
            empty={
              <Empty title="Nothing is pinned">
                <p>
                  Pin an origin here, or a region under{" "}
                  <a href={links.section("regions")}>Regions</a>.
                </p>
              </Empty>
            }
          />
        )}
      </Loaded>
      {adding && <PinDialog onClose={() => setAdding(false)} />}
      {changing && <PinDialog target={targetOf(changing)} onClose={() => setChanging(undefined)} />}
      {removing && (
        <FormDialog
          title="Remove this pin?"
          subject={describeTarget(removing)}
          verb="Unpin"
          onSubmit={() => unpin(removing)}
          onClose={() => setRemoving(undefined)}
        >
          <p>The usual rules choose again, and may move it away from {removing.primary}.</p>
        </FormDialog>
      )}
    </>
  );
}

function toRow({ pin, warning }: ListedPin): Row {
  return { ...pin, warning };
}

function targetOf({ ip, zone, region }: Pin) {
  return { ip, zone, region };
}

function State({ warning }: Row) {
  if (!warning) return <Badge tone="good">In force</Badge>;
  return (
    <>
      <Badge tone="warn">Not applied in full</Badge>
      <Detail>Reason: {warning}.</Detail>
    </>
  );
}

function linkToTarget(pin: Pin) {
  const text = describeTarget(pin);
  return pin.zone && pin.ip ? <a href={links.origin(pin.zone, pin.ip)}>{text}</a> : text;
}
