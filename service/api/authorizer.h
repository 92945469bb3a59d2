// Every call on either port enters here: it is authenticated, rate-limited and counted.

#pragma once

#include <atomic>
#include <string>

#include "absl/functional/function_ref.h"
#include "service/api/caller.h"
#include "service/api/parts.h"
#include "service/api/rate_limiter.h"

namespace uptier {

struct Credentials {
  std::string authorization;     // The header's value.
  std::string certificate_name;  // The common name of a verified client certificate.
};

// Thread-safe.
class Authorizer {
 public:
  Authorizer(const Latest<const Setup>& setup, Replica& replica, Metrics& metrics,
             const Clock& clock)
      : setup_(setup), replica_(replica), metrics_(metrics), clock_(clock) {}

  // Whether only programs on this machine can reach the ports.
  void set_local_only(bool local_only) { local_only_ = local_only; }

  // `peer` is asked for the client's address only if it is needed. `port` is for metrics.
  absl::Status Run(string_view port, const Credentials& credentials,
                   absl::FunctionRef<std::string()> peer,
                   absl::FunctionRef<absl::Status(const Caller&)> work);

  // Authentication alone. A stream repeats it, so that revoking a token ends the stream.
  absl::StatusOr<Caller> Identify(const Credentials& credentials) const;

 private:
  absl::StatusOr<Caller> Admit(const Credentials& credentials,
                               absl::FunctionRef<std::string()> peer);
  absl::StatusOr<Caller> IdentifyWithoutToken(const Credentials& credentials,
                                              const Setup& setup) const;

  const Latest<const Setup>& setup_;
  Replica& replica_;
  Metrics& metrics_;
  const Clock& clock_;
  RateLimiter limiter_;
  std::atomic<bool> local_only_ = false;
};

}  // namespace uptier
