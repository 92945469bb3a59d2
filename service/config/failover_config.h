// The settings for failover and for contours. examples/uptier.toml explains each.

#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/net/dns_update.h"
#include "engine/health/witness.h"

namespace uptier {

// The two modes: actions are either carried out, or only recorded.
inline constexpr char kEnforced[] = "enforced";
inline constexpr char kShadow[] = "shadow";

// A DNS record that is updated when a named origin switches to or from its standby.
struct DnsRecord {
  static constexpr uint32_t kTtl = 60;

  std::string hostname;  // The named origin's hostname.
  DnsName name;
  std::string key_file;
};

struct FailoverConfig {
  std::string pops = kEnforced;   // The mode of PoP failover.
  std::string origins = kShadow;  // The mode of origin failover.
  WitnessPolicy policy;
  bool admission = true;
  absl::Duration webhook_timeout = absl::Seconds(30);
  std::string webhook_ca_file;
  std::vector<Witness> witnesses;  // The lone witnesses, outside the fleet.
  std::vector<DnsRecord> dns;
};

// The settings of a service that runs inside one contour.
struct ContourConfig {
  std::string name;
  std::string follow;  // The URL of the main service's HTTP port.
  std::string token_file;
  std::string ca_file;
  absl::Duration interval = absl::Seconds(2);
  std::vector<std::string> hosts_inside;
};

// Check one [[witness]] or [[dns]] table of the file, and normalize it in place. `earlier` holds
// the tables before it, so that repeats are refused.
absl::Status CheckWitness(Witness& witness, std::span<const Witness> earlier);
absl::Status CheckDnsRecord(DnsRecord& record, std::span<const DnsRecord> earlier);

absl::Status CheckMode(string_view setting, const std::string& mode);
absl::Status Validate(const FailoverConfig& failover);
absl::Status Validate(const ContourConfig& contour);

}  // namespace uptier
