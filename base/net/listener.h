// Opens listening sockets. Libraries would do it, but without saying why it failed.

#pragma once

#include "base/endpoint.h"
#include "base/status.h"

namespace uptier {

struct Listener {
  int fd;             // The caller's to close.
  Endpoint endpoint;  // With the port that was bound.
};

// `protocol` is for the error's message.
absl::StatusOr<Listener> OpenListener(string_view protocol, const Endpoint& endpoint);

}  // namespace uptier
