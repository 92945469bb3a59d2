// What all the requests of one VCL share, and how a request keeps state of its own.

#pragma once

#include <memory>
#include <optional>

#include "edge/table/address.h"
#include "edge/varnish/vmod/connection_pool.h"
#include "edge/varnish/vmod/headers.h"

namespace uptier::vmod {

// These headers take what the client's side has found to the fetch, which runs in another thread.
// They go with those of docs/tier-protocol.md, and are never sent.
inline constexpr string_view kFromPeer = "Uptier-Peer";
inline constexpr string_view kMayUseTiers = "Uptier-Via";
inline constexpr string_view kCachedOnly = "Uptier-Cached-Only";  // For the VCL.
inline constexpr string_view kBodyHeld = "Uptier-Body-Held";  // By the VMOD, and not by the VCL.
// The hostname, in place of Uptier-Site, if the operator's own backend has to fetch it.
inline constexpr string_view kUnrouted = "Uptier-Unrouted";

// Takes what a fetch did to the request that waits for it, on the object.
inline constexpr string_view kFetched = "Uptier-Fetched";

// Marks Varnish's own error page, as it is stored, with one of the values below.
inline constexpr string_view kFailure = "Uptier-Failure";
inline constexpr string_view kNoAnswer = "origin";
inline constexpr string_view kTimedOut = "timeout";
inline constexpr string_view kOwnError = "node";

struct EndRequest {
  void operator()(uptier_request* request) const { uptier_end(request); }
};
using Request = std::unique_ptr<uptier_request, EndRequest>;

// Thread-safe.
struct Node {
  Node(const uptier_settings& settings, std::optional<table::Address> nginx)
      : library(uptier_open(&settings)),
        bind_address(table::Address::Parse(View(settings.bind_address))),
        router(nginx) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { uptier_close(library); }

  Request Begin(const uptier_arrival& arrival) const {
    return Request(uptier_begin(library, &arrival));
  }

  // Returns true if the site's origin needs TLS, and there is no nginx to provide it.
  bool IsOutOfReach(const uptier_request& request) const { return request.origin_tls && !router; }

  uptier_node* const library;
  const std::optional<table::Address> bind_address;
  const std::optional<table::Address> router;  // The nginx that carries every hop, if there is one.
  ConnectionPool connections;
};

inline bool IsOnTierListener(const vrt_ctx& context) {
  return string_view(VRT_r_local_socket(&context)) == "tier";
}

// Returns the State of the request or fetch, made from `node` at the first call, or null if the
// workspace is full. It lasts until the task ends or is rolled back, when its End is called.
template <typename State>
State* TaskState(const vrt_ctx& context, Node& node) {
  static constexpr vmod_priv_methods kMethods = {VMOD_PRIV_METHODS_MAGIC, "uptier",
                                                 [](const vrt_ctx* last, void* state) {
                                                   static_cast<State*>(state)->End(*last);
                                                   delete static_cast<State*>(state);
                                                 }};
  vmod_priv* slot = VRT_priv_task(&context, &kMethods);
  if (slot == nullptr) return nullptr;
  if (slot->priv == nullptr) *slot = {.priv = new State(node), .methods = &kMethods};
  return static_cast<State*>(slot->priv);
}

}  // namespace uptier::vmod
