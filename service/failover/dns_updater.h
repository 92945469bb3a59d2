// Keeps DNS records in step with origins' switches.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/latest.h"
#include "engine/plan/plan.h"
#include "service/config/setup.h"
#include "store/store.h"

namespace uptier {

// A record is left alone until its origin first switches. What was written is stored, so an update
// that failed is tried again, also after a restart.
class DnsUpdater {
 public:
  explicit DnsUpdater(Store& store) : store_(store) {
    errors_.Set(std::make_shared<const std::vector<std::string>>());
  }

  // From one thread. Gives false if any update failed.
  bool Refresh(const Setup& setup, const Plan& plan);

  // Thread-safe.
  std::vector<std::string> Alerts() const { return *errors_.Get(); }

 private:
  absl::Status Update(const DnsRecord& record, const TsigKey& key, const NamedOrigin& origin);

  Store& store_;
  Latest<const std::vector<std::string>> errors_;
};

}  // namespace uptier
