import { MOVES_SHOWN } from "../api/client";
import { useSession } from "../app/session";
import { Card } from "../ui/Card";
import { capitalise, describeCause } from "../ui/format";
import { Ago, Detail } from "../ui/parts";
import { Empty, Loaded } from "../ui/states";
import { useResource } from "../ui/useResource";

export function Moves({ zone, name }: { zone: string; name: string }) {
  const { api } = useSession();
  const moves = useResource(name, () => api.moves(zone, name), { live: true });
  const isCut = moves.value?.length === MOVES_SHOWN;
  return (
    <Card title="Moves" tools={isCut && <span class="muted">The newest {MOVES_SHOWN}</span>}>
      <Loaded resource={moves} what="the moves">
        {(moves) =>
          moves.length === 0 ? (
            <Empty title="No moves on record" />
          ) : (
            <ol class="card-body timeline">
              {moves.map(({ id, time, plan_version, from, to, reason }) => (
                <li key={id}>
                  <strong>{to.replace(/^(spread over|none$)/, capitalise)}</strong>
                  <Detail>
                    <Ago time={time} /> · plan {plan_version} · was {from}
                  </Detail>
                  <p class="small">{describeCause(reason)}</p>
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  );
}
