// Opens listening sockets. The server libraries could do so, but would not say why it failed.

#pragma once

#include "base/endpoint.h"
#include "base/status.h"

namespace uptier {

struct Listener {
  int fd;             // The caller must close it.
  Endpoint endpoint;  // Has the port that was bound.
};

// Returns a socket that listens on `endpoint`. `protocol` is used only in the error's message.
absl::StatusOr<Listener> OpenListener(string_view protocol, const Endpoint& endpoint);

}  // namespace uptier
