// The settings for failures and partitions. examples/uptier.toml explains each.

#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "base/net/dns_update.h"
#include "engine/health/witness.h"

namespace uptier {

inline constexpr char kEnforced[] = "enforced";
inline constexpr char kShadow[] = "shadow";

// A name that follows an origin's switches.
struct DnsRecord {
  static constexpr uint32_t kTtl = 60;

  std::string hostname;  // The origin's.
  DnsName name;
  std::string key_file;
};

struct FailoverConfig {
  std::string pops = kEnforced;
  std::string origins = kShadow;
  WitnessPolicy policy;
  bool admission = true;
  absl::Duration webhook_timeout = absl::Seconds(30);
  std::string webhook_ca_file;
  std::vector<Witness> witnesses;  // Outside the fleet.
  std::vector<DnsRecord> dns;
};

// For a contour's own service.
struct ContourConfig {
  std::string name;
  std::string follow;  // The URL of the main service's HTTP port.
  std::string token_file;
  std::string ca_file;
  absl::Duration interval = absl::Seconds(2);
  std::vector<std::string> hosts_inside;
};

// For a table of the file: each checks and completes it.
absl::Status CheckWitness(Witness& witness, std::span<const Witness> earlier);
absl::Status CheckDnsRecord(DnsRecord& record, std::span<const DnsRecord> earlier);

absl::Status CheckMode(string_view setting, const std::string& mode);
absl::Status Validate(const FailoverConfig& failover);
absl::Status Validate(const ContourConfig& contour);

}  // namespace uptier
