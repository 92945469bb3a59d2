#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/explain/suggestion.h"
#include "service/api/hint_api.h"
#include "service/api/hint_messages.h"
#include "service/api/hint_reasons.h"
#include "service/api/paging.h"
#include "service/planning/publisher.h"
#include "store/store.h"

namespace uptier::api {
namespace {

const char* Describe(SuggestionEvidence evidence) {
  switch (evidence) {
    case SuggestionEvidence::kNone:
      return "";
    case SuggestionEvidence::kListed:
      return "The vendor's range file lists this address there.";
    case SuggestionEvidence::kTimings:
      return "Uncached requests are answered soonest near there.";
    case SuggestionEvidence::kSiblings:
      return "The zone's unicast origins in a cloud are all there.";
  }
  return "";
}

}  // namespace

absl::Status GetHint(const HintParts& parts, const Caller& caller,
                     const v1::GetHintRequest& request, v1::GetHintResponse& response) {
  RETURN_IF_ERROR(caller.RequireZone(request.zone()).status());
  ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(request.origin_ip(), request.zone()));
  ASSIGN_OR_RETURN(const std::optional<StoredHint> hint,
                   parts.store.Read([&](Database& db) { return FindHint(db, origin); }));
  if (!hint) return NoSuchHint(origin);
  *response.mutable_hint() = HintToProto(*hint);
  return absl::OkStatus();
}

absl::Status ListHints(const HintParts& parts, const Caller& caller,
                       const v1::ListHintsRequest& request, v1::ListHintsResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, caller.ZoneOrOwn(request.zone()));
  ASSIGN_OR_RETURN(const std::vector<StoredHint> hints,
                   parts.store.Read([&](Database& db) { return ListHints(db, zone); }));
  for (const StoredHint& hint : PageOf(hints, request)) *response.add_hints() = HintToProto(hint);
  response.set_total_count(hints.size());
  return absl::OkStatus();
}

absl::Status ListOrigins(const HintParts& parts, const Caller& caller,
                         const v1::ListOriginsRequest& request, v1::ListOriginsResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, caller.RequireZone(request.zone()));
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  const std::vector<OriginId> origins = plan->OriginsOf(zone);
  std::vector<IpAddress> addresses;
  addresses.reserve(origins.size());
  for (const OriginId& origin : origins)
    addresses.push_back(origin.named() ? plan->Decide(origin).evidence : origin.address);
  const Suggester suggester(plan->measurements(), addresses);
  for (const OriginId& origin : PageOf(origins, request)) {
    const Decision decision = plan->DecideAt(kNoPop, origin);
    const Suggestion suggestion = suggester.For(decision.evidence, zone);
    v1::ListOriginsResponse::Entry& entry = *response.add_origins();
    *entry.mutable_origin() = ToProto(decision, *plan, kNoPop);
    *entry.mutable_reasons() = ReasonsOf(decision, *plan);
    entry.set_suggested_region(std::string(plan->catalogue().NameOf(suggestion.region)));
    entry.set_suggestion_reason(Describe(suggestion.evidence));
    entry.set_hint(std::string(plan->overrides().hints.Find(origin)));
    entry.set_would_gain(decision.basis == Basis::kSpread && !decision.spread_by_choice &&
                         entry.hint().empty());
  }
  response.set_total_count(origins.size());
  return absl::OkStatus();
}

absl::Status ListRegions(const HintParts& parts, const Caller& caller,
                         const v1::ListRegionsRequest& request, v1::ListRegionsResponse& response) {
  RETURN_IF_ERROR(caller.ZoneOrOwn(request.zone()).status());
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  for (RegionId region = 0; region < plan->catalogue().size(); ++region) {
    *response.add_regions() = RegionToProto(region, *plan, kNoPop);
    if (const Region& listed = plan->catalogue()[region]; !listed.country.empty())
      (*response.mutable_countries())[listed.name] = listed.country;
  }
  return absl::OkStatus();
}

absl::Status GetSwitch(const HintParts& parts, const Caller& caller,
                       const v1::GetSwitchRequest& request, v1::GetSwitchResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, caller.RequireZone(request.zone()));
  RETURN_IF_ERROR(CheckSettingName(request.name()));
  ASSIGN_OR_RETURN(const StoredSetting value, parts.store.Read([&](Database& db) {
    return GetZoneSetting(db, zone, request.name());
  }));
  *response.mutable_value() = SettingToProto(value);
  return absl::OkStatus();
}

}  // namespace uptier::api
