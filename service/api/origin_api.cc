#include "service/api/origin_api.h"

#include "base/net/resolver.h"
#include "base/os/clock.h"
#include "base/web_names.h"
#include "engine/plan/origin_access.h"
#include "proto/convert/origins.h"
#include "service/api/audit.h"
#include "service/api/failover_api.h"
#include "service/api/paging.h"
#include "service/config/setup.h"
#include "service/failover/health_controller.h"
#include "service/failover/webhook.h"
#include "service/origins/origin_editor.h"
#include "service/planning/publisher.h"
#include "store/files/origin_addresses.h"
#include "store/origins.h"
#include "store/store.h"

namespace uptier::api {
namespace {

OriginEdit EditBy(const OriginParts& parts, const Caller& caller, const Zone& zone,
                  string_view what) {
  return {caller.turn(), absl::StrCat(what, zone.empty() ? "" : " in zone ", zone.name()),
          caller.actor, parts.clock.Now()};
}

absl::Status Edit(const OriginParts& parts, const Caller& caller, const Zone& zone,
                  string_view what, absl::FunctionRef<absl::Status(OriginEditor&)> edit) {
  return EditOrigins(parts.publisher, EditBy(parts, caller, zone, what), edit);
}

// Returns the named origin, if the caller may see it. With `zone` empty, a zone looks among its own
// origins, and the operator among all.
absl::StatusOr<const NamedOrigin*> Find(const Caller& caller, const Plan& plan, string_view zone,
                                        string_view hostname) {
  OriginId id;
  ASSIGN_OR_RETURN(id.zone, caller.ZoneOrOwn(zone));
  ASSIGN_OR_RETURN(id.hostname, ParseSiteName(hostname));
  if (const NamedOrigin* origin = plan.overrides().origins.Find(id)) return origin;
  return NoSuchOrigin(id);
}

absl::StatusOr<Registration> Read(const OriginParts& parts, const Caller& caller,
                                  const v1::SetOriginRequest& request) {
  RETURN_IF_ERROR(caller.RequireZone(request.zone()).status());
  RETURN_IF_ERROR(CheckOwnsZones(parts.setup.Get()->config));
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(Registration registration, FromProto(request));
  ASSIGN_OR_RETURN(registration, Normalize(std::move(registration), plan->catalogue()));
  RETURN_IF_ERROR(CheckBuckets(registration));
  if (parts.setup.Get()->config.contour.name.empty())
    RETURN_IF_ERROR(CheckContours(registration, plan->pops()));
  return registration;
}

// Sets `result` to the origin as it is now, with its webhook's secret. Returns the plan's version.
absl::StatusOr<uint64_t> DescribeOrigin(const OriginParts& parts, const Caller& caller,
                                        const auto& request, v1::RegisteredOrigin& result) {
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin,
                   Find(caller, *plan, request.zone(), request.hostname()));
  result = RegisteredToProto(*origin, *plan);
  if (origin->registration.has_webhook_url()) {
    ASSIGN_OR_RETURN(*result.mutable_webhook_secret(), parts.store.Read([&](Database& db) {
      return WebhookSecret(db, origin->registration);
    }));
  }
  return plan->version();
}

absl::Status CheckRoomFor(const OriginParts& parts, const Caller& caller, const Zone& zone,
                          Database& db) {
  const std::shared_ptr<const Setup> setup = parts.setup.Get();
  if (!setup->config.zones_may_add_origins && caller.role != Role::kOperator) {
    return absl::PermissionDeniedError("only the operator may add a hostname");
  }
  ASSIGN_OR_RETURN(const int64_t count, CountOrigins(db, zone));
  return CheckQuota(zone, count + 1, setup->config);
}

absl::Status CheckAndRegister(const OriginParts& parts, const Caller& caller,
                              const Registration& registration, const DnsAnswers& answers,
                              OriginEditor& editor) {
  ASSIGN_OR_RETURN(const std::optional<NamedOrigin> known,
                   FindOrigin(editor.db(), registration.hostname));
  if (known && known->registration.zone != registration.zone) {
    return absl::AlreadyExistsError(absl::StrCat(registration.hostname, " belongs to ",
                                                 caller.role == Role::kOperator
                                                     ? "zone " + known->registration.zone.name()
                                                     : "another zone"));
  }
  if (const NamedOrigin* other = editor.origins().FindOverlap(
          {.zone = registration.zone, .hostname = registration.hostname}))
    return OverlapError(registration.hostname, *other, caller.role == Role::kOperator);
  if (!known) RETURN_IF_ERROR(CheckRoomFor(parts, caller, registration.zone, editor.db()));
  RETURN_IF_ERROR(CheckAddresses(registration, answers, editor.guard()));
  return editor.Register(registration, answers);
}

}  // namespace

absl::Status SetOrigin(const OriginParts& parts, const Caller& caller,
                       const v1::SetOriginRequest& request, v1::SetOriginResponse& response) {
  ASSIGN_OR_RETURN(const Registration registration, Read(parts, caller, request));
  const DnsAnswers answers = parts.setup.Get()->resolve(registration.DnsNames());
  RETURN_IF_ERROR(Edit(parts, caller, registration.zone, "origin set", [&](OriginEditor& editor) {
    return CheckAndRegister(parts, caller, registration, answers, editor);
  }));

  ASSIGN_OR_RETURN(const uint64_t version,
                   DescribeOrigin(parts, caller, request, *response.mutable_result()));
  response.set_plan_version(version);
  return absl::OkStatus();
}

