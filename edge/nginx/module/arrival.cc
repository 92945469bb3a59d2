#include "edge/nginx/module/arrival.h"

#include <array>
#include <utility>

#include "edge/nginx/module/request_state.h"

namespace uptier::nginx {
namespace {

// The name of the server of sites mode, by which its listeners are known.
constexpr string_view kSitesName = "sites.uptier";

// The largest upload in sites mode, for a site that sets none. nginx keeps an upload on disk.
constexpr uint64_t kMostUploadBytes = uint64_t{1} << 30;

ngx_http_request_body_filter_pt next_body_filter;

void* FindExactName(const ngx_http_addr_conf_t& servers, string_view name) {
  if (servers.virtual_names == nullptr || servers.virtual_names->names.hash.buckets == nullptr)
    return nullptr;
  const ngx_str_t key = Str(name);
  return ngx_hash_find(&servers.virtual_names->names.hash, ngx_hash_key(key.data, key.len),
                       key.data, key.len);
}

// The operator's own block for the very name comes first.
bool MayGoToSites(const ngx_http_addr_conf_t& servers, string_view name) {
  return FindExactName(servers, kSitesName) != nullptr && FindExactName(servers, name) == nullptr;
}

// Returns the servers of the listener that a connection to `entry` would reach, or null.
const ngx_http_addr_conf_t* ServersAt(Entry& entry) {
  if (entry.servers != nullptr) return entry.servers;
  for (const ngx_listening_t& listener : std::span(
           static_cast<ngx_listening_t*>(ngx_cycle->listening.elts), ngx_cycle->listening.nelts)) {
    if (listener.handler != ngx_http_init_connection || listener.sockaddr->sa_family != AF_INET ||
        reinterpret_cast<sockaddr_in*>(listener.sockaddr)->sin_port != entry.address.sin_port)
      continue;
    const auto& port = *static_cast<ngx_http_port_t*>(listener.servers);
    for (const ngx_http_in_addr_t& one :
         std::span(static_cast<ngx_http_in_addr_t*>(port.addrs), port.naddrs)) {
      if (one.addr == entry.address.sin_addr.s_addr) return entry.servers = &one.conf;
      if (one.addr == INADDR_ANY) entry.servers = &one.conf;
    }
  }
  return entry.servers;
}

ngx_http_core_srv_conf_t* FindServer(ngx_http_request_t* r, const ngx_http_addr_conf_t& servers,
                                     ngx_str_t name) {
  ngx_http_virtual_names_t* names = servers.virtual_names;
  if (names == nullptr) return servers.default_server;
  if (void* found = ngx_hash_find_combined(&names->names, ngx_hash_key(name.data, name.len),
                                           name.data, name.len))
    return static_cast<ngx_http_core_srv_conf_t*>(found);
  for (const ngx_http_server_name_t& pattern : std::span(names->regex, names->nregex)) {
    if (ngx_http_regex_exec(r, pattern.regex, &name) == NGX_OK) return pattern.server;
  }
  return servers.default_server;
}

ngx_http_ssl_srv_conf_t& TlsOf(const ngx_http_core_srv_conf_t& server) {
  return *static_cast<ngx_http_ssl_srv_conf_t*>(
      ngx_http_get_module_srv_conf(server.ctx, ngx_http_ssl_module));
}

void UseServer(ngx_http_request_t* r, const ngx_http_core_srv_conf_t& server) {
  r->srv_conf = server.ctx->srv_conf;
  r->loc_conf = server.ctx->loc_conf;
}

void UseClientAddress(RequestState& state) {
  ngx_connection_t& connection = *state.r->connection;
  ngx_addr_t client = {.name = Str(View(state.request->client))};
  if (ngx_parse_addr(state.r->pool, &client, client.name.data, client.name.len) != NGX_OK) return;
  state.peer_address = {connection.sockaddr, connection.socklen, connection.addr_text};
  connection.sockaddr = client.sockaddr;
  connection.socklen = client.socklen;
  connection.addr_text = Copy(state.r->pool, View(client.name));
}

// Puts a line of the client's back, in place of the edge's if that has one which is not yet
// replaced. Returns false if nginx refuses the line, and has then answered.
bool Restore(ngx_http_request_t* r, const uptier_field& line, bool may_replace) {
  const ngx_str_t value = Copy(r->pool, View(line.value));
  bool is_replaced = false;
  ForEachHeader(r->headers_in.headers, [&](ngx_table_elt_t& header) {
    if (!may_replace || is_replaced || !SameName(View(header.key), View(line.name))) return;
    header.value = value;
    is_replaced = true;
  });
  if (is_replaced) return true;
  auto* header = static_cast<ngx_table_elt_t*>(ngx_list_push(&r->headers_in.headers));
  if (header == nullptr) throw std::bad_alloc();
  const ngx_str_t name = Copy(r->pool, View(line.name));
  u_char* lower = NewArray<u_char>(r->pool, name.len).data();
  *header = {ngx_hash_strlow(lower, name.data, name.len), name, value, lower};
  auto& core = *static_cast<ngx_http_core_main_conf_t*>(
      ngx_http_get_module_main_conf(r, ngx_http_core_module));
  const auto* known = static_cast<ngx_http_header_t*>(
      ngx_hash_find(&core.headers_in_hash, header->hash, lower, name.len));
  return known == nullptr || known->handler(r, header, known->offset) == NGX_OK;
}

bool RestoreOriginals(ngx_http_request_t* r, Fields originals) {
  for (size_t i = 0; i < originals.size(); ++i) {
    const string_view name = View(originals[i].name);
    if (IsEndToEnd(name) && !Restore(r, originals[i], ValueOf(originals.first(i), name).empty()))
      return false;
  }
  return true;
}

// Parses `target` as the request's URL. Returns a phase handler's result.
ngx_int_t UseTarget(ngx_http_request_t* r, string_view target) {
  if (target == View(r->unparsed_uri) && !r->complex_uri) return NGX_DECLINED;
  const ngx_str_t url = Copy(r->pool, target);
  r->uri_start = url.data;
  r->uri_end = url.data + url.len;
  r->args_start = r->uri_ext = nullptr;
  r->args = r->exten = {};
  r->complex_uri = r->quoted_uri = r->plus_in_uri = r->empty_path_in_uri = 0;
  if (ngx_http_parse_uri(r) != NGX_OK) return NGX_HTTP_BAD_REQUEST;
  // If this fails, it has answered.
  return ngx_http_process_request_uri(r) == NGX_OK ? NGX_DECLINED : NGX_DONE;
}

bool IsTrusted(const ngx_connection_t& connection, uptier_node* node) {
  std::array<char, 65> name = {};
  int size = 0;
  // nginx has verified the certificate.
  if (X509* certificate = connection.ssl == nullptr
                              ? nullptr
                              : SSL_get_peer_certificate(connection.ssl->connection)) {
    size = X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                     name.data(), name.size());
    X509_free(certificate);
  }
  return uptier_trusts(node, connection.sockaddr,
                       {name.data(), static_cast<size_t>(std::max(size, 0))});
}

// The reply's filter tells the edge to try its next hop.
ngx_int_t Decline(RequestState& state) {
  state.request->source = UPTIER_PEER_DECLINED;
  state.r->error_page = 1;
  return NGX_HTTP_BAD_GATEWAY;
}

ngx_int_t PlacePeersRequest(ngx_http_request_t* r, Config& config) {
  if (!IsTrusted(*r->connection, config.node)) return NGX_HTTP_CLOSE;
  if (config.beside_varnish) return NGX_DECLINED;
  uptier_arrival arrival = ArrivalOf(r);
  arrival.from_peer = true;
  RequestState& state = BeginAs(r, arrival);
  const uptier_request& request = *state.request;
  if (request.source == UPTIER_PEER_DECLINED || r->headers_in.host == nullptr)
    return Decline(state);
  if (request.source == UPTIER_PEER_RELAY) return NGX_DECLINED;

  Entry& entry = View(request.scheme) == "https" ? config.https_entry : config.http_entry;
  const ngx_str_t hostname = Copy(r->pool, View(request.hostname));
  const ngx_http_core_srv_conf_t* server = config.sites;
  if (server == nullptr) {
    const ngx_http_addr_conf_t* servers = ServersAt(entry);
    if (servers == nullptr) return Decline(state);
    server = FindServer(r, *servers, hostname);
    // Such a block would take the peer's certificate for the client's.
    if (servers->ssl && TlsOf(*server).verify != 0) return Decline(state);
  }
  state.entry = &entry;
  r->headers_in.server = r->headers_in.host->value = hostname;
  UseServer(r, *server);
  UseClientAddress(state);
  // The block of sites mode would pass on what the edge's block has taken out.
  if (config.sites == nullptr && !RestoreOriginals(r, View(request.originals))) return NGX_DONE;
  return UseTarget(r, View(request.target));
}

// Reads `Uptier-Connect: KIND ENDPOINT HOSTNAME READ_TIMEOUT_MS keep|close`.
ngx_int_t PlaceRoutersRequest(ngx_http_request_t* r) {
  uptier_arrival arrival = ArrivalOf(r);
  const Fields fields = View(arrival.fields);
  string_view connect = ValueOf(fields, "Uptier-Connect");
  if (connect.empty() || !ConfigOf(r).beside_varnish) {
    // It is from an old worker or VCL, which has no module, and goes straight to the origin.
    arrival.hostname = Text(ValueOf(fields, "Uptier-Site"));
    arrival.scheme = Text(ValueOf(fields, "Uptier-Scheme"));
    r->keepalive = 0;
    BeginAs(r, arrival);
    return NGX_DECLINED;
  }
  const bool is_peer = table::TakeItem(connect) == "peer";
  const string_view endpoint = table::TakeItem(connect);
  arrival.hostname = Text(table::TakeItem(connect));
  const std::optional<uint64_t> timeout_ms = table::ParseNumber(table::TakeItem(connect));
  // Varnish pipes a client's whole connection, so a second request could forge its headers.
  if (table::TakeItem(connect) != "keep") r->keepalive = 0;

  RequestState& state = BeginAs(r, arrival);
  state.tls_only = true;
  r->error_page = 1;
  const uptier_hop* hop =
      state.request == nullptr ? nullptr : uptier_find_hop(state.request, Text(endpoint), is_peer);
  if (hop == nullptr || !timeout_ms) return NGX_HTTP_BAD_GATEWAY;
  uptier_hop& given = New(r->pool, *hop);
  given.first_byte_timeout_ms = given.read_timeout_ms =
      static_cast<int64_t>(std::min<uint64_t>(*timeout_ms, INT32_MAX));
  state.given_hop = &given;
  return NGX_DECLINED;
}

uint64_t UploadLimit(const RequestState& state) {
  if (state.request->max_upload_bytes != 0) return state.request->max_upload_bytes;
  return RoleOf(state.r->srv_conf) == Role::kSites ? kMostUploadBytes : UINT64_MAX;
}

bool IsRouted(ngx_http_request_t* r) {
  return RoleOf(r->loc_conf) == Role::kRouted ||
         ProxyConfigOf(r->loc_conf).upstream == ConfigOf(r).upstream;
}

ngx_int_t LimitUpload(ngx_http_request_t* r, ngx_chain_t* in) {
  RequestState* state = r->headers_in.chunked ? FindState(r) : nullptr;
  if (state != nullptr && state->request != nullptr && IsRouted(r)) {
    for (const ngx_chain_t* link = in; link != nullptr; link = link->next)
      state->uploaded_bytes += ngx_buf_size(link->buf);
    if (state->uploaded_bytes > UploadLimit(*state)) {
      r->lingering_close = 1;
      return NGX_HTTP_REQUEST_ENTITY_TOO_LARGE;
    }
  }
  return next_body_filter(r, in);
}

ngx_int_t Refuse(ngx_http_request_t* r, ngx_int_t status, const char* why) {
  ngx_log_error(NGX_LOG_ERR, r->connection->log, 0, "uptier: %s", why);
  r->expect_tested = 1;
  return status;
}

}  // namespace

