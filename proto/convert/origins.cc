#include "proto/convert/origins.h"

#include <algorithm>

#include "base/stable_hash.h"
#include "base/text.h"
#include "engine/plan/hubs.h"
#include "engine/plan/miss_timing.h"
#include "engine/plan/origin_access.h"
#include "proto/convert/convert.h"
#include "proto/convert/model/address_rules.h"
#include "proto/convert/model/message_fields.h"

namespace uptier {
namespace {

v1::Fleet FleetWithNodes(const Plan& plan, PopId edge, bool states_only) {
  v1::Fleet fleet;
  fleet.set_pop(std::string(plan.pops().NameOf(edge)));
  fleet.set_orders(OverridesFingerprint(plan));
  fleet.set_states_only(states_only);
  for (const auto& [name, node] : plan.deployment().nodes) {
    const bool is_sick = plan.health().sick_nodes.contains(name);
    const bool is_out = is_sick || plan.IsOut(plan.pops().Find(node.pop), edge);
    if (states_only && !node.drained && !is_out) continue;
    v1::Fleet::Node& added = *fleet.add_nodes();
    WriteNodeFields(node, added);
    if (is_sick) added.set_drained(true);
    added.set_out(is_out);
  }
  return fleet;
}

}  // namespace

uint64_t OverridesFingerprint(const Plan& plan) {
  uint64_t digest = 0;
  const auto add = [&](const auto&... parts) {
    digest = StableHash(absl::StrCat(digest, " ", parts...));
  };
  for (const PopId pop : plan.overrides().down) add(plan.pops()[pop].name);
  if (const uint64_t pins = plan.overrides().origin_pins.fingerprint(); pins != 0) add(pins);
  for (const auto& [region, pin] : plan.overrides().region_pins)
    add(region, " ", plan.pops().NameOf(pin.primary), " ", plan.pops().NameOf(pin.fallback));
  for (const auto& [pop, outage] : plan.health().pops) add(pop, Name(outage));
  for (const Cut& cut : plan.health().cuts) add(cut.edge, " ", cut.upper_tier);
  for (const std::string& contour : plan.deployment().sealed_contours) add(contour);
  for (const std::string& node : plan.health().sick_nodes) add(node);
  const Cutover& cutover = plan.deployment().cutover;
  for (const auto& [zone, enabled] : cutover.zones) add(zone.name(), enabled);
  for (const auto& [pop, enabled] : cutover.pops) add(pop, enabled);
  add(cutover.percent);
  return digest;
}

absl::StatusOr<Registration> FromProto(const v1::SetOriginRequest& message) {
  Registration registration = ReadRegistrationFields(message);
  ASSIGN_OR_RETURN(registration.zone, Zone::Parse(message.zone()));
  return registration;
}

v1::SetOriginRequest ToProto(const Registration& registration) {
  v1::SetOriginRequest message;
  message.set_zone(registration.zone.name());
  WriteRegistrationFields(registration, message);
  return message;
}

v1::RegisteredOrigin RegisteredToProto(const NamedOrigin& origin, const Plan& plan) {
  v1::RegisteredOrigin message;
  *message.mutable_registration() = ToProto(origin.registration);
  for (const Server& server : origin.ServersFor(plan.contour_name()))
    message.add_addresses(server.address.ToString());
  message.set_on_standby(origin.on_standby);
  *message.mutable_origin() = ToProto(plan.DecideAt(kNoPop, origin.id()), plan, kNoPop);
  return message;
}

v1::PurgeLog PurgeLogToProto(const NamedOrigin& origin, uint64_t since) {
  const PurgeLog& log = origin.purge_log;
  v1::PurgeLog message;
  message.set_generation(log.generation());
  message.set_horizon(log.horizon());
  message.set_serial(origin.purges.newest());
  message.set_after(since == 0 ? 0 : log.SerialAt(since));
  for (const PurgeLog::Entry& entry : log.After(message.after())) {
    v1::PurgeLog::Purge& added = *message.add_purges();
    added.set_key(entry.key);
    added.set_serial(entry.serial);
    added.set_soft(entry.soft);
    added.set_prefix_bytes(entry.prefix_bytes);
  }
  return message;
}

PurgeLog FromProto(const v1::PurgeLog& message) {
  PurgeLog log(message.generation(), std::max(message.horizon(), message.after()));
  for (const v1::PurgeLog::Purge& purge : message.purges()) {
    log.Add({.key = purge.key(),
             .serial = purge.serial(),
             .prefix_bytes = purge.prefix_bytes(),
             .soft = purge.soft()});
  }
  return log;
}

v1::Site SiteToProto(const NamedOrigin& origin, const Plan& plan, PopId edge,
                     std::optional<uint64_t> purges_since) {
  const Registration& registration = origin.registration;
  v1::Site site;
  site.set_hostname(registration.hostname);
  site.set_zone(FoldCase(registration.zone.name()));

  const Decision decision = plan.DecideAt(edge, origin.id());
  site.set_refused(decision.basis == Basis::kRefused);
  const std::vector<Server> servers =
      site.refused() ? std::vector<Server>() : origin.ServersFor(plan.For(edge).contour_name());
  const OriginAccess access(plan, origin);
  const Route route = access.RouteOf(edge, decision);
  for (const PopId hop : route.via) site.add_via(plan.pops()[hop].name);
  site.set_upper_tier(edge != kNoPop && (edge == route.primary || edge == route.fallback));
  site.set_relayed(!access.Allows(edge));
  const HubDecision hubs = HubsOf(edge, decision, plan);
  for (const PopId hub : hubs.via) site.add_hubs(plan.pops()[hub].name);
  site.set_is_hub(hubs.verdict == HubVerdict::kIsHub);
  const MissTiming timing = MissTimingOf(edge, origin, decision, plan);
  site.set_times_fetches(timing != MissTiming::kNone);
  site.set_samples_misses(timing == MissTiming::kAlsoSamples);

  for (const Server& server : servers) {
    if (site.relayed() || (edge != kNoPop && !server.address.is_v4() && !plan.pops()[edge].ipv6))
      continue;
    v1::Site::Server& added =
        registration.path_prefix.empty() ? *site.add_servers() : *site.add_prefixed_servers();
    added.set_ip(server.address.ToString());
    added.set_port(server.port);
    added.set_weight(static_cast<float>(server.weight));
  }
  site.set_host_header(registration.host_header);
  site.set_sni(registration.sni);
  for (const std::string& path : registration.bypass) site.add_bypass(path);
  site.set_timeout_seconds(registration.timeout_seconds);
  site.set_max_upload_bytes(registration.max_upload_bytes);
  site.set_path_prefix(registration.path_prefix);

  std::string fingerprinted = absl::StrCat(site.zone(), " ", registration.host_header, " ",
                                           registration.sni, registration.path_prefix);
  for (const Server& server : servers)
    absl::StrAppend(&fingerprinted, " ", server.address.ToString(), " ", server.port);
  site.set_terms(static_cast<uint32_t>(StableHash(fingerprinted)));
  site.set_generation(origin.purges.all);
  if (purges_since) *site.mutable_purge_log() = PurgeLogToProto(origin, *purges_since);
  for (const auto& [path, generation] : origin.purges.urls) {
    if (purges_since && generation <= site.purge_log().after()) continue;
    v1::Site::PurgedUrl& added = *site.add_purged_urls();
    added.set_path(path);
    added.set_generation(generation);
  }
  return site;
}

v1::Fleet FleetToProto(const Plan& plan, PopId edge) {
  v1::Fleet fleet = FleetWithNodes(plan, edge, /*states_only=*/false);
  *fleet.mutable_address_rules() = ToProto(plan.deployment().Guard());
  return fleet;
}

v1::Fleet FleetStatesToProto(const Plan& plan, PopId edge) {
  return FleetWithNodes(plan, edge, /*states_only=*/true);
}

}  // namespace uptier
