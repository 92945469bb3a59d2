// The entry point of every API call on either port, where it is authenticated, rate-limited and
// counted. Each handler then checks what its Caller may do.

#pragma once

#include <atomic>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "service/api/caller.h"
#include "service/api/parts.h"
#include "service/api/rate_limiter.h"

namespace uptier {

// What a client presents to prove who it is.
struct Credentials {
  std::string authorization;     // The value of the Authorization header.
  std::string certificate_name;  // The common name of a verified client certificate.
  std::string node_uri;          // That certificate's URI, if it is that of a node that has joined.
};

// Turns a call's Credentials into a Caller, and applies the rate limits. Thread-safe.
class Authorizer {
 public:
  // Streams have a limit of their own, so they do not count among a caller's calls at once. A join
  // is the only call that takes an invitation, and it takes nothing else.
  enum class Call : uint8_t { kUnary, kStream, kJoin };

  Authorizer(const Latest<const Setup>& setup, Replica& replica, const Publisher& publisher,
             Metrics& metrics, const Clock& clock)
      : setup_(setup), replica_(replica), publisher_(publisher), metrics_(metrics), clock_(clock) {}

  // Sets whether only programs on this machine can reach the ports. If so, they may read routes
  // without a token until the operator sets up authentication.
  void set_local_only(bool local_only) { local_only_ = local_only; }

  // Authenticates and rate-limits a call, and runs `work` if it passes. Returns the refusal, or the
  // status of `work`. `peer` returns the client's address, and is called only where that is
  // needed. `port` labels metrics and logs.
  absl::Status Run(string_view port, const Credentials& credentials,
                   absl::FunctionRef<std::string()> peer,
                   absl::FunctionRef<absl::Status(const Caller&)> work, Call call = Call::kUnary);

  // Returns the caller, with no rate limiting or counting. A stream repeats this, so that revoking
  // a token ends the stream.
  absl::StatusOr<Caller> Identify(const Credentials& credentials) const;

 private:
  absl::StatusOr<Caller> IdentifyAndRateLimit(const Credentials& credentials,
                                              absl::FunctionRef<std::string()> peer, Call call);
  absl::StatusOr<Caller> IdentifyEnrolled(const std::string& node_uri) const;
  absl::StatusOr<Caller> IdentifyWithoutToken(const Credentials& credentials,
                                              const Setup& setup) const;

  // Runs `work`, unless the caller has so many calls under way that others might find no thread.
  absl::Status RunWithinShare(const Caller& caller,
                              absl::FunctionRef<absl::Status(const Caller&)> work);

  const Latest<const Setup>& setup_;
  Replica& replica_;
  const Publisher& publisher_;
  Metrics& metrics_;
  const Clock& clock_;
  RateLimiter limiter_;
  std::atomic<bool> local_only_ = false;
  absl::Mutex mutex_;
  absl::flat_hash_map<std::string, int64_t> under_way_ ABSL_GUARDED_BY(mutex_);  // By party.
};

}  // namespace uptier