std::string ServerNameOf(const SSL* ssl) {
  const char* sent = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name);
  std::string name = sent == nullptr ? "" : sent;
  std::ranges::transform(name, name.begin(), table::Lower);
  return name;
}

ngx_int_t PlaceRequest(ngx_http_request_t* r) {
  Config& config = ConfigOf(r);
  const Role role = RoleOf(r->srv_conf);
  if (role == Role::kGate) return PlacePeersRequest(r, config);
  if (role == Role::kRouter) return PlaceRoutersRequest(r);
  if (config.sites != nullptr && role != Role::kSites && r->headers_in.server.len > 0 &&
      MayGoToSites(*r->http_connection->addr_conf, View(r->headers_in.server)) &&
      Begin(r).request != nullptr)
    UseServer(r, *config.sites);
  return NGX_DECLINED;
}

int PlaceHandshake(SSL* ssl, int* alert, void* argument) {
  const auto& connection = *static_cast<ngx_connection_t*>(ngx_ssl_get_connection(ssl));
  if (connection.ssl->handshaked) return ngx_http_ssl_servername(ssl, alert, argument);
  auto& http = *static_cast<ngx_http_connection_t*>(connection.data);
  const Config& config = ConfigOf(http.conf_ctx->main_conf);
  const std::string name = ServerNameOf(ssl);
  SSL_CTX* context = TlsOf(*config.sites).ssl.ctx;
  if (context == nullptr || !MayGoToSites(*http.addr_conf, name) ||
      uptier_find_site(config.node, Text(name)).size == 0)
    return ngx_http_ssl_servername(ssl, alert, argument);
  http.conf_ctx = config.sites->ctx;
  if (SSL_set_SSL_CTX(ssl, context) == nullptr) return SSL_TLSEXT_ERR_ALERT_FATAL;
  SSL_set_verify(ssl, SSL_CTX_get_verify_mode(context), SSL_CTX_get_verify_callback(context));
  return SSL_TLSEXT_ERR_OK;
}

