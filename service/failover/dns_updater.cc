#include "service/failover/dns_updater.h"

#include "absl/strings/str_join.h"
#include "base/os/log.h"
#include "base/runs.h"

namespace uptier {

absl::Status DnsUpdater::Update(const DnsRecord& record, const TsigKey& key,
                                const NamedOrigin& origin) {
  std::vector<IpAddress> addresses;
  for (const Server& server : origin.ServersFor("")) addresses.push_back(server.address);
  SortAndDeduplicate(addresses);
  const std::string text = absl::StrJoin(
      addresses, " ", [](std::string* out, IpAddress address) { *out += address.ToString(); });

  const std::string meta_key =
      absl::StrCat("dns ", record.name.name, " ", record.name.server.ToString());
  ASSIGN_OR_RETURN(const std::string written,
                   store_.Read([&](Database& db) { return GetMeta(db, meta_key); }));
  if (addresses.empty() || written == text || (origin.switch_count == 0 && written.empty()))
    return absl::OkStatus();
  RETURN_IF_ERROR(store_.Read([&](Database& db) { return store_.CheckFence(db); }));
  RETURN_IF_ERROR(ReplaceAddresses(record.name, key, addresses, DnsRecord::kTtl));
  Log(Level::kInfo, "dns.updated", {{"name", record.name.name}, {"addresses", text}});
  return store_.Write([&](Database& db) { return SetMeta(db, meta_key, text); });
}

bool DnsUpdater::Refresh(const Setup& setup, const Plan& plan) {
  std::vector<std::string> errors;
  for (size_t i = 0; i < setup.dns_keys.size(); ++i) {
    const DnsRecord& record = setup.config.failover.dns[i];
    const NamedOrigin* origin = plan.overrides().origins.Find({.hostname = record.hostname});
    if (origin == nullptr) continue;
    // If the origin itself is resolved through this name, a switch would overwrite the addresses
    // that it needs to switch back.
    const absl::Status status = origin->registration.DnsNames().contains(record.name.name)
                                    ? BadInput("the origin itself is registered under that name")
                                    : Update(record, setup.dns_keys[i], *origin);
    if (!status.ok())
      errors.push_back(
          absl::StrCat("the DNS record ", record.name.name, " is not updated: ", status.message()));
  }
  if (errors != Alerts()) {
    for (const std::string& error : errors) Log(Level::kError, "dns.failed", {{"error", error}});
  }
  errors_.Set(std::make_shared<const std::vector<std::string>>(errors));
  return errors.empty();
}

}  // namespace uptier
