#include "service/api/origin_api.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "base/net/resolver.h"
#include "base/web_names.h"
#include "proto/convert/origins.h"
#include "service/agents/node_status_table.h"
#include "service/api/failover_api.h"
#include "service/api/paging.h"
#include "service/failover/webhook.h"
#include "service/origins/origin_editor.h"
#include "store/files/origin_addresses.h"
#include "store/origins.h"

namespace uptier::api {
namespace {

absl::Status Edit(const Call& call, const Zone& zone, string_view what,
                  absl::FunctionRef<absl::Status(OriginEditor&)> edit) {
  return EditOrigins(call.service.publisher(), zone,
                     absl::StrCat(what, zone.empty() ? "" : " in zone ", zone.name()), call.actor,
                     call.service.clock().Now(), edit);
}

// With no zone, a zone means itself, and the operator means whichever has the hostname.
absl::StatusOr<const NamedOrigin*> Find(const Call& call, const Plan& plan, string_view zone,
                                        string_view hostname) {
  OriginId id;
  ASSIGN_OR_RETURN(id.zone, call.ZoneOrOwn(zone));
  ASSIGN_OR_RETURN(id.hostname, ParseHostname(hostname));
  if (const NamedOrigin* origin = plan.overrides().origins.Find(id)) return origin;
  return NoSuchOrigin(id);
}

absl::StatusOr<Registration> Read(const Call& call, const v1::SetOriginRequest& request) {
  RETURN_IF_ERROR(call.RequireZone(request.zone()).status());
  RETURN_IF_ERROR(call.RequireOwnZones());
  const std::shared_ptr<const Plan> plan = call.service.plan();
  ASSIGN_OR_RETURN(Registration registration, FromProto(request));
  ASSIGN_OR_RETURN(registration, Normalize(std::move(registration), plan->catalogue()));
  if (call.service.setup()->config.contour.name.empty())
    RETURN_IF_ERROR(CheckContours(registration, plan->pops()));
  return registration;
}

// As it is now, with its webhook's secret. Also gives the version.
absl::StatusOr<uint64_t> Show(const Call& call, const auto& request, v1::RegisteredOrigin& result) {
  const std::shared_ptr<const Plan> plan = call.service.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin,
                   Find(call, *plan, request.zone(), request.hostname()));
  result = RegisteredToProto(*origin, *plan);
  if (origin->registration.has_webhook_url()) {
    ASSIGN_OR_RETURN(*result.mutable_webhook_secret(), call.service.store().Read([&](Database& db) {
      return WebhookSecret(db, origin->registration);
    }));
  }
  return plan->version();
}

absl::Status CheckRoomFor(const Call& call, const Zone& zone, Database& db) {
  const std::shared_ptr<const Setup> setup = call.service.setup();
  if (!setup->config.zones_may_add_origins && call.role != Role::kOperator) {
    return absl::PermissionDeniedError("only the operator may add a hostname");
  }
  ASSIGN_OR_RETURN(const int64_t count, CountOrigins(db, zone));
  return CheckQuota(zone, count + 1, setup->config);
}

absl::Status Admit(const Call& call, const Registration& registration, const DnsAnswers& answers,
                   OriginEditor& editor) {
  ASSIGN_OR_RETURN(const std::optional<NamedOrigin> known,
                   FindOrigin(editor.db(), registration.hostname));
  if (known && known->registration.zone != registration.zone) {
    return absl::AlreadyExistsError(absl::StrCat(
        registration.hostname, " belongs to ",
        call.role == Role::kOperator ? "zone " + known->registration.zone.name() : "another zone"));
  }
  if (!known) RETURN_IF_ERROR(CheckRoomFor(call, registration.zone, editor.db()));
  RETURN_IF_ERROR(CheckAddresses(registration, answers, editor.guard()));
  return editor.Register(registration, answers);
}

}  // namespace

