// uptier's module for nginx: a thin adapter over edge/table/uptier.h. This file has its directives,
// and puts its hooks in place.
//
//   arrival.h        checks a peer, and finds the block for its request
//   cache_lookup.h   keeps a purged object from being served, with cache_lock.h
//   fetch.h          tries each hop, with reply_head.h and connection_pool.h
//   reply_filter.h   finishes the reply for a client or a peer
//   reporting.h      counts the request
//
// The module does nothing until the agent has rendered a configuration with the `uptier` directive.

#include <dlfcn.h>

#include <array>
#include <map>

#include "edge/nginx/module/arrival.h"
#include "edge/nginx/module/cache_lock.h"
#include "edge/nginx/module/fetch.h"
#include "edge/nginx/module/reply_filter.h"
#include "edge/nginx/module/reporting.h"
#include "edge/nginx/module/variables.h"

namespace uptier::nginx {
namespace {

char* Error(const char* message) { return const_cast<char*>(message); }

ngx_http_conf_ctx_t& ContextOf(const ngx_conf_t* cf) {
  return *static_cast<ngx_http_conf_ctx_t*>(cf->ctx);
}

std::span<ngx_str_t> ArgumentsOf(const ngx_conf_t* cf) {
  return std::span(static_cast<ngx_str_t*>(cf->args->elts), cf->args->nelts).subspan(1);
}

bool ParseEntry(ngx_conf_t* cf, string_view text, Entry& entry) {
  ngx_addr_t address = {};
  if (ngx_parse_addr_port(cf->pool, &address, Str(text).data, text.size()) != NGX_OK ||
      address.sockaddr->sa_family != AF_INET)
    return false;
  entry = {*reinterpret_cast<sockaddr_in*>(address.sockaddr),
           Str(text.substr(text.rfind(':') + 1))};
  return true;
}

// A reload keeps the node if its settings are the same, and with it the last good table. Nodes are
// never closed, since nginx goes on with the old configuration if the new one fails.
uptier_node* OpenNode(const std::string& directive, const uptier_settings& settings) {
  static auto& nodes = *new std::map<std::string, uptier_node*>;
  uptier_node*& node = nodes[directive];
  if (node == nullptr) node = uptier_open(&settings);
  uptier_plan_version(node);  // The workers inherit the mapping, already checked.
  return node;
}

// Reads `uptier KEY=VALUE...`. It ignores a key that it does not know, which a newer agent may add.
char* ReadSettings(ngx_conf_t* cf, ngx_command_t* /*command*/, void* main) {
  Config& config = *static_cast<Config*>(main);
  if (config.node != nullptr) return Error("is duplicate");
  std::map<string_view, string_view> values;
  std::string directive;
  for (const ngx_str_t& argument : ArgumentsOf(cf)) {
    string_view text = View(argument);
    directive.append(text).append("\n");
    const string_view key = table::TakeItem(text, "=");
    values[key] = text.substr(std::min<size_t>(1, text.size()));
  }
  const auto number = [&](string_view key) {
    return static_cast<int64_t>(table::ParseNumber(values[key]).value_or(0));
  };
  if (const string_view bind = values["bind_address"]; !bind.empty()) {
    config.bind_address = &New<ngx_addr_t>(cf->pool, {.name = Str(bind)});
    if (ngx_parse_addr(cf->pool, config.bind_address, Str(bind).data, bind.size()) != NGX_OK)
      return Error("has an invalid bind_address");
  }
  if (!ParseEntry(cf, values["http_entry"], config.http_entry) ||
      !ParseEntry(cf, values["https_entry"], config.https_entry))
    return Error("has an invalid entry");
  if (AddVariables(cf, config) != NGX_OK || !MapUncacheableKeys()) return Error("cannot be set up");
  config.beside_varnish = number("beside_varnish") != 0;
  config.node =
      OpenNode(directive, {.state = Text(values["state"]),
                           .bind_address = Text(values["bind_address"]),
                           .connect_timeout_ms = number("connect_timeout_ms"),
                           .origin_timeout_ms = number("origin_timeout_ms"),
                           .whole_sites = number("whole_sites") != 0,
                           .tier_tls = number("tier_tls") != 0,
                           .cache_status = number("cache_status") != 0,
                           .log = [](const char* message) {
                             ngx_log_error(NGX_LOG_ERR, ngx_cycle->log, 0, "uptier: %s", message);
                           }});
  return NGX_CONF_OK;
}

// Reads `uptier_role NAME`.
char* ReadRole(ngx_conf_t* cf, ngx_command_t* /*command*/, void* main) {
  Config& config = *static_cast<Config*>(main);
  const ngx_http_conf_ctx_t& block = ContextOf(cf);
  const string_view name = View(ArgumentsOf(cf).front());
  if (name == "upstream" && cf->cmd_type == NGX_HTTP_UPS_CONF) {
    config.upstream = static_cast<ngx_http_upstream_srv_conf_t*>(
        block.srv_conf[ngx_http_upstream_module.ctx_index]);
    config.upstream->peer.init_upstream = [](ngx_conf_t*, ngx_http_upstream_srv_conf_t* upstream) {
      upstream->peer.init = StartFetch;
      return ngx_int_t{NGX_OK};
    };
  } else if (name == "routed") {
    RoleOf(block.loc_conf) = Role::kRouted;
  } else if (name == "peer_tls" || name == "origin_tls") {
    (name == "peer_tls" ? config.peer_tls : config.origin_tls) = &ProxyConfigOf(block.loc_conf);
  } else if (name == "gate" || name == "router") {
    RoleOf(block.srv_conf) = name == "gate" ? Role::kGate : Role::kRouter;
  } else if (name == "sites") {
    RoleOf(block.srv_conf) = Role::kSites;
    config.sites =
        static_cast<ngx_http_core_srv_conf_t*>(block.srv_conf[ngx_http_core_module.ctx_index]);
  } else {
    return Error("is not one that this module knows: upgrade the module");
  }
  return NGX_CONF_OK;
}

template <typename Item>
void* Create(ngx_conf_t* cf) {
  return &New<Item>(cf->pool);
}

char* CheckConfig(ngx_conf_t* /*cf*/, void* main) {
  const Config& config = *static_cast<Config*>(main);
  const bool is_whole =
      config.upstream != nullptr && config.peer_tls != nullptr && config.origin_tls != nullptr;
  return (config.node != nullptr) == is_whole ? NGX_CONF_OK
                                              : Error("uptier's http.conf is not whole");
}

char* MergeServer(ngx_conf_t* cf, void* /*outer*/, void* /*inner*/) {
  SSL_CTX* tls = static_cast<ngx_http_ssl_srv_conf_t*>(
                     ngx_http_conf_get_module_srv_conf(cf, ngx_http_ssl_module))
                     ->ssl.ctx;
  if (tls != nullptr && ConfigOf(ContextOf(cf).main_conf).sites != nullptr)
    SSL_CTX_set_tlsext_servername_callback(tls, PlaceHandshake);
  return NGX_CONF_OK;
}

// The proxy module has merged its own settings by now.
char* MergeLocation(ngx_conf_t* cf, void* outer, void* inner) {
  const Config& config = ConfigOf(ContextOf(cf).main_conf);
  if (config.node == nullptr) return NGX_CONF_OK;
  // An `if` or a `limit_except` inherits its location's proxy_pass.
  if (static_cast<ngx_http_core_loc_conf_t*>(
          ngx_http_conf_get_module_loc_conf(cf, ngx_http_core_module))
          ->noname &&
      static_cast<BlockConfig*>(outer)->role == Role::kRouted)
    static_cast<BlockConfig*>(inner)->role = Role::kRouted;

  ngx_array_t*& bypass = ProxyConfigOf(ContextOf(cf).loc_conf).cache_bypass;
  const std::span<ngx_http_complex_value_t> own =
      bypass == nullptr
          ? std::span<ngx_http_complex_value_t>()
          : std::span(static_cast<ngx_http_complex_value_t*>(bypass->elts), bypass->nelts);
  if (!own.empty() && own.front().lengths == config.lookup_hook.lengths) return NGX_CONF_OK;
  const std::span all = NewArray<ngx_http_complex_value_t>(cf->pool, own.size() + 1);
  all.front() = config.lookup_hook;
  std::ranges::copy(own, all.begin() + 1);
  bypass = &New<ngx_array_t>(cf->pool,
                             {all.data(), all.size(), sizeof all.front(), all.size(), cf->pool});
  return NGX_CONF_OK;
}

// The agent looks for this line in what `nginx -T` prints, even if the rest of that fails.
ngx_int_t Announce(ngx_conf_t* /*cf*/) {
  if (Dl_info library = {}; ngx_dump_config != 0 && dladdr(&ngx_http_uptier_module, &library) != 0)
    ngx_write_stdout(
        std::string("# uptier module: ").append(library.dli_fname).append("\n").data());
  return NGX_OK;
}

ngx_int_t AddHooks(ngx_conf_t* cf) {
  if (ConfigOf(ContextOf(cf).main_conf).node == nullptr) return NGX_OK;
  auto& core = *static_cast<ngx_http_core_main_conf_t*>(
      ngx_http_conf_get_module_main_conf(cf, ngx_http_core_module));
  for (const auto& [phase, handler] : {std::pair(NGX_HTTP_POST_READ_PHASE, &PlaceRequest),
                                       {NGX_HTTP_PRECONTENT_PHASE, &RefuseRequest},
                                       {NGX_HTTP_LOG_PHASE, &CountRequest}}) {
    auto* slot = static_cast<ngx_http_handler_pt*>(ngx_array_push(&core.phases[phase].handlers));
    if (slot == nullptr) return NGX_ERROR;
    *slot = handler;
  }
  AddUploadFilter();
  return AddReplyFilter(cf, ConfigOf(ContextOf(cf).main_conf));
}

std::array<ngx_command_t, 3> commands = {{
    {Str("uptier"), NGX_HTTP_MAIN_CONF | NGX_CONF_1MORE, ReadSettings, NGX_HTTP_MAIN_CONF_OFFSET},
    {Str("uptier_role"),
     NGX_HTTP_UPS_CONF | NGX_HTTP_SRV_CONF | NGX_HTTP_LOC_CONF | NGX_HTTP_LIF_CONF |
         NGX_HTTP_LMT_CONF | NGX_CONF_TAKE1,
     ReadRole, NGX_HTTP_MAIN_CONF_OFFSET},
    {},
}};

ngx_http_module_t hooks = {.preconfiguration = Announce,
                           .postconfiguration = AddHooks,
                           .create_main_conf = Create<Config>,
                           .init_main_conf = CheckConfig,
                           .create_srv_conf = Create<BlockConfig>,
                           .merge_srv_conf = MergeServer,
                           .create_loc_conf = Create<BlockConfig>,
                           .merge_loc_conf = MergeLocation};

}  // namespace
}  // namespace uptier::nginx

// What nginx's own build would generate for a dynamic module.
// NOLINTBEGIN(modernize-avoid-c-arrays)
#pragma GCC visibility push(default)
extern "C" {
ngx_module_t ngx_http_uptier_module = {NGX_MODULE_V1, &uptier::nginx::hooks,
                                       uptier::nginx::commands.data(), NGX_HTTP_MODULE};
ngx_module_t* ngx_modules[] = {&ngx_http_uptier_module, nullptr};
char* ngx_module_names[] = {const_cast<char*>("ngx_http_uptier_module"), nullptr};
}
#pragma GCC visibility pop
// NOLINTEND(modernize-avoid-c-arrays)
