// What every node is to probe. It is computed once for the whole fleet, and kept for the nodes that
// ask next.

#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/synchronization/mutex.h"
#include "absl/time/time.h"
#include "engine/probing/assignment.h"

namespace uptier {

// Thread-safe. Callers that need the same computation wait for it together.
class ProbeAssignments {
 public:
  struct Fleet {
    std::shared_ptr<const Plan> plan;  // The assignments point into it.
    absl::Time computed;
    AddressGuard guard;
    std::map<std::string, Assignment> by_node;
  };

  // Returns the assignments under `plan`. Those of a large plan take long to compute, so they may
  // be from an earlier version with the same measurements and nodes, up to `most_age` old.
  std::shared_ptr<const Fleet> Under(const std::shared_ptr<const Plan>& plan, absl::Time now,
                                     absl::Duration most_age);

 private:
  absl::Mutex mutex_;
  std::shared_ptr<const Fleet> latest_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace uptier