absl::Status GetOrigin(const OriginParts& parts, const Caller& caller,
                       const v1::GetOriginRequest& request, v1::GetOriginResponse& response) {
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin,
                   Find(caller, *plan, request.zone(), request.hostname()));
  for (const IpAddress address : OriginAccess(*plan, *origin).Addresses())
    response.add_allowlist(address.ToString());
  return DescribeOrigin(parts, caller, request, *response.mutable_result()).status();
}

absl::Status SwitchOrigin(const OriginParts& parts, const Caller& caller,
                          const v1::SwitchOriginRequest& request,
                          v1::SwitchOriginResponse& response) {
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin,
                   Find(caller, *plan, request.zone(), request.hostname()));
  RETURN_IF_ERROR(CheckOwnsZones(parts.setup.Get()->config));
  const bool to_standby = request.to() == "standby";
  if (!to_standby && request.to() != "main")
    return BadInput("`to` must be \"standby\" or \"main\"");
  OriginEdit about = EditBy(parts, caller, origin->registration.zone,
                            to_standby ? "origin failover" : "origin failback");
  // A zone's own switch waits its turn, or switching back and forth would keep the others out.
  if (caller.role == Role::kOperator) about.turn = kUrgentTurn;
  RETURN_IF_ERROR(EditOrigins(parts.publisher, about, [&](OriginEditor& editor) {
    return editor.Switch(origin->id(), to_standby, /*by_witnesses=*/false);
  }));
  const std::string& hostname = origin->registration.hostname;
  if (parts.health_controller.LooksDown(to_standby ? StandbySubject(hostname)
                                                   : MainSubject(hostname))) {
    response.set_warning(
        absl::StrCat("the witnesses cannot reach its ", request.to(), " server",
                     to_standby ? "" : ", and in enforced mode will switch it again"));
  }
  ASSIGN_OR_RETURN(const uint64_t version,
                   DescribeOrigin(parts, caller, request, *response.mutable_result()));
  response.set_plan_version(version);
  return absl::OkStatus();
}

absl::Status AdmitOrigin(const OriginParts& parts, const Caller& caller,
                         const v1::AdmitOriginRequest& request, v1::AdmitOriginResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin, Find(caller, *plan, "", request.hostname()));
  RETURN_IF_ERROR(
      Audit(parts.store, parts.clock.Now(), caller, "admit", origin->registration.hostname));
  RETURN_IF_ERROR(
      Edit(parts, caller, origin->registration.zone, "origin admitted", [&](OriginEditor& editor) {
        for (const std::string& endpoint : origin->unproven)
          RETURN_IF_ERROR(editor.Admit(origin->id(), endpoint));
        return absl::OkStatus();
      }));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

absl::Status DeleteOrigin(const OriginParts& parts, const Caller& caller,
                          const v1::DeleteOriginRequest& request,
                          v1::DeleteOriginResponse& response) {
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin,
                   Find(caller, *plan, request.zone(), request.hostname()));
  RETURN_IF_ERROR(CheckOwnsZones(parts.setup.Get()->config));
  RETURN_IF_ERROR(Edit(parts, caller, origin->registration.zone, "origin deleted",
                       [&](OriginEditor& editor) { return editor.Unregister(origin->id()); }));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

absl::Status ListRegistrations(const OriginParts& parts, const Caller& caller,
                               const v1::ListRegistrationsRequest& request,
                               v1::ListRegistrationsResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, caller.ZoneOrOwn(request.zone()));
  const std::shared_ptr<const Plan> plan = parts.publisher.plan();
  const Registry& registry = plan->overrides().origins;
  const std::vector<OriginId> ids = registry.IdsIn(zone);
  for (const OriginId& id : PageOf(ids, request))
    *response.add_results() = RegisteredToProto(*registry.Find(id), *plan);
  response.set_total_count(ids.size());
  return absl::OkStatus();
}

absl::Status BatchSetOrigins(const OriginParts& parts, const Caller& caller,
                             const v1::BatchSetOriginsRequest& request,
                             v1::BatchSetOriginsResponse& response) {
  ASSIGN_OR_RETURN(const Zone own, caller.ZoneOrOwn(""));
  if (request.origins_size() > kMaxOriginsPerBatch)
    return BadInput("a batch holds at most ", kMaxOriginsPerBatch, " origins");
  const auto fail = [&](const std::string& hostname, const absl::Status& status) {
    v1::BatchSetOriginsResponse::Failure& failure = *response.add_failed();
    failure.set_hostname(hostname);
    failure.set_error(std::string(status.message()));
  };
  std::vector<Registration> registrations;
  for (const v1::SetOriginRequest& one : request.origins()) {
    absl::StatusOr<Registration> registration = Read(parts, caller, one);
    registration.ok() ? registrations.push_back(*std::move(registration))
                      : fail(one.hostname(), registration.status());
  }
  const DnsAnswers answers = parts.setup.Get()->resolve(DnsNamesOf(registrations));
  const auto set_one = [&](OriginEditor& editor, size_t index) {
    absl::Status status = CheckAndRegister(parts, caller, registrations[index], answers, editor);
    if (IsStoreFault(status)) return status;
    status.ok() ? response.set_succeeded(response.succeeded() + 1)
                : fail(registrations[index].hostname, status);
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(EditEachOrigin(parts.publisher, EditBy(parts, caller, own, "origins set"),
                                 registrations.size(), set_one));
  response.set_plan_version(parts.publisher.plan()->version());
  return absl::OkStatus();
}

}  // namespace uptier::api
