// A host and a port, which flags and configuration files write as HOST:PORT.

#pragma once

#include <cstdint>
#include <string>

#include "base/status.h"

namespace uptier {

struct Endpoint {
  std::string host;   // A name or an address, with no brackets.
  uint16_t port = 0;  // To a listener, 0 means any free port.

  // Parses HOST:PORT. An IPv6 host needs brackets: "[::1]:7400".
  static absl::StatusOr<Endpoint> Parse(string_view text);

  std::string ToString() const;

  // Returns true for "localhost" and loopback addresses. Other names are not resolved.
  bool is_loopback() const;

  bool operator==(const Endpoint&) const = default;
};

}  // namespace uptier
