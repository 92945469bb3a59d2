#include "engine/health/check_target.h"

#include "base/text.h"
#include "base/web_names.h"
#include "engine/health/check_results.h"
#include "engine/plan/origin_access.h"

namespace uptier {

CheckTarget CheckTarget::OfPop(const std::string& pop, const Nodes& nodes) {
  CheckTarget target = {PopSubject(FoldCase(pop)), Method::kPeer};
  for (const auto& [name, node] : nodes) {
    if (node.pop == pop && !node.drained)
      target.servers.push_back({node.address, static_cast<uint16_t>(node.port)});
  }
  return target;
}

CheckTarget CheckTarget::OfOrigin(std::string subject, const NamedOrigin& origin,
                                  const ServerGroup& group, const Plan& plan) {
  const Registration& registration = origin.registration;
  CheckTarget target = {.subject = std::move(subject),
                        .method = Method::kRequest,
                        .servers = origin.ServersIn(group),
                        .host_header = RequestableName(registration.host_header),
                        .sni = RequestableName(registration.sni),
                        .path = registration.path_prefix +
                                (registration.probe_path.empty() ? "/" : registration.probe_path),
                        .part = Part::kOrigins};
  if (const OriginAccess access(plan, origin); access.restricted()) {
    target.only_witnesses.emplace();
    for (PopId pop = 0; pop < plan.pops().size(); ++pop) {
      if (access.Allows(pop)) target.only_witnesses->insert(FoldCase(plan.pops()[pop].name));
    }
  }
  return target;
}

absl::StatusOr<CheckTarget> CheckTarget::About(const std::string& text, const Plan& plan) {
  if (const PopId pop = plan.pops().Find(text); pop != kNoPop)
    return CheckTarget::OfPop(plan.pops()[pop].name, plan.deployment().nodes);
  ASSIGN_OR_RETURN(const Member member, Member::Parse(text));
  if (const std::optional<IpAddress> address = IpAddress::TryParse(member.name)) {
    RETURN_IF_ERROR(plan.deployment().Guard().Check(*address));
    return CheckTarget{
        .method = CheckTarget::Method::kConnect,
        .servers = {{*address, static_cast<uint16_t>(member.port == 0 ? 443 : member.port)}}};
  }
  if (const NamedOrigin* origin =
          plan.overrides().origins.FindCovering({.hostname = FoldCase(text)})) {
    CheckTarget target =
        CheckTarget::OfOrigin("", *origin, origin->GroupFor(plan.contour_name()), plan);
    if (target.servers.empty()) target.servers = origin->Servers();
    return target;
  }
  return absl::NotFoundError(Quote(text) + " is not a PoP, a registered hostname or an address");
}

}  // namespace uptier
