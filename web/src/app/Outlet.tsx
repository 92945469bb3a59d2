import { DecisionsPage } from "../operator/DecisionsPage";
import { FleetPage } from "../operator/FleetPage";
import { HealthPage } from "../operator/HealthPage";
import { PinsPage } from "../operator/PinsPage";
import { RegionsPage } from "../operator/RegionsPage";
import { ZonesPage } from "../operator/ZonesPage";
import { TrafficPage } from "../traffic/TrafficPage";
import { Zone } from "../zone/Zone";
import { DeadEnd } from "./DeadEnd";
import type { Route } from "./routes";
import { type Session, useSession } from "./session";

export const OPERATOR_SECTIONS = [
  { section: "fleet", title: "Fleet", Page: FleetPage },
  { section: "traffic", title: "Traffic", Page: TrafficPage },
  { section: "zones", title: "Zones", Page: ZonesPage },
  { section: "regions", title: "Regions", Page: RegionsPage },
  { section: "pins", title: "Pins", Page: PinsPage },
  { section: "health", title: "Health", Page: HealthPage },
  { section: "decisions", title: "Decisions", Page: DecisionsPage },
];

export function resolveHome(route: Route, { isOperator, caller }: Session): Route {
  if (route.section) return route;
  return isOperator ? { section: "fleet" } : { section: "zones", zone: caller.subject };
}

/** The page for a route. The service decides what a token may see; this only says so sooner. */
export function Outlet({ route }: { route: Route }) {
  const { isOperator } = useSession();
  if (route.section === "zones" && route.zone) {
    return <Zone key={route.zone} zone={route.zone} origin={route.origin} />;
  }
  if (route.section === "traffic" && route.zone) {
    return <TrafficPage key={route.zone} zone={route.zone} />;
  }
  const Page = OPERATOR_SECTIONS.find(({ section }) => section === route.section)?.Page;
  if (!Page) return <DeadEnd title="No such page">Check the address.</DeadEnd>;
  if (!isOperator) return <DeadEnd title="No access">This page is for the operator.</DeadEnd>;
  return <Page />;
}
