// One fetch or pipe on Varnish's backend side. It tries the hops in turn within one call of the
// backend, so they do not count against max_retries, and the operator's VCL sees only the reply
// that is used.

#pragma once

#include <optional>
#include <string>

#include "edge/varnish/vmod/exchange.h"
#include "edge/varnish/vmod/node.h"

namespace uptier::vmod {

// Not thread-safe.
class FetchTask {
 public:
  explicit FetchTask(Node& node) : node_(node) {}
  void End(const vrt_ctx& context);

  // uptier.vcc says when these are called.
  void Begin(const vrt_ctx& context);
  void Stamp(const vrt_ctx& context);
  bool is_peers_stale_copy() const { return is_peers_stale_copy_; }

  // The backend's methods. GetReply returns false if no hop gave a reply to use.
  bool GetReply(const vrt_ctx& context);
  const suckaddr* address() const { return exchange_ ? exchange_->address() : nullptr; }
  void Finish();
  stream_close_t Pipe(const vrt_ctx& context);

 private:
  void CheckStaleCopy(busyobj& fetch);
  const uptier_hop* FirstHop(const vrt_ctx& context, bool is_pipe);
  bool TryHops(const vrt_ctx& context);
  // Returns false if the reply is an error that a soft-purged copy is to hide.
  bool Accept(busyobj& fetch, const uptier_hop& hop);

  Node& node_;
  Request request_;
  std::string method_;  // As `request_` was given it.
  uint64_t first_stamp_ = 0;
  bool can_fall_back_ = false;  // To a soft-purged copy.

  std::optional<Exchange> exchange_;
  string_view failure_ = kNoAnswer;  // Why the last hop gave no reply to use.
  int status_ = 0;                   // Of the reply that is used.
  bool is_peers_stale_copy_ = false;
};

}  // namespace uptier::vmod
