// One HTTP GET, over libcurl.

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "absl/synchronization/notification.h"
#include "base/status.h"

namespace uptier {

struct GetRequest {
  std::string url;
  std::vector<std::string> headers;  // "Name: value".
  // If set, this file is trusted in place of the system's authorities.
  std::string ca_file;
  size_t max_bytes = 0;
  // Ends the transfer when notified. Must not be null.
  const absl::Notification* stop = nullptr;
  std::function<void(size_t bytes)> on_progress;
};

struct GetReply {
  int status = 0;                              // 0 if no response came.
  std::map<std::string, std::string> headers;  // By lower-case name.
  std::string body;                            // As much as arrived.
  // The outcome of the transfer. Unavailable means that another try may succeed.
  absl::Status transfer;

  // Returns the header with the lower-case `name`, or "" if it is absent.
  std::string Header(const std::string& name) const;
};

// Makes the request and returns the reply. Verifies TLS, and follows redirects, though never from
// HTTPS to HTTP.
GetReply HttpGet(const GetRequest& request);

}  // namespace uptier
