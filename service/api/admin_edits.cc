#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "base/text.h"
#include "service/api/admin_api.h"
#include "service/api/operator_edit.h"
#include "service/planning/planner.h"
#include "service/planning/publisher.h"
#include "store/pins.h"

namespace uptier::api {
namespace {

// What a pin is on: an origin, or a region by its canonical name.
struct PinTarget {
  OriginId origin;
  std::string region;

  std::string ToString() const { return region.empty() ? origin.ToString() : region; }
};

absl::StatusOr<PinTarget> ParsePinTarget(const OperatorParts& parts, const Caller& caller,
                                         const auto& request) {
  RETURN_IF_ERROR(caller.RequireOperator());
  if (request.region().empty()) {
    ASSIGN_OR_RETURN(OriginId origin, OriginId::Parse(request.ip(), request.zone()));
    if (const NamedOrigin* named = parts.publisher.plan()->overrides().origins.Find(origin))
      origin = named->id();
    return PinTarget{.origin = std::move(origin)};
  }
  const string_view region = request.region();
  const size_t colon = region.find(':');
  if (colon == string_view::npos) {
    return BadInput(Quote(region), " is neither an IP address nor vendor:region");
  }
  if (!request.ip().empty() || !request.zone().empty()) {
    return BadInput("a region's pin takes no ip or zone");
  }
  return PinTarget{.region = RegionName(region.substr(0, colon), region.substr(colon + 1))};
}

absl::StatusOr<PopId> RequireUpperTier(string_view name, const Inventory& pops) {
  ASSIGN_OR_RETURN(const PopId pop, pops.Require(name));
  if (pops[pop].tier == 3) {
    return BadInput(pops[pop].name, " is tier 3, and so never an upper tier");
  }
  return pop;
}

// Gives `target` the pin that `choose` returns, which is empty to remove it. `choose` gets the
// current plan and the target's current pin.
absl::Status ChangePin(
    const OperatorParts& parts, const PinTarget& target, AuditEntry audit,
    absl::FunctionRef<absl::StatusOr<NamedPin>(const Plan&, const NamedPin&)> choose) {
  if (!target.region.empty()) {
    return parts.planner.EditOperatorState(
        audit, [&](OperatorState& operator_state, const Measurements&) -> absl::Status {
          NamedPin& pin = operator_state.region_pins[target.region];
          ASSIGN_OR_RETURN(pin, choose(*parts.publisher.plan(), pin));
          if (pin.empty()) operator_state.region_pins.erase(target.region);
          return absl::OkStatus();
        });
  }
  return parts.publisher.Edit(
      kUrgentTurn, absl::StrCat(audit.action, " ", audit.detail),
      [&](Database& db, const Plan& plan) -> absl::StatusOr<std::vector<OriginId>> {
        const NamedPin& current = plan.overrides().origin_pins.Of(target.origin);
        ASSIGN_OR_RETURN(const NamedPin pin, choose(plan, current));
        if (pin == current) return std::vector<OriginId>();
        RETURN_IF_ERROR(SetPin(db, target.origin, pin, plan.version() + 1));
        audit.time = parts.clock.Now();
        RETURN_IF_ERROR(AddAudit(db, audit));
        return std::vector{target.origin};
      });
}

}  // namespace

absl::StatusOr<NamedPin> ParsePin(const v1::PinRequest& request, const Inventory& pops) {
  if (request.primary().empty()) return BadInput("primary is required");
  ASSIGN_OR_RETURN(const PopId primary, RequireUpperTier(request.primary(), pops));
  if (request.fallback().empty()) return NamedPin{pops[primary].name};
  ASSIGN_OR_RETURN(const PopId fallback, RequireUpperTier(request.fallback(), pops));
  if (pops.ShareFacility(primary, fallback)) {
    return BadInput("the fallback must be in another facility than the primary, and both are in ",
                    pops[primary].facility);
  }
  return NamedPin{pops[primary].name, pops[fallback].name};
}

absl::Status Pin(const OperatorParts& parts, const Caller& caller, const v1::PinRequest& request,
                 v1::PinResponse& response) {
  ASSIGN_OR_RETURN(const PinTarget target, ParsePinTarget(parts, caller, request));
  const std::string detail =
      absl::StrCat(target.ToString(), " to ", request.primary(),
                   request.fallback().empty() ? "" : ", then ", request.fallback());
  const auto choose = [&](const Plan& plan, const NamedPin&) -> absl::StatusOr<NamedPin> {
    ASSIGN_OR_RETURN(NamedPin pin, ParsePin(request, plan.pops()));
    RETURN_IF_ERROR(target.region.empty() ? plan.Identify(request.ip(), request.zone()).status()
                                          : plan.catalogue().Require(target.region).status());
    return pin;
  };
  RETURN_IF_ERROR(
      ChangePin(parts, target, {.actor = caller.actor, .action = "pin", .detail = detail}, choose));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

absl::Status Unpin(const OperatorParts& parts, const Caller& caller,
                   const v1::UnpinRequest& request, v1::UnpinResponse& response) {
  ASSIGN_OR_RETURN(const PinTarget target, ParsePinTarget(parts, caller, request));
  const auto choose = [&](const Plan&, const NamedPin& current) -> absl::StatusOr<NamedPin> {
    if (current.empty()) return absl::NotFoundError(Quote(target.ToString()) + " is not pinned");
    return NamedPin();
  };
  RETURN_IF_ERROR(ChangePin(parts, target,
                            {.actor = caller.actor, .action = "unpin", .detail = target.ToString()},
                            choose));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

absl::Status Drain(const OperatorParts& parts, const Caller& caller,
                   const v1::DrainRequest& request, v1::DrainResponse& response) {
  RETURN_IF_ERROR(EditOperatorState(
      parts, caller, "drain", request.pop(), response,
      [&](OperatorState& operator_state, const Measurements& measurements) -> absl::Status {
        ASSIGN_OR_RETURN(const PopId pop, measurements.pops().Require(request.pop()));
        operator_state.drained.insert(measurements.pops()[pop].name);
        return absl::OkStatus();
      }));
  if (parts.publisher.plan()->Decide({AnyAddress()}).tiers.spread.size() < 2) {
    response.set_warning(
        "fewer than two facilities have a tier 1 PoP left, so some origins have no fallback, or no "
        "upper tier");
  }
  return absl::OkStatus();
}

absl::Status Undrain(const OperatorParts& parts, const Caller& caller,
                     const v1::UndrainRequest& request, v1::UndrainResponse& response) {
  const auto is_named = [&](const std::string& pop) {
    return FoldCase(pop) == FoldCase(request.pop());
  };
  const auto undrain = [&](OperatorState& operator_state, const Measurements& measurements) {
    // A PoP that fails its next checks too will be marked again.
    operator_state.health.Forget(FoldCase(request.pop()));
    // A PoP that was drained and then left the inventory can still be undrained.
    if (std::erase_if(operator_state.drained, is_named) > 0) return absl::OkStatus();
    return measurements.pops().Require(request.pop()).status();
  };
  return EditOperatorState(parts, caller, "undrain", request.pop(), response, undrain);
}

absl::Status Freeze(const OperatorParts& parts, const Caller& caller,
                    const v1::FreezeRequest& /*request*/, v1::FreezeResponse& response) {
  return EditOperatorState(parts, caller, "freeze", "", response,
                           [](OperatorState& operator_state, const Measurements&) {
                             operator_state.frozen = true;
                             return absl::OkStatus();
                           });
}

absl::Status Unfreeze(const OperatorParts& parts, const Caller& caller,
                      const v1::UnfreezeRequest& /*request*/, v1::UnfreezeResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  RETURN_IF_ERROR(parts.planner.Unfreeze(caller.actor));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

absl::Status Rollback(const OperatorParts& parts, const Caller& caller,
                      const v1::RollbackRequest& request, v1::RollbackResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  RETURN_IF_ERROR(parts.planner.Rollback(request.version(), caller.actor));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

}  // namespace uptier::api
