#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/os/clock.h"
#include "service/api/hint_api.h"
#include "service/api/hint_messages.h"
#include "service/config/setup.h"
#include "service/planning/publisher.h"

namespace uptier::api {
namespace {

// Edits one zone's hints within one transaction, and collects the origins whose hints change.
class HintEditor {
 public:
  HintEditor(const Caller& caller, const Clock& clock, Zone zone, Database& db, const Plan& plan)
      : caller_(caller), clock_(clock), zone_(std::move(zone)), db_(db), plan_(plan) {}

  absl::StatusOr<v1::Hint> Set(string_view ip, string_view vendor, string_view region) {
    ASSIGN_OR_RETURN(const OriginId origin, plan_.Identify(ip, zone_.name()));
    ASSIGN_OR_RETURN(const RegionId id, plan_.catalogue().Require(vendor, region));
    const StoredHint hint = {origin, plan_.catalogue()[id].name, clock_.Now()};
    ASSIGN_OR_RETURN(const std::optional<StoredHint> old, FindHint(db_, hint.origin));
    if (old && old->region == hint.region) return HintToProto(*old);
    ASSIGN_OR_RETURN(const int64_t count, CountHints(db_, zone_));
    if (!old && count >= kMaxHintsPerZone) {
      return absl::OutOfRangeError(absl::StrCat("zone ", zone_.name(), " has the limit of ",
                                                Count(kMaxHintsPerZone, "hint"),
                                                ": delete one first"));
    }
    RETURN_IF_ERROR(ChangeHint(db_, hint, old ? old->region : "", caller_.actor));
    edited_.push_back(hint.origin);
    return HintToProto(hint);
  }

  absl::StatusOr<v1::Hint> Delete(string_view ip) {
    ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(ip, zone_.name()));
    ASSIGN_OR_RETURN(const std::optional<StoredHint> old, FindHint(db_, origin));
    if (!old) return NoSuchHint(origin);
    RETURN_IF_ERROR(ChangeHint(db_, {origin, "", clock_.Now()}, old->region, caller_.actor));
    edited_.push_back(origin);
    return HintToProto(*old);
  }

  std::vector<OriginId> edited() && { return std::move(edited_); }

