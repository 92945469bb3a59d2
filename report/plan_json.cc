#include "report/plan_json.h"

#include <cmath>

#include "engine/plan/hubs.h"
#include "engine/plan/route.h"
#include "report/caveats.h"
#include "report/phrases.h"

namespace uptier {
namespace {

// Rounds to three decimals, which also hides the noise of widening a float.
double Rounded(double value) { return std::round(value * 1000) / 1000; }

void WriteTiers(const UpperTiers& tiers, const Plan& plan, PopId edge, JsonWriter& json,
                std::span<const PopId> hubs = {}) {
  const Route route = RouteFrom(edge, tiers, plan.measurements());
  json.Field("primary", plan.pops().NameOf(route.primary));
  json.Field("fallback", plan.pops().NameOf(route.fallback));
  json.List("spread", Names(tiers.spread, plan.pops()));
  if (edge != kNoPop) json.List("route", HopNames(route, plan.pops(), hubs));
  if (!hubs.empty()) json.List("hubs", Names(hubs, plan.pops()));
}

void WriteInstances(std::span<const AnycastInstance> instances, const Inventory& pops,
                    JsonWriter& json) {
  json.Array("site_locations", [&] {
    for (const AnycastInstance& instance : instances) {
      json.Object([&] {
        json.Field("pop", pops.NameOf(instance.pop));
        json.Field("latitude", pops[instance.pop].location->latitude());
        json.Field("longitude", pops[instance.pop].location->longitude());
        json.Field("radius_km", std::llround(instance.radius_km));
      });
    }
  });
}

void WriteEvidence(const Conflict& proof, const Inventory& pops, JsonWriter& json) {
  json.Object("evidence", [&] {
    json.List("pops", std::array{pops.NameOf(proof.a), pops.NameOf(proof.b)});
    json.List("rtt_ms", std::array{Rounded(proof.a_ms), Rounded(proof.b_ms)});
    json.Field("distance_km", std::llround(proof.distance_km));
    json.Field("reach_km", std::llround(proof.reach_km()));
    json.Field("gap_km", std::llround(proof.gap_km()));
  });
}

}  // namespace

void WriteOriginFields(const Decision& decision, const Plan& plan, PopId edge, JsonWriter& json) {
  json.Field("zone", decision.origin.zone.name());
  json.Field("ip", decision.origin.named() ? "" : decision.origin.name());
  if (decision.origin.named()) json.Field("hostname", decision.origin.hostname);
  json.Field("anycast", Name(decision.anycast.verdict));
  json.Field("sites", decision.anycast.instances);
  json.Field("region", plan.catalogue().NameOf(decision.region));
  json.Field("basis", Name(decision.basis));
  WriteTiers(decision.tiers, plan, edge, json, HubsOf(edge, decision, plan).via);
  json.Field("id", decision.origin.ToString());
  json.Field("front_door", decision.front_door);
  if (decision.anycast.proof) WriteEvidence(*decision.anycast.proof, plan.pops(), json);
  if (decision.anycast.proof)
    WriteInstances(plan.measurements().InstancesOf(decision.evidence), plan.pops(), json);
  json.List("warnings", Caveats(decision, plan.For(edge)));
}

void WriteRegionFields(RegionId region, const Plan& plan, PopId edge, JsonWriter& json) {
  const RegionDecision decision = plan.ForRegion(region, edge);
  const Vote& vote = plan.For(edge).vote(region);
  json.Field("region", plan.catalogue().NameOf(region));
  json.Field("basis", Name(decision.basis));
  WriteTiers(decision.tiers, plan, edge, json);
  json.Field("ballots", vote.ballots);
  json.Array("tallies", [&] {
    for (const Tally& tally : vote.tallies) {
      if (tally.weight == 0) break;
      json.Object([&] {
        json.Field("pop", plan.pops().NameOf(tally.pop));
        json.Field("weight", Rounded(tally.weight));
      });
    }
  });
}

}  // namespace uptier
