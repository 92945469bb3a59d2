#include "store/codec/deployment_codec.h"

#include "proto/convert/model/message_fields.h"

namespace uptier {
namespace {

void WriteCutover(const Cutover& cutover, stored::Deployment& message) {
  for (const auto& [scope, parents] : cutover.parents) {
    stored::Deployment::Parents& out = *message.add_parents();
    out.set_hostname(scope.hostname);
    out.set_zone(scope.zone.name());
    out.set_edge(scope.edge);
    out.set_primary(parents.primary);
    out.set_fallback(parents.fallback);
  }
  const auto add = [](const std::string& name, bool enabled, stored::Deployment::Choice* out) {
    out->set_name(name);
    out->set_enabled(enabled);
  };
  for (const auto& [zone, enabled] : cutover.zones) add(zone.name(), enabled, message.add_zones());
  for (const auto& [pop, enabled] : cutover.pops) add(pop, enabled, message.add_pops());
  message.set_percent_held_back(100 - cutover.percent);
}

absl::StatusOr<Cutover> ReadCutover(const stored::Deployment& message) {
  Cutover cutover = {.percent = 100 - message.percent_held_back()};
  for (const stored::Deployment::Parents& parents : message.parents()) {
    ASSIGN_OR_RETURN(const Zone zone, Zone::ParseOptional(parents.zone()));
    cutover.parents[{parents.hostname(), zone, parents.edge()}] = {parents.primary(),
                                                                   parents.fallback()};
  }
  for (const stored::Deployment::Choice& choice : message.zones()) {
    ASSIGN_OR_RETURN(const Zone zone, Zone::Parse(choice.name()));
    cutover.zones[zone] = choice.enabled();
  }
  for (const stored::Deployment::Choice& choice : message.pops())
    cutover.pops[choice.name()] = choice.enabled();
  return cutover;
}

}  // namespace

stored::Deployment ToStored(const Deployment& deployment) {
  stored::Deployment message;
  for (const auto& [name, node] : deployment.nodes) {
    stored::Deployment::Node& out = *message.add_nodes();
    WriteNodeFields(node, out);
    out.set_from_file(node.from_file);
  }
  WriteCutover(deployment.cutover, message);
  message.mutable_sealed_contours()->Add(deployment.sealed_contours.begin(),
                                         deployment.sealed_contours.end());
  for (const IpPrefix& prefix : deployment.allowed_ranges)
    message.add_allowed_ranges(prefix.ToString());
  for (const IpPrefix& prefix : deployment.fleet_ranges)
    message.add_fleet_ranges(prefix.ToString());

  return message;
}

absl::StatusOr<Deployment> FromStored(const stored::Deployment& message) {
  Deployment deployment = {
      .sealed_contours = {message.sealed_contours().begin(), message.sealed_contours().end()}};
  for (const stored::Deployment::Node& stored_node : message.nodes()) {
    Node& node = deployment.nodes[stored_node.name()];
    ASSIGN_OR_RETURN(node, ReadNodeFields(stored_node));
    node.from_file = stored_node.from_file();
  }
  ASSIGN_OR_RETURN(deployment.cutover, ReadCutover(message));
  ASSIGN_OR_RETURN(deployment.allowed_ranges, ParseEach(message.allowed_ranges(), IpPrefix::Parse));
  ASSIGN_OR_RETURN(deployment.fleet_ranges, ParseEach(message.fleet_ranges(), IpPrefix::Parse));
  return deployment;
}

stored::Health ToStored(const Health& health) {
  stored::Health message;
  for (const auto& [pop, outage] : health.pops) {
    if (outage == Outage::kDown) message.add_down(pop);
    if (outage == Outage::kIsolated) message.add_unfit(pop);
    if (outage == Outage::kUnproven) message.add_unproven(pop);
  }
  for (const Cut& cut : health.cuts) {
    stored::Health::Cut& out = *message.add_cuts();
    out.set_edge(cut.edge);
    out.set_upper_tier(cut.upper_tier);
  }
  message.mutable_alarmed_contours()->Add(health.alarmed.begin(), health.alarmed.end());
  message.mutable_witnessed_contours()->Add(health.witnessed.begin(), health.witnessed.end());
  message.mutable_unreached()->Add(health.unreached.begin(), health.unreached.end());
  message.mutable_sick_nodes()->Add(health.sick_nodes.begin(), health.sick_nodes.end());
  return message;
}

Health FromStored(const stored::Health& message) {
  Health health = {
      .alarmed = {message.alarmed_contours().begin(), message.alarmed_contours().end()},
      .witnessed = {message.witnessed_contours().begin(), message.witnessed_contours().end()}};
  health.unreached.insert(message.unreached().begin(), message.unreached().end());
  health.sick_nodes.insert(message.sick_nodes().begin(), message.sick_nodes().end());
  for (const std::string& pop : message.down()) health.pops[pop] = Outage::kDown;
  for (const std::string& pop : message.unfit()) health.pops[pop] = Outage::kIsolated;
  for (const std::string& pop : message.unproven()) health.pops[pop] = Outage::kUnproven;
  for (const stored::Health::Cut& cut : message.cuts())
    health.cuts.insert({cut.edge(), cut.upper_tier()});
  return health;
}

}  // namespace uptier
