#include "proto/convert/convert.h"

#include <google/protobuf/util/json_util.h>

#include <cmath>

#include "base/text.h"
#include "engine/plan/hubs.h"
#include "engine/plan/route.h"
#include "report/caveats.h"
#include "report/explanation_text.h"
#include "report/phrases.h"

namespace uptier {
namespace {

// Origins and regions have the same four fields.
void SetTiers(const UpperTiers& tiers, const Plan& plan, PopId edge, auto& message,
              std::span<const PopId> hubs = {}) {
  const Inventory& pops = plan.pops();
  const Route route = RouteFrom(edge, tiers, plan.measurements());
  message.set_primary(std::string(pops.NameOf(route.primary)));
  message.set_fallback(std::string(pops.NameOf(route.fallback)));
  for (const PopId pop : tiers.spread) message.add_spread(pops[pop].name);
  if (edge == kNoPop) return;
  for (const string_view hop : HopNames(route, pops, hubs)) message.add_route(std::string(hop));
}

v1::AnycastEvidence EvidenceToProto(const Conflict& proof, const Inventory& pops) {
  v1::AnycastEvidence message;
  message.add_pops(pops[proof.a].name);
  message.add_pops(pops[proof.b].name);
  message.add_rtt_ms(static_cast<float>(proof.a_ms));
  message.add_rtt_ms(static_cast<float>(proof.b_ms));
  message.set_distance_km(std::lround(proof.distance_km));
  message.set_reach_km(std::lround(proof.reach_km()));
  message.set_gap_km(std::lround(proof.gap_km()));
  return message;
}

v1::Standing LatencyToProto(const PopLatency& latency, const Inventory& pops) {
  const ProbeSummary& measured = latency.summary;
  v1::Standing message;
  message.set_pop(pops[measured.pop].name);
  message.set_typical_ms(measured.typical_ms);
  message.set_least_ms(measured.least_ms);
  if (measured.answered()) message.set_cost_ms(static_cast<float>(latency.cost_ms));
  message.set_set_aside_ms(measured.set_aside_ms);
  message.set_loss(measured.loss);
  message.set_samples(measured.samples);
  message.set_age_seconds(measured.age_seconds);
  message.set_obstacle(std::string(Describe(latency.ineligibility)));
  return message;
}

v1::Origin OriginToProto(const Decision& decision, const Plan& plan, PopId edge,
                         std::span<const PopId> hubs) {
  v1::Origin message;
  message.set_id(decision.origin.ToString());
  message.set_zone(decision.origin.zone.name());
  decision.origin.named() ? message.set_hostname(decision.origin.hostname)
                          : message.set_ip(decision.origin.name());
  message.set_anycast(std::string(Name(decision.anycast.verdict)));
  message.set_sites(decision.anycast.instances);
  message.set_region(std::string(plan.catalogue().NameOf(decision.region)));
  message.set_basis(std::string(Name(decision.basis)));
  SetTiers(decision.tiers, plan, edge, message, hubs);
  for (const PopId hub : hubs) message.add_hubs(plan.pops()[hub].name);
  message.set_front_door(decision.front_door);
  if (decision.anycast.proof) {
    *message.mutable_evidence() = EvidenceToProto(*decision.anycast.proof, plan.pops());
  }
  for (std::string& caveat : Caveats(decision, plan.For(edge)))
    message.add_warnings(std::move(caveat));
  return message;
}

}  // namespace

v1::Origin ToProto(const Decision& decision, const Plan& plan, PopId edge) {
  return OriginToProto(decision, plan, edge, HubsOf(edge, decision, plan).via);
}

// The edge library's peers would take a request to a hub straight to the origin.
v1::Origin EntryToProto(const OriginId& entry, const Plan& plan, PopId edge) {
  v1::Origin message = OriginToProto(plan.DecideAt(edge, entry), plan, edge, /*hubs=*/{});
  message.clear_evidence();
  message.set_zone(FoldCase(entry.zone.name()));
  if (entry.address == AnyAddress()) message.clear_ip();
  return message;
}

v1::Region RegionToProto(RegionId region, const Plan& plan, PopId edge) {
  const RegionDecision decision = plan.ForRegion(region, edge);
  const Vote& vote = plan.For(edge).vote(region);
  v1::Region message;
  if (const std::optional<Location>& location = plan.catalogue()[region].location)
    *message.mutable_place() = ToProto(*location);
  message.set_city(plan.catalogue()[region].city);
  message.set_region(plan.catalogue()[region].name);
  message.set_basis(std::string(Name(decision.basis)));
  SetTiers(decision.tiers, plan, edge, message);
  message.set_ballots(vote.ballots);
  for (const Tally& tally : vote.tallies) {
    if (tally.weight == 0) break;
    v1::Region::Tally& added = *message.add_tallies();
    added.set_pop(plan.pops()[tally.pop].name);
    added.set_weight(static_cast<float>(tally.weight));
  }
  return message;
}

v1::ExplainResponse ToProto(const Explanation& why, const Plan& plan, PopId edge) {
  v1::ExplainResponse message;
  *message.mutable_origin() = ToProto(why.in_effect, plan, edge);
  message.set_plan_version(plan.version());
  message.set_text(ExplanationText(why, plan, edge));
  for (const PopLatency& latency : why.latencies) {
    *message.add_standings() = LatencyToProto(latency, plan.pops());
  }
  if (why.region != nullptr) {
    *message.mutable_region() = RegionToProto(why.decision.region, plan, edge);
  }
  for (const AnycastInstance& instance : why.instances) {
    const Pop& pop = plan.pops()[instance.pop];
    v1::SiteLocation& added = *message.add_site_locations();
    added.set_pop(pop.name);
    added.set_latitude(pop.location->latitude());
    added.set_longitude(pop.location->longitude());
    added.set_radius_km(std::lround(instance.radius_km));
  }
  if (why.decision.basis == Basis::kBackendProbe)
    message.set_backend_confidence(std::string(Name(why.backend.confidence)));
  if (why.range != nullptr) message.set_prefix(why.range->prefix.ToString());
  return message;
}

v1::Hint HintToProto(const OriginId& origin, const std::string& region_name) {
  const Region region = {.name = region_name};
  v1::Hint message;
  message.set_zone(origin.zone.name());
  message.set_origin_ip(origin.name());
  message.set_vendor(std::string(region.vendor()));
  message.set_region(std::string(region.name_without_vendor()));
  return message;
}

v1::Place ToProto(const Location& location) {
  v1::Place message;
  message.set_latitude(location.latitude());
  message.set_longitude(location.longitude());
  return message;
}

google::protobuf::Timestamp ToProto(absl::Time time) {
  google::protobuf::Timestamp message;
  message.set_seconds(absl::ToUnixSeconds(time));
  return message;
}

absl::Time FromProto(const google::protobuf::Timestamp& time) {
  return absl::FromUnixSeconds(time.seconds());
}

std::string MessageToJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  return google::protobuf::util::MessageToJsonString(message, &json, options).ok() ? json : "{}";
}

}  // namespace uptier
