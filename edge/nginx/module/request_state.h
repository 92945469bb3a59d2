// What the module knows about one request or subrequest.

#pragma once

#include "edge/nginx/module/config.h"

namespace uptier::nginx {

struct Fetch;

struct RequestState {
  ngx_http_request_t* r = nullptr;
  uptier_request* request = nullptr;      // Null if the hostname is not registered.
  Fetch* fetch = nullptr;                 // The last one, if there was any.
  const uptier_answer* answer = nullptr;  // See reporting.h.
  uint64_t uploaded_bytes = 0;

  // Set if the gate has handed the request to the operator's servers, or to that of sites mode.
  const Entry* entry = nullptr;
  // The peer's own address, which the connection gets back after the request.
  ngx_addr_t peer_address = {};

  // Set for a request that a Varnish beside nginx has routed already.
  const uptier_hop* given_hop = nullptr;
  bool tls_only = false;

  bool is_from_peer() const { return request != nullptr && request->source != UPTIER_CLIENT; }
};

// Returns the request's state, or null if the module has had nothing to do with it.
RequestState* FindState(ngx_http_request_t* r);

// Returns the request's state, with its site looked up.
RequestState& Begin(ngx_http_request_t* r);
// Like Begin, for a request that is not as it seems to nginx.
RequestState& BeginAs(ngx_http_request_t* r, const uptier_arrival& arrival);

// Returns the request as it seems to nginx.
uptier_arrival ArrivalOf(ngx_http_request_t* r);

// Returns false for a header that belongs to one hop: to its connection, its body, its cache or its
// client's address.
bool IsEndToEnd(string_view name);

// Returns the state of the main request, if that came from a peer, and otherwise null.
RequestState* PeersState(ngx_http_request_t* r);

}  // namespace uptier::nginx
