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
  std::string ca_file;               // Trusted in place of the system's authorities, if it is set.
  size_t max_bytes = 0;
  const absl::Notification* stop = nullptr;
  std::function<void(size_t bytes)> on_progress;
};

struct GetReply {
  int status = 0;                              // 0 if no response came.
  std::map<std::string, std::string> headers;  // By lower-case name.
  std::string body;                            // As much as arrived.
  // Unavailable if the transfer broke in a way that another try may mend.
  absl::Status transfer;

  // "" if it is absent.
  std::string Header(const std::string& name) const;
};

// Verifies TLS, and follows redirects, though never from HTTPS to HTTP.
GetReply HttpGet(const GetRequest& request);

}  // namespace uptier
