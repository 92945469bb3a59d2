// A *fetch* is one use of `proxy_pass` to uptier's upstream. nginx's proxy module still makes the
// request, reads the reply and stores it. The fetch wraps its callbacks, to pick each hop, to make
// the request again for that hop, and to check each reply before nginx reads it.

#pragma once

#include "edge/nginx/module/request_state.h"

namespace uptier::nginx {

struct Fetch {
  RequestState* state = nullptr;
  ngx_http_request_t* r = nullptr;
  ngx_http_upstream_t* upstream = nullptr;
  uptier_request* request = nullptr;

  // The block's settings, and a copy for nginx to use, which changes with each hop.
  const ngx_http_upstream_conf_t* block = nullptr;
  ngx_http_upstream_conf_t settings = {};

  // The proxy module's callbacks.
  ngx_int_t (*create_request)(ngx_http_request_t*) = nullptr;
  ngx_int_t (*reinit_request)(ngx_http_request_t*) = nullptr;
  ngx_int_t (*parse_head)(ngx_http_request_t*) = nullptr;
  void (*finalize_request)(ngx_http_request_t*, ngx_int_t) = nullptr;

  // The request as the proxy module made it.
  string_view method;
  string_view url;
  Fields fields;
  string_view body;  // From proxy_set_body.
  ngx_addr_t* blocks_bind = nullptr;

  const uptier_hop* hop = nullptr;           // Null once none is left.
  uptier_outcome outcome = UPTIER_ANSWERED;  // Of the current hop, or else of the last.
  bool asks_to_upgrade = false;              // The request to the current hop does.
  // A gate with no module is then still busy with the connection after the final reply.
  bool had_interim_reply = false;
  bool has_started = false;  // The cache did not answer at once.

  // The reply that is being passed on, whether fetched or stored.
  Fields reply;
  time_t born = 0;  // When its age was 0, by this machine's clock.

  // What cache_lookup.cc has decided about the stored object, which is to be fetched again.
  enum class Refetch : uint8_t { kNo, kExpired, kSoftPurged, kPurged } refetch = Refetch::kNo;
  ngx_msec_t wait_began = 0;
};

// Returns whether the request's `proxy_pass` leads to uptier's upstream.
bool GoesToUptier(ngx_http_request_t* r);

// Returns the fetch of the request's current `proxy_pass`, which it makes if need be. Returns null
// if that leads elsewhere, or the hostname is not registered.
Fetch* AttachFetch(ngx_http_request_t* r);

// Returns the fetch that AttachFetch made.
inline Fetch& FetchOf(ngx_http_request_t* r) { return *FindState(r)->fetch; }

// nginx calls this once the request is made, if the cache did not answer it.
ngx_int_t StartFetch(ngx_http_request_t* r, ngx_http_upstream_srv_conf_t* upstream);

}  // namespace uptier::nginx
