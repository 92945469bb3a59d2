// Updates DNS records when named origins switch to or from their standbys.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/latest.h"
#include "engine/plan/plan.h"
#include "service/config/setup.h"
#include "store/store.h"

namespace uptier {

// Points each configured record at its origin's current servers. A record is left alone until its
// origin first switches. The addresses that were written are stored, so an update that failed is
// tried again, even after a restart.
class DnsUpdater {
 public:
  explicit DnsUpdater(Store& store) : store_(store) {
    errors_.Set(std::make_shared<const std::vector<std::string>>());
  }

  // Updates every record that is out of date. Returns false if any update failed. Call it from one
  // thread.
  bool Refresh(const Setup& setup, const Plan& plan);

  // Returns a sentence for each record that the last Refresh could not update. Thread-safe.
  std::vector<std::string> Alerts() const { return *errors_.Get(); }

 private:
  absl::Status Update(const DnsRecord& record, const TsigKey& key, const NamedOrigin& origin);

  Store& store_;
  Latest<const std::vector<std::string>> errors_;
};

}  // namespace uptier
