// A *visit* is one try at a server. It accepts any certificate and returns it, so that the caller
// can say exactly what is wrong with it. It connects to any address that it is given, so the caller
// must check an origin's with the address guard first.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/endpoint.h"
#include "base/ip.h"

namespace uptier::doctor {

struct Visit {
  Endpoint server;
  bool tls = false;
  std::string name;  // The name to ask TLS for.
  // The GET's Host and path. With no path, the visit ends after the handshakes.
  std::string host_header;
  std::string path;
  std::optional<IpAddress> from;
  // The files of a client certificate.
  std::string certificate;
  std::string private_key;
};

struct VisitResult {
  enum class End : uint8_t {
    kNotTried,  // For a fault of this machine's.
    kRefused,
    kUnreachable,
    kNoHandshake,  // The server took the connection, but TLS failed.
    kSilent,
    kHungUp,  // Or it sent something that is not HTTP.
    kAnswered,
  };

  End end = End::kNotTried;
  int status = 0;
  std::string chain;     // The server's certificates in PEM, if a handshake succeeded.
  std::string location;  // Where a redirect leads.
  std::string error;
};

// Blocks for at most 5 s. Thread-safe.
VisitResult MakeVisit(const Visit& visit);

}  // namespace uptier::doctor
