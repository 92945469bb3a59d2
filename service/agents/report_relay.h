// Delivers agents' reports to the health controller and the node status table, on this replica and
// on every other. Ad hoc checks reach all replicas in the same way.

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

// Delivers each message locally at once, and queues it for Replica to send to the other replicas.
//
// Thread-safe. Callers must already have authorized the sender and sanitized the report's text.
class ReportRelay {
 public:
  ReportRelay(HealthController& health_controller, NodeStatusTable& node_statuses,
              const Publisher& publisher, const Clock& clock)
      : health_controller_(health_controller),
        node_statuses_(node_statuses),
        publisher_(publisher),
        clock_(clock) {}

  // Relays check results. The request's `witness` and `node` must be those of the sender's
  // Observer.
  void Broadcast(const v1::TestifyRequest& request);

  // Relays a node's status.
  void Broadcast(const v1::ReportNodeRequest& report);

  // Starts an ad hoc check of `target`, which is in the form that CheckTarget::About takes. Returns
  // the check's subject, for HealthController::AwaitAdHocCheck.
  absl::StatusOr<std::string> BroadcastAdHocCheck(const std::string& target);

  // Returns the messages that are queued for the other replicas, and empties the queue.
  std::vector<RelayMessage> TakeOutbox();

  // Applies a message, such as one from another replica, on this replica only.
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