 private:
  const Caller& caller_;
  const Clock& clock_;
  const Zone zone_;
  Database& db_;
  const Plan& plan_;
  std::vector<OriginId> edited_;
};

absl::Status EditHints(const HintParts& parts, const Caller& caller, string_view zone_name,
                       string_view verb, absl::FunctionRef<absl::Status(HintEditor&)> edit) {
  ASSIGN_OR_RETURN(const Zone zone, caller.RequireZone(zone_name));
  RETURN_IF_ERROR(CheckOwnsZones(parts.setup.Get()->config));
  const std::string cause = absl::StrCat("hint ", verb, " in zone ", zone.name());
  return parts.publisher.Edit(
      caller.turn(), cause,
      [&](Database& db, const Plan& plan) -> absl::StatusOr<std::vector<OriginId>> {
        HintEditor editor(caller, parts.clock, zone, db, plan);
        RETURN_IF_ERROR(edit(editor));
        return std::move(editor).edited();
      });
}

absl::Status CheckBatchSize(int size) {
  if (size <= kMaxHintsPerBatch) return absl::OkStatus();
  return BadInput("a batch holds at most ", kMaxHintsPerBatch, " items, and this one has ", size);
}

// Adds one item's outcome to a batch's response. A bad item fails alone, but a failure of the store
// is returned, and fails the whole batch.
absl::Status AddOutcome(const v1::Hint& asked, const absl::StatusOr<v1::Hint>& outcome,
                        auto& response) {
  if (IsStoreFault(outcome.status())) return outcome.status();
  if (outcome.ok()) {
    *response.add_succeeded() = *outcome;
  } else {
    v1::FailedHint& failed = *response.add_failed();
    *failed.mutable_hint() = asked;
    failed.set_error(std::string(outcome.status().message()));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status SetHint(const HintParts& parts, const Caller& caller,
                     const v1::SetHintRequest& request, v1::SetHintResponse& response) {
  RETURN_IF_ERROR(
      EditHints(parts, caller, request.zone(), "set", [&](HintEditor& editor) -> absl::Status {
        ASSIGN_OR_RETURN(*response.mutable_hint(),
                         editor.Set(request.origin_ip(), request.vendor(), request.region()));
        return absl::OkStatus();
      }));
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(request.origin_ip(), request.zone()));
  *response.mutable_origin() = ToProto(plan->DecideAt(kNoPop, origin), *plan, kNoPop);
  response.set_plan_version(plan->version());
  return absl::OkStatus();
}

absl::Status DeleteHint(const HintParts& parts, const Caller& caller,
                        const v1::DeleteHintRequest& request, v1::DeleteHintResponse& response) {
  return EditHints(parts, caller, request.zone(), "deleted",
                   [&](HintEditor& editor) -> absl::Status {
                     ASSIGN_OR_RETURN(*response.mutable_hint(), editor.Delete(request.origin_ip()));
                     return absl::OkStatus();
                   });
}

absl::Status BatchSetHints(const HintParts& parts, const Caller& caller,
                           const v1::BatchSetHintsRequest& request,
                           v1::BatchSetHintsResponse& response) {
  return EditHints(parts, caller, request.zone(), "set", [&](HintEditor& editor) {
    RETURN_IF_ERROR(CheckBatchSize(request.hints_size()));
    for (const v1::Hint& hint : request.hints()) {
      const bool elsewhere =
          !hint.zone().empty() && FoldCase(hint.zone()) != FoldCase(request.zone());
      RETURN_IF_ERROR(AddOutcome(hint,
                                 elsewhere
                                     ? BadInput("the item is for another zone than its batch")
                                     : editor.Set(hint.origin_ip(), hint.vendor(), hint.region()),
                                 response));
    }
    return absl::OkStatus();
  });
}

absl::Status BatchDeleteHints(const HintParts& parts, const Caller& caller,
                              const v1::BatchDeleteHintsRequest& request,
                              v1::BatchDeleteHintsResponse& response) {
  return EditHints(parts, caller, request.zone(), "deleted", [&](HintEditor& editor) {
    RETURN_IF_ERROR(CheckBatchSize(request.origin_ips_size()));
    for (const std::string& ip : request.origin_ips()) {
      v1::Hint asked;
      asked.set_origin_ip(ip);
      RETURN_IF_ERROR(AddOutcome(asked, editor.Delete(ip), response));
    }
    return absl::OkStatus();
  });
}

absl::Status SetSwitch(const HintParts& parts, const Caller& caller,
                       const v1::SetSwitchRequest& request, v1::SetSwitchResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, caller.RequireZone(request.zone()));
  RETURN_IF_ERROR(CheckOwnsZones(parts.setup.Get()->config));
  RETURN_IF_ERROR(CheckSettingName(request.name()));
  const std::string change = absl::StrCat(request.name(), request.enabled() ? " on" : " off");
  const auto edit = [&](Database& db, const Plan&) -> absl::StatusOr<std::vector<OriginId>> {
    ASSIGN_OR_RETURN(const StoredSetting old, GetZoneSetting(db, zone, request.name()));
    const StoredSetting value = {request.enabled(), parts.clock.Now()};
    RETURN_IF_ERROR(SetZoneSetting(db, zone, request.name(), value));
    *response.mutable_value() = SettingToProto(value);
    if (old.enabled == value.enabled) return std::vector<OriginId>();
    RETURN_IF_ERROR(AddAudit(db, {.time = value.modified,
                                  .actor = caller.actor,
                                  .action = "switch.set",
                                  .zone = zone.name(),
                                  .detail = change}));
    return std::vector<OriginId>{{AnyAddress(), zone}};
  };
  return parts.publisher.Edit(caller.turn(), absl::StrCat(change, " in zone ", zone.name()), edit);
}

}  // namespace uptier::api
