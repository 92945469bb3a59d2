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
  // Told of progress and retries, in words.
  std::function<void(const std::string&)> report = [](const std::string&) {};
};

// What identifies one version of a file to its server.
struct Validators {
  std::string etag;
  std::string last_modified;

  bool operator==(const Validators&) const = default;
};

struct Downloaded {
  bool not_modified = false;  // Since `known`. Then there is no body.
  std::string body;
  Validators validators;
};

// Resumes a broken transfer where the server allows it and the file has not changed, and starts
// again otherwise. It waits about 0.5, 1, 2, 4 and 8 s between tries, or as long as Retry-After
// asks, and gives up after that many that get no further.
absl::StatusOr<Downloaded> Download(const std::string& url, const Validators& known,
                                    FetchContext& context);

}  // namespace uptier
