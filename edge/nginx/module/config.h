// The module's configuration, which the agent renders. Its directives are not for operators.

#pragma once

#include "edge/nginx/module/nginx_api.h"
#include "edge/table/uptier.h"

namespace uptier::nginx {

// What `uptier_role` makes of the block that it is in.
enum class Role : uint8_t {
  kNone,
  kRouted,  // A location that passes its requests to the upstream.
  kGate,    // The server that peers connect to.
  kSites,   // The server of sites mode.
  kRouter,  // The server on loopback, through which a Varnish beside nginx connects.
};

struct BlockConfig {
  Role role = Role::kNone;
};

// One of the operator's listeners, to whose servers the gate hands a peer's request.
struct Entry {
  sockaddr_in address;
  ngx_str_t port;
  const ngx_http_addr_conf_t* servers;  // Null until it is first needed.
};

struct Config {
  uptier_node* node = nullptr;  // Null until the `uptier` directive, and the module does nothing.
  bool beside_varnish = false;
  ngx_addr_t* bind_address = nullptr;
  Entry http_entry = {};
  Entry https_entry = {};

  ngx_http_upstream_srv_conf_t* upstream = nullptr;
  ngx_http_core_srv_conf_t* sites = nullptr;
  // The locations whose proxy_ssl_ settings apply to peers and to origins.
  const ngx_http_upstream_conf_t* peer_tls = nullptr;
  const ngx_http_upstream_conf_t* origin_tls = nullptr;

  // By module, the settings under which a reply to a peer is sent, or null to keep the block's.
  std::span<void*> unfinishing;

  ngx_http_complex_value_t lookup_hook = {};  // See variables.h.
  ngx_int_t replay_variable = 0;
  ngx_int_t unregistered_variable = 0;
  ngx_int_t zone_variable = 0;
};

inline Config& ConfigOf(void** main_conf) {
  return *static_cast<Config*>(main_conf[ngx_http_uptier_module.ctx_index]);
}
inline Config& ConfigOf(const ngx_http_request_t* r) { return ConfigOf(r->main_conf); }

// `blocks` is a request's srv_conf or loc_conf.
inline Role& RoleOf(void** blocks) {
  return static_cast<BlockConfig*>(blocks[ngx_http_uptier_module.ctx_index])->role;
}

// The proxy module's own structure is private, but begins with this in every version.
inline ngx_http_upstream_conf_t& ProxyConfigOf(void** loc_conf) {
  return *static_cast<ngx_http_upstream_conf_t*>(loc_conf[ngx_http_proxy_module.ctx_index]);
}

// The URL of the upstream, which is what $uptier_route has for a registered hostname.
inline constexpr string_view kUpstreamUrl = "http://router.uptier";

}  // namespace uptier::nginx