absl::Status SetOrigin(const Call& call, const v1::SetOriginRequest& request,
                       v1::SetOriginResponse& response) {
  ASSIGN_OR_RETURN(const Registration registration, Read(call, request));
  const DnsAnswers answers = call.service.setup()->resolve(registration.DnsNames());
  RETURN_IF_ERROR(Edit(call, registration.zone, "origin set", [&](OriginEditor& editor) {
    return Admit(call, registration, answers, editor);
  }));

  ASSIGN_OR_RETURN(const uint64_t version, Show(call, request, *response.mutable_result()));
  response.set_plan_version(version);
  return absl::OkStatus();
}

absl::Status GetOrigin(const Call& call, const v1::GetOriginRequest& request,
                       v1::GetOriginResponse& response) {
  return Show(call, request, *response.mutable_result()).status();
}

absl::Status SwitchOrigin(const Call& call, const v1::SwitchOriginRequest& request,
                          v1::SwitchOriginResponse& response) {
  const std::shared_ptr<const Plan> plan = call.service.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin,
                   Find(call, *plan, request.zone(), request.hostname()));
  RETURN_IF_ERROR(call.RequireOwnZones());
  const bool to_standby = request.to() == "standby";
  if (!to_standby && request.to() != "main")
    return BadInput("`to` must be \"standby\" or \"main\"");
  RETURN_IF_ERROR(Edit(call, origin->registration.zone,
                       to_standby ? "origin failover" : "origin failback",
                       [&](OriginEditor& editor) {
                         return editor.Switch(origin->id(), to_standby, /*by_witnesses=*/false);
                       }));
  const std::string& hostname = origin->registration.hostname;
  if (call.service.health_controller().LooksDown(to_standby ? StandbySubject(hostname)
                                                            : MainSubject(hostname))) {
    response.set_warning(
        absl::StrCat("the witnesses cannot reach its ", request.to(), " server",
                     to_standby ? "" : ", and in enforced mode will switch it again"));
  }
  ASSIGN_OR_RETURN(const uint64_t version, Show(call, request, *response.mutable_result()));
  response.set_plan_version(version);
  return absl::OkStatus();
}

absl::Status AdmitOrigin(const Call& call, const v1::AdmitOriginRequest& request,
                         v1::AdmitOriginResponse& response) {
  RETURN_IF_ERROR(call.RequireOperator());
  const std::shared_ptr<const Plan> plan = call.service.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin, Find(call, *plan, "", request.hostname()));
  RETURN_IF_ERROR(call.Audit("admit", origin->registration.hostname));
  RETURN_IF_ERROR(
      Edit(call, origin->registration.zone, "origin admitted", [&](OriginEditor& editor) {
        for (const std::string& endpoint : origin->unproven)
          RETURN_IF_ERROR(editor.Admit(origin->id(), endpoint));
        return absl::OkStatus();
      }));
  response.set_plan_version(call.service.plan()->version());
  return absl::OkStatus();
}

absl::Status DeleteOrigin(const Call& call, const v1::DeleteOriginRequest& request,
                          v1::DeleteOriginResponse& response) {
  const std::shared_ptr<const Plan> plan = call.service.plan();
  ASSIGN_OR_RETURN(const NamedOrigin* origin,
                   Find(call, *plan, request.zone(), request.hostname()));
  RETURN_IF_ERROR(call.RequireOwnZones());
  RETURN_IF_ERROR(Edit(call, origin->registration.zone, "origin deleted",
                       [&](OriginEditor& editor) { return editor.Unregister(origin->id()); }));
  response.set_plan_version(call.service.plan()->version());
  return absl::OkStatus();
}

absl::Status ListRegistrations(const Call& call, const v1::ListRegistrationsRequest& request,
                               v1::ListRegistrationsResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, call.ZoneOrOwn(request.zone()));
  const std::shared_ptr<const Plan> plan = call.service.plan();
  const Registry& registry = plan->overrides().origins;
  const std::vector<OriginId> ids = registry.IdsIn(zone);
  for (const OriginId& id : PageOf(ids, request))
    *response.add_results() = RegisteredToProto(*registry.Find(id), *plan);
  response.set_total_count(ids.size());
  return absl::OkStatus();
}

