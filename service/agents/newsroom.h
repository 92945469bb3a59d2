// Takes what agents say to the court and the roster, of this replica and of every other.

#pragma once

#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "service/agents/roster.h"
#include "service/failover/court.h"
#include "store/replicas.h"

namespace uptier {

namespace v1 {
class ReportNodeRequest;
class TestifyRequest;
}  // namespace v1

// Thread-safe. Its callers have checked who speaks, and cleaned their text.
class Newsroom {
 public:
  Newsroom(Court& court, Roster& roster, const Publisher& publisher, const Clock& clock)
      : court_(court), roster_(roster), publisher_(publisher), clock_(clock) {}

  // `witness` and `node` are those of the Observer.
  void Announce(const v1::TestifyRequest& testimony);
  void Announce(const v1::ReportNodeRequest& report);

  // Opens an inquiry about a target, as Case::About takes it, and gives its subject.
  absl::StatusOr<std::string> Inquire(const std::string& target);

  // What is for the other replicas, and what comes from them.
  std::vector<Letter> TakeOutbox();
  void Deliver(const Letter& letter);

 private:
  void Send(Letter letter);

  Court& court_;
  Roster& roster_;
  const Publisher& publisher_;
  const Clock& clock_;
  absl::Mutex mutex_;
  std::vector<Letter> outbox_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
