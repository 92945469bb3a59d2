#include "edge/table/server_health.h"

namespace uptier::table {

bool ServerHealth::Admit(const Address& server, int64_t now_ms) {
  if (!any_) return true;
  const std::scoped_lock lock(mutex_);
  const auto found = failures_.find(server);
  if (found == failures_.end() || found->second.count < kFailuresToSkip) return true;
  if (now_ms - found->second.last_ms < kSkipMs) return false;
  found->second.last_ms = now_ms;
  return true;
}

void ServerHealth::Failed(const Address& server, int64_t now_ms) {
  // A server that has left the plan never answers, so the list must be bounded some other way.
  constexpr size_t kMostServers = 10'000;
  const std::scoped_lock lock(mutex_);
  if (failures_.size() >= kMostServers) failures_.clear();
  Failures& failures = failures_[server];
  failures = {std::min(failures.count + 1, kFailuresToSkip), now_ms};
  any_ = true;
}

void ServerHealth::Answered(const Address& server) {
  if (!any_) return;
  const std::scoped_lock lock(mutex_);
  failures_.erase(server);
  any_ = !failures_.empty();
}

}  // namespace uptier::table
