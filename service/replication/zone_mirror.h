// How a contour's own service follows the main one's hints, switches and origins.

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

// What it has taken is stored like any other edit, so it is there through a restart with the link
// cut.
class ZoneMirror {
 public:
  struct Link {
    absl::Time answered = absl::UnixEpoch();
    std::string error;
  };

  ZoneMirror(Store& store, Publisher& publisher, const Clock& clock)
      : store_(store), publisher_(publisher), clock_(clock) {
    link_.Set(std::make_shared<const Link>());
  }

  // From one thread. `afresh` asks for everything.
  void Refresh(const Setup& setup, bool afresh, const absl::Notification& stop);

  // Thread-safe.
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