absl::Status BatchSetOrigins(const Call& call, const v1::BatchSetOriginsRequest& request,
                             v1::BatchSetOriginsResponse& response) {
  ASSIGN_OR_RETURN(const Zone own, call.ZoneOrOwn(""));
  if (request.origins_size() > kMaxOriginsPerBatch)
    return BadInput("a batch holds at most ", kMaxOriginsPerBatch, " origins");
  const auto fail = [&](const std::string& hostname, const absl::Status& status) {
    v1::BatchSetOriginsResponse::Failure& failure = *response.add_failed();
    failure.set_hostname(hostname);
    failure.set_error(std::string(status.message()));
  };
  std::vector<Registration> registrations;
  for (const v1::SetOriginRequest& one : request.origins()) {
    absl::StatusOr<Registration> registration = Read(call, one);
    registration.ok() ? registrations.push_back(*std::move(registration))
                      : fail(one.hostname(), registration.status());
  }
  const DnsAnswers answers = call.service.setup()->resolve(DnsNamesOf(registrations));
  RETURN_IF_ERROR(Edit(call, own, "origins set", [&](OriginEditor& editor) {
    for (const Registration& registration : registrations) {
      absl::Status status = Admit(call, registration, answers, editor);
      if (IsStoreFault(status)) return status;
      status.ok() ? response.set_succeeded(response.succeeded() + 1)
                  : fail(registration.hostname, status);
    }
    return absl::OkStatus();
  }));
  response.set_plan_version(call.service.plan()->version());
  return absl::OkStatus();
}

absl::Status Purge(const Call& call, const v1::PurgeRequest& request, v1::PurgeResponse& response) {
  ASSIGN_OR_RETURN(const Zone zone, call.RequireZone(request.zone()));
  const int count = request.urls_size() + request.hostnames_size();
  if (request.everything() == (count > 0) || count > kMaxPurgesPerCall) {
    return BadInput("a purge needs either `everything`, or from 1 to ", kMaxPurgesPerCall,
                    " URLs and hostnames");
  }
  ASSIGN_OR_RETURN(std::vector<Url> urls, ParseEach(request.urls(), Url::Parse));
  if (std::ranges::any_of(urls, [](const Url& url) { return absl::EndsWith(url.path, "*"); })) {
    return BadInput("a purge names a whole path, with no patterns: purge its hostname instead");
  }
  for (const std::string& hostname : request.hostnames()) {
    ASSIGN_OR_RETURN(urls.emplace_back().hostname, ParseHostname(hostname));
  }
  if (request.everything()) {
    for (const OriginId& id : call.service.plan()->overrides().origins.IdsIn(zone))
      urls.push_back({id.hostname});
    if (urls.empty())
      return absl::NotFoundError(absl::StrCat("zone ", zone.name(), " has no named origin"));
  }
  RETURN_IF_ERROR(Edit(call, zone, "purge", [&](OriginEditor& editor) {
    for (const Url& url : urls)
      RETURN_IF_ERROR(editor.Purge({.zone = zone, .hostname = url.hostname}, url.path));
    return absl::OkStatus();
  }));
  response.set_plan_version(call.service.plan()->version());
  return absl::OkStatus();
}

absl::Status GetProgress(const Call& call, const v1::GetProgressRequest& request,
                         v1::GetProgressResponse& response) {
  RETURN_IF_ERROR(call.ZoneOrOwn(request.zone()).status());
  const std::shared_ptr<const Plan> plan = call.service.plan();
  if (request.plan_version() == 0) return BadInput("plan_version is required");
  for (const auto& [name, node] : plan->deployment().nodes) {
    const std::optional<NodeReport> report = call.service.node_statuses().Find(name);
    if (report && report->applied_version >= request.plan_version() && !report->ignores_purges) {
      response.set_applied(response.applied() + 1);
    } else if (call.role == Role::kOperator) {
      response.add_waiting_for(name);
    }
  }
  response.set_nodes(plan->deployment().nodes.size());
  return absl::OkStatus();
}

}  // namespace uptier::api
