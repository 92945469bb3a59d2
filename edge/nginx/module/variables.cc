#include "edge/nginx/module/variables.h"

#include <array>
#include <optional>

#include "edge/nginx/module/arrival.h"
#include "edge/nginx/module/cache_lookup.h"
#include "edge/nginx/module/fetch.h"
#include "edge/nginx/module/request_state.h"

namespace uptier::nginx {
namespace {

string_view Joined(ngx_http_request_t* r, std::initializer_list<string_view> texts) {
  size_t size = 0;
  for (const string_view text : texts) size += text.size();
  u_char* first = NewArray<u_char>(r->pool, size).data();
  return View(first, Write(first, texts));
}

string_view Generation(ngx_http_request_t* r) {
  const uptier_request* request = Begin(r).request;
  if (request == nullptr || request->generation.size == 0) return "";
  return Joined(r, {" ", View(request->generation)});
}

string_view Hop(ngx_http_request_t* r) {
  if (PeersState(r) != nullptr) return "peer";
  return ValueAt(r, ConfigOf(r).replay_variable) == "1" ? "replay" : "client";
}

// With a cache on, nginx drops a request's range and conditions and turns HEAD into GET, even for
// what it is told not to store.
string_view CacheZone(ngx_http_request_t* r) {
  const uptier_request* request = Begin(r).request;
  const bool direct = r->headers_in.authorization != nullptr ||
                      (request != nullptr ? request->direct : r->headers_in.upgrade != nullptr);
  return direct ? "off" : ValueAt(r, ConfigOf(r).zone_variable);
}

string_view RouteUrl(ngx_http_request_t* r) {
  return Begin(r).request != nullptr ? kUpstreamUrl : ValueAt(r, ConfigOf(r).unregistered_variable);
}

// The client chooses the TLS server name, so only a registered one may become part of a path.
string_view CertificateName(ngx_http_request_t* r) {
  if (r->connection->ssl == nullptr) return "default";
  const std::string name = ServerNameOf(r->connection->ssl->connection);
  const string_view site = View(uptier_find_site(ConfigOf(r).node, Text(name)));
  return site.empty() ? "default" : Joined(r, {site.starts_with('.') ? "*" : "", site});
}

string_view Result(ngx_http_request_t* r) {
  const RequestState* state = FindState(r);
  return state == nullptr || state->answer == nullptr ? "" : View(uptier_result(state->answer));
}

string_view PlanVersion(ngx_http_request_t* r) {
  return Joined(r, {std::to_string(uptier_plan_version(ConfigOf(r).node))});
}

string_view LookupHook(ngx_http_request_t* r) {
  BeforeLookup(r);
  return "";
}

// Each of these returns nullopt to leave a variable of nginx's as it is.
using Override = std::optional<string_view>;

Override Scheme(ngx_http_request_t* r) {
  const RequestState* peers = PeersState(r);
  if (peers == nullptr || peers->entry == nullptr) return std::nullopt;
  return peers->entry == &ConfigOf(r).https_entry ? "https" : "http";
}

Override Https(ngx_http_request_t* r) {
  const Override scheme = Scheme(r);
  return scheme ? Override(scheme == "https" ? "on" : "") : std::nullopt;
}

Override ServerPort(ngx_http_request_t* r) {
  return Scheme(r) ? Override(View(PeersState(r)->entry->port)) : std::nullopt;
}

Override ProxyHost(ngx_http_request_t* r) {
  if (r->upstream == nullptr || !GoesToUptier(r) || Begin(r).request == nullptr)
    return std::nullopt;
  return View(ProxyHostOf(r, *Begin(r).request));
}

ngx_int_t Set(ngx_http_variable_value_t* value, string_view text) {
  *value = {.len = static_cast<unsigned>(text.size()), .valid = 1, .data = Str(text).data};
  return NGX_OK;
}

template <string_view (*kGet)(ngx_http_request_t*)>
ngx_int_t Getter(ngx_http_request_t* r, ngx_http_variable_value_t* value, uintptr_t /*data*/) {
  return Set(value, kGet(r));
}

// `data` is the variable as nginx defined it.
template <Override (*kGet)(ngx_http_request_t*)>
ngx_int_t Overrider(ngx_http_request_t* r, ngx_http_variable_value_t* value, uintptr_t data) {
  if (const Override text = kGet(r)) return Set(value, *text);
  const auto& own =
      *reinterpret_cast<ngx_http_variable_t*>(data);  // NOLINT(performance-no-int-to-ptr)
  return own.get_handler(r, value, own.data);
}

using Definition = std::pair<string_view, ngx_http_get_variable_pt>;

constexpr std::array kAdded = {Definition{"uptier_generation", Getter<Generation>},
                               Definition{"uptier_hop", Getter<Hop>},
                               Definition{"uptier_result", Getter<Result>},
                               Definition{"uptier_cache", Getter<CacheZone>},
                               Definition{"uptier_route", Getter<RouteUrl>},
                               Definition{"uptier_certificate", Getter<CertificateName>},
                               Definition{"uptier_table", Getter<PlanVersion>},
                               Definition{"uptier_hook", Getter<LookupHook>}};

constexpr std::array kOverridden = {Definition{"scheme", Overrider<Scheme>},
                                    Definition{"https", Overrider<Https>},
                                    Definition{"server_port", Overrider<ServerPort>},
                                    Definition{"proxy_host", Overrider<ProxyHost>}};

void OverrideVariables(ngx_conf_t* cf) {
  const ngx_array_t& defined = static_cast<ngx_http_core_main_conf_t*>(
                                   ngx_http_conf_get_module_main_conf(cf, ngx_http_core_module))
                                   ->variables_keys->keys;
  for (const ngx_hash_key_t& key :
       std::span(static_cast<ngx_hash_key_t*>(defined.elts), defined.nelts)) {
    const auto* found = std::ranges::find(kOverridden, View(key.key), &Definition::first);
    if (found == kOverridden.end()) continue;
    auto& variable = *static_cast<ngx_http_variable_t*>(key.value);
    variable.data = reinterpret_cast<uintptr_t>(&New(cf->pool, variable));
    variable.get_handler = found->second;
  }
}

}  // namespace

ngx_str_t ProxyHostOf(ngx_http_request_t* r, const uptier_request& request, string_view scheme) {
  return Str(Joined(r, {scheme, View(request.hostname), ".site.uptier"}));
}

ngx_int_t AddVariables(ngx_conf_t* cf, Config& config) {
  for (const auto& [text, getter] : kAdded) {
    ngx_str_t name = Str(text);
    ngx_http_variable_t* variable = ngx_http_add_variable(cf, &name, NGX_HTTP_VAR_NOCACHEABLE);
    if (variable == nullptr) return NGX_ERROR;
    variable->get_handler = getter;
  }
  OverrideVariables(cf);
  for (const auto& [text, index] : {std::pair("uptier_replay", &config.replay_variable),
                                    {"uptier_unregistered", &config.unregistered_variable},
                                    {"uptier_zone", &config.zone_variable}}) {
    ngx_str_t name = Str(text);
    *index = ngx_http_get_variable_index(cf, &name);
    if (*index == NGX_ERROR) return NGX_ERROR;
  }
  ngx_str_t hook = Str("$uptier_hook");
  ngx_http_compile_complex_value_t compile = {
      .cf = cf, .value = &hook, .complex_value = &config.lookup_hook};
  return ngx_http_compile_complex_value(&compile);
}

}  // namespace uptier::nginx
