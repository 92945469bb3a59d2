// The calls that show the operator what pins do.

#include <memory>
#include <optional>
#include <string>

#include "proto/convert/convert.h"
#include "service/api/overview_api.h"
#include "service/api/pin_review.h"
#include "service/planning/plan_feed.h"

namespace uptier::api {
namespace {

constexpr int kMostOriginsListed = 100;

v1::PinRequest OriginPinToProto(const OriginId& origin, const Plan& plan) {
  const NamedPin& pin = plan.overrides().origin_pins.Of(origin);
  v1::PinRequest message;
  message.set_ip(origin.name());
  message.set_zone(origin.zone.name());
  message.set_primary(pin.primary);
  message.set_fallback(pin.fallback);
  return message;
}

v1::PinRequest RegionPinToProto(const std::string& region, const Plan& plan) {
  const uptier::Pin& pin = plan.overrides().region_pins.at(region);
  v1::PinRequest message;
  message.set_region(region);
  message.set_primary(std::string(plan.pops().NameOf(pin.primary)));
  message.set_fallback(std::string(plan.pops().NameOf(pin.fallback)));
  return message;
}

void AddOriginsOf(RegionId region, const Plan& plan, v1::PreviewPinResponse& response) {
  v1::PreviewPinResponse::Origins& following = *response.mutable_following();
  v1::PreviewPinResponse::Origins& staying = *response.mutable_staying();
  for (const OriginId& origin : plan.Origins()) {
    const Decision decision = plan.DecideAt(kNoPop, origin);
    if (decision.region != region) continue;
    const bool follows = decision.basis == Basis::kHint || decision.basis == Basis::kBucket ||
                         decision.basis == Basis::kRange;
    v1::PreviewPinResponse::Origins& group = follows ? following : staying;
    group.set_count(group.count() + 1);
    if (group.first_size() < kMostOriginsListed)
      *group.add_first() = ToProto(decision, plan, kNoPop);
  }
}

absl::Status PreviewRegionPin(const Plan& now, const std::string& name, const NamedPin& pin,
                              v1::PreviewPinResponse& response) {
  ASSIGN_OR_RETURN(const RegionId id, now.catalogue().Require(name));
  const std::string& region = now.catalogue()[id].name;
  Overrides overrides = now.overrides();
  if (overrides.region_pins.contains(region))
    *response.mutable_current() = RegionPinToProto(region, now);
  if (!pin.empty()) overrides.region_pins[region] = pin.In(now.pops());
  const Plan then = now.With(std::move(overrides), now.version());
  response.set_warning(PinReview(then).OfRegion(region));
  AddOriginsOf(id, then, response);
  return absl::OkStatus();
}

}  // namespace

absl::Status ListPins(const QueryParts& parts, const Caller& caller,
                      const v1::ListPinsRequest& /*request*/, v1::ListPinsResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::shared_ptr<const Plan> plan = parts.plan_feed.current();
  PinReview review(*plan);
  for (const auto& [region, pin] : plan->overrides().region_pins) {
    v1::ListPinsResponse::Entry& entry = *response.add_pins();
    *entry.mutable_pin() = RegionPinToProto(region, *plan);
    entry.set_warning(review.OfRegion(region));
  }
  for (const auto& [origin, pin] : plan->overrides().origin_pins.all()) {
    v1::ListPinsResponse::Entry& entry = *response.add_pins();
    *entry.mutable_pin() = OriginPinToProto(origin, *plan);
    entry.set_warning(review.OfOrigin(origin));
  }
  return absl::OkStatus();
}

absl::Status PreviewPin(const QueryParts& parts, const Caller& caller,
                        const v1::PreviewPinRequest& request, v1::PreviewPinResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::shared_ptr<const Plan> now = parts.plan_feed.current();
  const NamedPin pin = {request.primary(), request.fallback()};
  for (const std::string& pop : {pin.primary, pin.fallback}) {
    if (!pop.empty()) RETURN_IF_ERROR(now->pops().Require(pop).status());
  }
  if (!request.region().empty()) {
    if (!request.ip().empty() || !request.zone().empty())
      return BadInput("a region's pin takes no ip or zone");
    return PreviewRegionPin(*now, request.region(), pin, response);
  }

  ASSIGN_OR_RETURN(const OriginId origin, now->Identify(request.ip(), request.zone()));
  if (const std::optional<OriginId> holder = PinReview(*now).HolderFor(origin))
    *response.mutable_current() = OriginPinToProto(*holder, *now);
  Overrides overrides = now->overrides();
  if (!pin.empty()) overrides.origin_pins.Set(origin, pin);
  const Plan then = now->With(std::move(overrides), now->version());
  response.set_warning(PinReview(then).OfOrigin(origin));
  return absl::OkStatus();
}

}  // namespace uptier::api
