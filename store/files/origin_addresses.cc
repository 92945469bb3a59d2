#include "store/files/origin_addresses.h"

#include <algorithm>

#include "base/net/url.h"

namespace uptier {

absl::Status CheckAddresses(const Registration& registration, const DnsAnswers& answers,
                            const AddressGuard& guard) {
  if (registration.has_webhook_url()) {
    ASSIGN_OR_RETURN(const Endpoint server, Annotate(ServerOfUrl(registration.webhook), "webhook"));
    if (const std::optional<IpAddress> address = IpAddress::TryParse(server.host))
      RETURN_IF_ERROR(Annotate(guard.Check(*address), "webhook"));
  }
  for (const Member& member : registration.members) {
    if (const std::optional<IpAddress> address = IpAddress::TryParse(member.name)) {
      RETURN_IF_ERROR(guard.Check(*address));
    }
    const auto found = answers.find(member.name);
    if (found == answers.end()) continue;
    if (found->second.addresses.empty())
      return BadInput(member.name, " does not resolve: ", found->second.error);
    for (const IpAddress address : found->second.addresses)
      RETURN_IF_ERROR(Annotate(guard.Check(address), member.name));
  }
  return absl::OkStatus();
}

void AdoptAnswers(const DnsAnswers& answers, const AddressGuard& guard, NamedOrigin& origin) {
  const std::set<std::string> names = origin.registration.DnsNames();
  std::erase_if(origin.resolved, [&](const auto& entry) { return !names.contains(entry.first); });
  for (const std::string& name : names) {
    const auto found = answers.find(name);
    if (found == answers.end()) continue;
    const DnsAnswer& answer = found->second;
    std::vector<IpAddress> usable = answer.addresses;
    // A family whose query failed keeps the addresses that it had.
    if (const auto known = origin.resolved.find(name);
        known != origin.resolved.end() && !usable.empty()) {
      std::ranges::copy_if(known->second, std::back_inserter(usable), [&](IpAddress address) {
        return address.is_v4() ? answer.ipv4_failed : answer.ipv6_failed;
      });
      std::ranges::sort(usable);
    }
    std::erase_if(usable, [&](IpAddress address) { return !guard.Allows(address); });
    usable.resize(std::min(usable.size(), NamedOrigin::kMaxAddressesPerName));
    if (!usable.empty()) origin.resolved[name] = std::move(usable);
  }
  origin.resolve_error = std::string(CheckAddresses(origin.registration, answers, guard).message());
}

std::set<std::string> DnsNamesOf(std::span<const Registration> registrations) {
  std::set<std::string> names;
  for (const Registration& registration : registrations) names.merge(registration.DnsNames());
  return names;
}

}  // namespace uptier
