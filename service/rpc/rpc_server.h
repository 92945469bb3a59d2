// The gRPC port. This header keeps gRPC's own out of the rest of the build.

#pragma once

#include <memory>

#include "service/api/authorizer.h"
#include "service/config/config.h"
#include "service/config/secrets.h"

namespace uptier {

// It answers from Start until it is destroyed, which ends open streams and waits briefly for other
// calls.
class RpcServer {
 public:
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(const ListenConfig& listen,
                                                          const TlsMaterial& tls,
                                                          const api::Parts& parts,
                                                          Authorizer& authorizer);

  virtual ~RpcServer() = default;

  // With the port that was bound.
  virtual Endpoint endpoint() const = 0;
};

}  // namespace uptier
