#include "service/config/failover_config.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "base/net/url.h"
#include "base/text.h"
#include "base/web_names.h"

namespace uptier {
namespace {

constexpr absl::Duration kLeastCheckInterval = absl::Milliseconds(100);

}  // namespace

absl::Status CheckWitness(Witness& witness, std::span<const Witness> earlier) {
  if (witness.name.empty() || HasControlCharacter(witness.name))
    return BadInput("a witness needs a name, on one line");
  const auto same = [&](const Witness& other) {
    return FoldCase(other.name) == FoldCase(witness.name);
  };
  if (std::ranges::any_of(earlier, same))
    return BadInput("witness ", Quote(witness.name), " is repeated");
  witness.facility = FoldCase(witness.facility.empty() ? witness.name : witness.facility);
  witness.contour = FoldCase(witness.contour);
  return absl::OkStatus();
}

absl::Status CheckDnsRecord(DnsRecord& record, std::span<const DnsRecord> earlier) {
  DnsName& name = record.name;
  ASSIGN_OR_RETURN(record.hostname, Annotate(ParseSiteName(record.hostname), "hostname"));
  ASSIGN_OR_RETURN(name.name, Annotate(ParseHostname(name.name), "name"));
  ASSIGN_OR_RETURN(name.zone, Annotate(ParseHostname(name.zone), "zone"));
  if (name.name != name.zone && !absl::EndsWith(name.name, "." + name.zone))
    return BadInput(name.name, " is not in the zone ", name.zone);
  if (!IpAddress::TryParse(name.server.host))
    return BadInput("server must be an address and a port, such as \"192.0.2.53:53\"");
  if (record.key_file.empty()) return BadInput("key_file is required");
  const auto same = [&](const DnsRecord& other) {
    return other.name.name == name.name && other.name.server == name.server;
  };
  return std::ranges::any_of(earlier, same) ? BadInput(name.name, " is repeated")
                                            : absl::OkStatus();
}

absl::Status CheckMode(string_view setting, const std::string& mode) {
  if (mode == kEnforced || mode == kShadow) return absl::OkStatus();
  return BadInput(setting, " is ", Quote(mode), ", and must be \"enforced\" or \"shadow\"");
}

absl::Status Validate(const FailoverConfig& failover) {
  RETURN_IF_ERROR(CheckMode("failover.pops", failover.pops));
  RETURN_IF_ERROR(CheckMode("failover.origins", failover.origins));
  if (failover.policy.interval >= kLeastCheckInterval) return absl::OkStatus();
  return BadInput("failover.interval must be at least ", absl::FormatDuration(kLeastCheckInterval));
}

absl::Status Validate(const ContourConfig& contour) {
  if (contour.follow.empty()) return absl::OkStatus();
  if (contour.name.empty() || contour.token_file.empty())
    return BadInput("contour.follow needs contour.name and contour.token_file");
  const std::string& url = contour.follow;
  if (absl::StartsWith(url, "https://")) return absl::OkStatus();
  const absl::StatusOr<Endpoint> server = ServerOfUrl(url);
  if (server.ok() && server->is_loopback()) return absl::OkStatus();
  return BadInput(
      "contour.follow must be an https URL, or an http one on 127.0.0.1, since it carries a token");
}

}  // namespace uptier
