// Gets one whole file from a server that may fail, throttle, or cut the connection.

#pragma once

#include <functional>
#include <random>
#include <string>

#include "absl/synchronization/notification.h"
#include "base/os/clock.h"
#include "base/status.h"

namespace uptier {

// What a download needs from its surroundings. One thread uses it at a time.
struct FetchContext {
  Clock& clock;
  const absl::Notification& stop;
  std::mt19937_64 random;  // For jitter.
  std::string ca_file;
  // Receives a line of text about progress or a retry.
  std::function<void(const std::string&)> report = [](const std::string&) {};
};

// The HTTP validators that identify one version of a file to its server.
struct Validators {
  std::string etag;
  std::string last_modified;

  bool operator==(const Validators&) const = default;
};

struct Downloaded {
  // True if the server still has the version in `known`. The body is then empty.
  bool not_modified = false;
  std::string body;
  Validators validators;
};

// Returns the file at `url`, unless it is still the version in `known`. A broken transfer is
// resumed if the server allows that and the file has not changed, and is otherwise restarted. The
// waits between tries are about 0.5, 1, 2, 4 and 8 s, or as long as Retry-After asks. The download
// fails after that many retries with no progress.
absl::StatusOr<Downloaded> Download(const std::string& url, const Validators& known,
                                    FetchContext& context);

}  // namespace uptier
