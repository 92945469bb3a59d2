// Takes what agents say to the court and the roster, of this replica and of every other.

#pragma once

#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "service/agents/node_status_table.h"
#include "service/failover/health_controller.h"
#include "store/replicas.h"

namespace uptier {

namespace v1 {
class ReportNodeRequest;
class TestifyRequest;
}  // namespace v1

// Thread-safe. Its callers have checked who speaks, and cleaned their text.
class ReportRelay {
 public:
  ReportRelay(HealthController& health_controller, NodeStatusTable& node_statuses,
              const Publisher& publisher, const Clock& clock)
      : health_controller_(health_controller),
        node_statuses_(node_statuses),
        publisher_(publisher),
        clock_(clock) {}

  // `witness` and `node` are those of the Observer.
  void Broadcast(const v1::TestifyRequest& request);
  void Broadcast(const v1::ReportNodeRequest& report);

  // Opens an inquiry about a target, as CheckTarget::About takes it, and gives its subject.
  absl::StatusOr<std::string> BroadcastAdHocCheck(const std::string& target);

  // What is for the other replicas, and what comes from them.
  std::vector<RelayMessage> TakeOutbox();
  void Deliver(const RelayMessage& message);

 private:
  void Send(RelayMessage message);

  HealthController& health_controller_;
  NodeStatusTable& node_statuses_;
  const Publisher& publisher_;
  const Clock& clock_;
  absl::Mutex mutex_;
  std::vector<RelayMessage> outbox_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
