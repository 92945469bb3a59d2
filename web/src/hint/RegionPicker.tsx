import { useId, useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { OriginEntry } from "../api/types";
import { useSession } from "../app/session";
import { Icon } from "../ui/Icon";
import { Badge, Detail } from "../ui/parts";
import { search } from "../ui/search";
import { Empty, Loaded } from "../ui/states";
import { useResource } from "../ui/useResource";
import { type Choice, choicesFor, regionNamed } from "./choices";

interface Props {
  targets: OriginEntry[];
  chosen?: string;
  onChoose(region?: string): void;
}

/** A combobox: the focus stays in the search field, whose arrow keys and Enter work the list. */
export function RegionPicker({ targets, chosen, onChoose }: Props) {
  const { api } = useSession();
  const choices = useResource("regions", async () => choicesFor(targets, await api.regions()));
  const id = useId();
  const [query, setQuery] = useState<string>();
  const [movedTo, setActive] = useState<number>();
  const matches = useMemo(
    () =>
      search(
        choices.value ?? [],
        query ?? "",
        ({ title, place, tiers }) => `${title} ${place} ${tiers}`,
      ),
    [choices.value, query],
  );
  const chosenIndex = matches.findIndex(({ region }) => region === chosen);
  const active = movedTo ?? Math.max(chosenIndex, 0);
  const optionId = (index: number) => `${id}-${index}`;

  useLayoutEffect(() => {
    document.getElementById(optionId(active))?.scrollIntoView({ block: "nearest" });
  }, [active, query]);

  // Typing ends the earlier choice, which the search may hide and Save would still take.
  useLayoutEffect(() => {
    if (query !== undefined) onChoose(regionNamed(query, choices.value ?? []));
  }, [query, choices.value === undefined]);

  function onKeyDown(event: KeyboardEvent) {
    const match = matches[active];
    switch (event.key) {
      case "ArrowDown":
        if (active + 1 < matches.length) setActive(active + 1);
        break;
      case "ArrowUp":
        if (active > 0) setActive(active - 1);
        break;
      case "Enter":
        // A second Enter submits the form, but not one that is merely held down.
        if (match && match.region === chosen && !event.repeat) return;
        if (match) onChoose(match.region);
        break;
      default:
        return;
    }
    event.preventDefault();
  }

  return (
    <div class="region-picker">
      <div class="search-box">
        <Icon name="search" />
        <input
          role="combobox"
          aria-label="Search regions"
          aria-expanded="true"
          aria-autocomplete="list"
          aria-controls={id}
          aria-activedescendant={matches[active] && optionId(active)}
          placeholder="Search by region, city, country or PoP"
          autocomplete="off"
          spellcheck={false}
          onKeyDown={onKeyDown}
          onInput={(event) => {
            setQuery(event.currentTarget.value);
            setActive(undefined);
          }}
        />
      </div>
      <div class="region-list" tabIndex={-1}>
        <div id={id} role="listbox" aria-label="Regions">
          {matches.map((choice, index) => (
            <Option
              key={choice.region}
              id={optionId(index)}
              choice={choice}
              isActive={index === active}
              isChosen={choice.region === chosen}
              onClick={() => {
                setActive(index);
                onChoose(choice.region);
              }}
            />
          ))}
        </div>
        <Loaded resource={choices} what="the regions">
          {() => matches.length === 0 && <Empty title="No region matches" />}
        </Loaded>
      </div>
    </div>
  );
}

interface OptionProps {
  id: string;
  choice: Choice;
  isActive: boolean;
  isChosen: boolean;
  onClick(): void;
}

function Option({ id, choice, isActive, isChosen, onClick }: OptionProps) {
  const { title, place, tiers, tag, note } = choice;
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: the search field takes the keys.
    <div
      id={id}
      role="option"
      tabIndex={-1}
      class={isActive ? "active" : undefined}
      aria-selected={isChosen}
      onMouseDown={(event) => event.preventDefault()}
      onClick={onClick}
    >
      <div>
        <strong>{title}</strong>{" "}
        {tag && <Badge tone={tag === "Suggested" ? "good" : "info"}>{tag}</Badge>}
        <Detail>{[place, tiers].filter(Boolean).join(" · ")}</Detail>
        <Detail>{note}</Detail>
      </div>
      <Icon name="check" />
    </div>
  );
}