ngx_int_t RefuseRequest(ngx_http_request_t* r) {
  if (!IsRouted(r)) return NGX_DECLINED;
  const RequestState& state = Begin(r);
  if (state.tls_only) return NGX_DECLINED;
  if (state.request == nullptr) {
    if (RoleOf(r->srv_conf) == Role::kSites) return NGX_HTTP_MISDIRECTED_REQUEST;
    if (ValueAt(r, ConfigOf(r).unregistered_variable) != kUpstreamUrl) return NGX_DECLINED;
    return Refuse(r, NGX_HTTP_BAD_GATEWAY, "this hostname is not registered");
  }
  if (state.request->source == UPTIER_PEER_DECLINED) return NGX_HTTP_BAD_GATEWAY;
  if (r->headers_in.content_length_n > 0 &&
      static_cast<uint64_t>(r->headers_in.content_length_n) > UploadLimit(state))
    return Refuse(r, NGX_HTTP_REQUEST_ENTITY_TOO_LARGE, "the upload is over the site's max_upload");
  if (const int status = state.request->refusal; status != 0) {
    return Refuse(r, status,
                  status == 508 ? "the origin leads back to this CDN"
                                : "the path could leave the origin's path_prefix");
  }
  return NGX_DECLINED;
}

void AddUploadFilter() {
  next_body_filter = std::exchange(ngx_http_top_request_body_filter, LimitUpload);
}

}  // namespace uptier::nginx
