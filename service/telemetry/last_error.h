// The outcome of the latest try of a job that recurs, for `uptier status` to show.

#pragma once

#include <memory>
#include <string>

#include "base/latest.h"
#include "base/os/log.h"
#include "base/status.h"

namespace uptier {

// Holds the error message of a job's latest run. Thread-safe.
class LastError {
 public:
  LastError() { Clear(); }

  void Clear() { message_.Set(std::make_shared<const std::string>()); }

  // Keeps `status` in place of the one before, logs it under `event` if it is an error, and returns
  // it.
  absl::Status Note(absl::Status status, string_view event) {
    message_.Set(std::make_shared<const std::string>(status.message()));
    if (!status.ok()) Log(Level::kError, event, {{"error", status.message()}});
    return status;
  }

  // Returns the latest try's error, or "" if it worked.
  std::string message() const { return *message_.Get(); }

 private:
  Latest<const std::string> message_;
};

}  // namespace uptier
