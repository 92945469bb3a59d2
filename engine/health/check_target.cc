#include "engine/health/check_target.h"

#include "base/text.h"
#include "engine/health/check_results.h"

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
                                  const ServerGroup& group) {
  const Registration& registration = origin.registration;
  return {std::move(subject),      Method::kRequest,
          origin.ServersIn(group), registration.host_header,
          registration.sni,        registration.probe_path.empty() ? "/" : registration.probe_path,
          Part::kOrigins};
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
  if (const NamedOrigin* origin = plan.overrides().origins.Find({.hostname = FoldCase(text)})) {
    CheckTarget target = CheckTarget::OfOrigin("", *origin, origin->GroupFor(plan.contour_name()));
    if (target.servers.empty()) target.servers = origin->Servers();
    return target;
  }
  return absl::NotFoundError(Quote(text) + " is not a PoP, a registered hostname or an address");
}

}  // namespace uptier
