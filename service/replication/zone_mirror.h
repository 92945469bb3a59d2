// Lets a contour's own service follow the main service's hints, zone settings and named origins.

#pragma once

#include <cstdint>
#include <string>

#include "base/latest.h"
#include "service/config/setup.h"
#include "service/planning/publisher.h"

namespace uptier {

namespace v1 {
class GetZoneDataResponse;
}  // namespace v1

// Polls the main service's GetZoneData. What it receives is stored like any other edit, so it
// survives a restart while the main service is unreachable.
class ZoneMirror {
 public:
  // The state of the link to the main service.
  struct Link {
    absl::Time answered = absl::UnixEpoch();  // The last successful poll.
    std::string error;                        // Empty if the last poll worked.
  };

  ZoneMirror(Store& store, Publisher& publisher, const Clock& clock)
      : store_(store), publisher_(publisher), clock_(clock) {
    link_.Set(std::make_shared<const Link>());
  }

  // Fetches and applies the changes since the last call, or everything if `afresh` is set. Call it
  // from one thread.
  void Refresh(const Setup& setup, bool afresh, const absl::Notification& stop);

  // Returns the state of the link. Thread-safe.
  Link link() const { return *link_.Get(); }

 private:
  absl::Status Pull(const Setup& setup, const absl::Notification& stop);
  absl::Status Adopt(const v1::GetZoneDataResponse& data);

  Store& store_;
  Publisher& publisher_;
  const Clock& clock_;
  uint64_t version_ = 0;
  std::string state_id_;
  Latest<const Link> link_;
};

}  // namespace uptier
