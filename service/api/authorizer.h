// Every call on either port enters here: it is authenticated, rate-limited and counted.

#pragma once

#include <atomic>
#include <string>

#include "absl/functional/function_ref.h"
#include "service/api/call.h"
#include "service/api/rate_limiter.h"

namespace uptier {

struct Credentials {
  std::string authorization;     // The header's value.
  std::string certificate_name;  // The common name of a verified client certificate.
};

// Thread-safe.
class Authorizer {
 public:
  explicit Authorizer(Service& service) : service_(service) {}

  // Whether only programs on this machine can reach the ports.
  void set_local_only(bool local_only) { local_only_ = local_only; }

  // `peer` is asked for the client's address only if it is needed. `port` is for metrics.
  absl::Status Run(string_view port, const Credentials& credentials,
                   absl::FunctionRef<std::string()> peer,
                   absl::FunctionRef<absl::Status(const Call&)> work);

  // Authentication alone. A stream repeats it, so that revoking a token ends the stream.
  absl::StatusOr<Call> Identify(const Credentials& credentials) const;

 private:
  absl::StatusOr<Call> Admit(const Credentials& credentials, absl::FunctionRef<std::string()> peer);
  absl::StatusOr<Call> IdentifyWithoutToken(const Credentials& credentials,
                                            const Setup& setup) const;

  Service& service_;
  RateLimiter limiter_;
  std::atomic<bool> local_only_ = false;
};

}  // namespace uptier
