// The gRPC port. This header includes no gRPC header, which keeps those out of the rest of the
// build.

#pragma once

#include <memory>

#include "service/api/authorizer.h"
#include "service/config/config.h"
#include "service/config/secrets.h"

namespace uptier {

// A gRPC server that answers from Start until it is destroyed. Destroying it ends open streams, and
// waits briefly for other calls.
class RpcServer {
 public:
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const ListenConfig& listen,
                                                          const TlsMaterial& tls,
                                                          const api::Parts& parts,
                                                          Authorizer& authorizer);

  virtual ~RpcServer() = default;

  // Returns the listening address, with the port that was actually bound.
  virtual Endpoint endpoint() const = 0;
};

}  // namespace uptier
