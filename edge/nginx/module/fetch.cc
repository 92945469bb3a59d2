#include "edge/nginx/module/fetch.h"

#include <utility>

#include "edge/nginx/module/cache_lookup.h"
#include "edge/nginx/module/connection_pool.h"
#include "edge/nginx/module/reply_head.h"

namespace uptier::nginx {
namespace {

ngx_int_t CreateRequest(ngx_http_request_t* r) {
  Fetch& fetch = FetchOf(r);
  BeforeFetch(fetch);
  return fetch.create_request(r);
}

// The proxy module replaces this callback as it reads, so it is put back after each use.
ngx_int_t ProcessHead(ngx_http_request_t* r) {
  Fetch& fetch = FetchOf(r);
  const ngx_int_t result =
      r->cache != nullptr && r->cached ? ProcessStoredHead(fetch) : ProcessFetchedHead(fetch);
  r->upstream->process_header = ProcessHead;
  return result;
}

ngx_int_t ReinitRequest(ngx_http_request_t* r) {
  const ngx_int_t result = FetchOf(r).reinit_request(r);
  r->upstream->process_header = ProcessHead;
  return result;
}

void FinalizeRequest(ngx_http_request_t* r, ngx_int_t status) {
  // The edge has the error pages, and must learn that the origin gave no answer.
  if (status >= NGX_HTTP_SPECIAL_RESPONSE && PeersState(r) != nullptr) r->error_page = 1;
  // nginx would remember only the status of its own error, so no purge could clear that.
  if (status == NGX_HTTP_BAD_GATEWAY || status == NGX_HTTP_GATEWAY_TIME_OUT)
    r->upstream->cacheable = 0;
  const Fetch& fetch = FetchOf(r);
  if (const ngx_http_upstream_state_t* last = r->upstream->state;
      last != nullptr && !fetch.state->tls_only)
    uptier_received(fetch.request, static_cast<int>(last->status), last->response_length);
  fetch.finalize_request(r, status);
}

void AdaptSettings(Fetch& fetch) {
  ngx_http_upstream_conf_t& settings = fetch.settings;
  settings.upstream = ConfigOf(fetch.r).upstream;
  // The library decides when to stop, and never sends a write twice.
  settings.next_upstream = NGX_HTTP_UPSTREAM_FT_ERROR | NGX_HTTP_UPSTREAM_FT_TIMEOUT |
                           NGX_HTTP_UPSTREAM_FT_INVALID_HEADER |
                           NGX_HTTP_UPSTREAM_FT_NON_IDEMPOTENT;
  settings.next_upstream_tries = settings.next_upstream_timeout = 0;
  // A peer's word that the origin failed reaches nginx as an invalid header.
  if ((settings.cache_use_stale & NGX_HTTP_UPSTREAM_FT_ERROR) != 0)
    settings.cache_use_stale |= NGX_HTTP_UPSTREAM_FT_INVALID_HEADER;
  settings.ignore_headers |= NGX_HTTP_UPSTREAM_IGN_XA_LIMIT_RATE | NGX_HTTP_UPSTREAM_IGN_XA_CHARSET;
  if (fetch.state->is_from_peer()) {
    // The edge's block edits the reply, once it has decided from all of it whether to store it.
    static ngx_hash_elt_t* no_names = nullptr;
    settings.hide_headers_hash = {&no_names, 1};
    settings.intercept_errors = 0;
    fetch.upstream->rewrite_redirect = nullptr;
    fetch.upstream->rewrite_cookie = nullptr;
  }

  // A head that one cache could read must still fit with the tiers' own lines.
  settings.buffer_size += kRoomForTiers;
  settings.busy_buffers_size = std::max(settings.busy_buffers_size, MostHeadBytes(fetch));
  settings.temp_file_write_size = std::max(settings.temp_file_write_size, MostHeadBytes(fetch));
}

void ReadRequest(Fetch& fetch) {
  const ngx_buf_t& made = *fetch.upstream->request_bufs->buf;
  const string_view bytes = View(made.pos, made.last);
  const size_t size = table::HeadSize(bytes);
  const Head head = SplitHead(fetch.r->pool, bytes.substr(0, size));
  fetch.method = head.first_line.substr(0, head.first_line.find(' '));
  fetch.url = View(fetch.upstream->uri);
  fetch.fields = head.fields;
  fetch.body = bytes.substr(size);
}

// Varnish has made the request for its hop already.
uptier_message PassOn(const Fetch& fetch) {
  const std::span<uptier_field> fields = NewArray<uptier_field>(fetch.r->pool, fetch.fields.size());
  const auto end =
      std::ranges::remove_copy_if(fetch.fields, fields.begin(), [&](const uptier_field& field) {
        return fetch.hop->is_peer ? SameName(View(field.name), "Uptier-Connect")
                                  : uptier_is_tier_field(field.name);
      }).out;
  return {Text(fetch.url), ListOf(std::span(fields.begin(), end))};
}

void WriteRequest(Fetch& fetch) {
  const uptier_message message =
      fetch.state->tls_only ? PassOn(fetch)
                            : uptier_forward(fetch.request, Text(fetch.url), ListOf(fetch.fields));
  fetch.asks_to_upgrade = !ValueOf(View(message.fields), "Upgrade").empty();
  constexpr string_view kVersion = " HTTP/1.1\r\n";
  const size_t size = fetch.method.size() + 1 + message.url.size + kVersion.size() +
                      SizeOfLines(View(message.fields)) + fetch.body.size();
  ngx_buf_t& buffer = *fetch.upstream->request_bufs->buf;
  buffer.start = buffer.pos = NewArray<u_char>(fetch.r->pool, size).data();
  u_char* out = Write(buffer.start, {fetch.method, " ", View(message.url), kVersion});
  buffer.last = buffer.end = Write(WriteLines(out, View(message.fields)), {fetch.body});
}

void UseTls(Fetch& fetch) {
  const uptier_hop& hop = *fetch.hop;
  fetch.upstream->ssl = hop.tls_name.size > 0 ? 1 : 0;
  fetch.upstream->schema = Str(hop.tls_name.size > 0 ? "https://" : "http://");
  if (hop.tls_name.size == 0) return;
  const Config& config = ConfigOf(fetch.r);
  const ngx_http_upstream_conf_t& tls = hop.is_peer ? *config.peer_tls : *config.origin_tls;
  ngx_http_upstream_conf_t& settings = fetch.settings;
  settings.ssl = tls.ssl;
  settings.ssl_verify = 1;
  settings.ssl_server_name = hop.is_peer ? 0 : 1;
  settings.ssl_name = nullptr;
  settings.ssl_session_reuse = tls.ssl_session_reuse;
  settings.ssl_certificate = tls.ssl_certificate;
  settings.ssl_certificate_key = tls.ssl_certificate_key;
  settings.ssl_passwords = tls.ssl_passwords;
  fetch.upstream->ssl_name = Copy(fetch.r->pool, View(hop.tls_name));
}

ngx_int_t GetPeer(ngx_peer_connection_t* peer, void* data) {
  auto* fetch = static_cast<Fetch*>(data);
  // To have no copy is no fault.
  if (fetch != nullptr && fetch->request->cached_only) DropNextMessage(fetch->r);
  if (fetch == nullptr || fetch->hop == nullptr) return NGX_BUSY;
  const uptier_hop& hop = *fetch->hop;
  fetch->outcome = UPTIER_ANSWERED;
  fetch->settings.connect_timeout = hop.connect_timeout_ms;
  fetch->settings.read_timeout = hop.first_byte_timeout_ms;
  UseTls(*fetch);
  WriteRequest(*fetch);

  peer->sockaddr = const_cast<sockaddr*>(hop.address);
  peer->socklen = hop.address_size;
  peer->name = &New(fetch->r->pool, Copy(fetch->r->pool, View(hop.endpoint)));
  // With no address of its own, the node keeps any proxy_bind for its origins.
  ngx_addr_t* own = ConfigOf(fetch->r).bind_address;
  peer->local = hop.binds ? own : own == nullptr && !hop.is_peer ? fetch->blocks_bind : nullptr;
  peer->cached = 0;
  peer->connection = nullptr;
  return !hop.needs_new_connection && TakeIdleConnection(hop, *peer) ? NGX_DONE : NGX_OK;
}

uptier_outcome WhyFailed(const ngx_http_upstream_t& upstream) {
  const ngx_connection_t* connection = upstream.peer.connection;
  if (connection == nullptr || (connection->sent == 0 && !upstream.peer.cached))
    return UPTIER_UNREACHABLE;
  if (connection->read->timedout || connection->write->timedout) return UPTIER_TIMED_OUT;
  return upstream.peer.cached && upstream.state->bytes_received == 0 ? UPTIER_BROKEN_KEPT
                                                                     : UPTIER_BROKEN;
}

// Varnish picks any other hop itself, but cannot know that a kept connection was to blame.
const uptier_hop* RepeatGivenHop(const Fetch& fetch) {
  if (fetch.outcome != UPTIER_BROKEN_KEPT ||
      (fetch.r->method & (NGX_HTTP_GET | NGX_HTTP_HEAD)) == 0)
    return nullptr;
  uptier_hop& again = New(fetch.r->pool, *fetch.hop);
  again.needs_new_connection = true;
  return &again;
}

void FreePeer(ngx_peer_connection_t* peer, void* data, ngx_uint_t state) {
  Fetch& fetch = *static_cast<Fetch*>(data);
  if (fetch.had_interim_reply && fetch.hop->is_peer) fetch.upstream->keepalive = 0;
  if (state == 0) return KeepIdleConnection(*fetch.hop, *fetch.upstream);
  if (fetch.outcome == UPTIER_ANSWERED) {
    fetch.outcome = WhyFailed(*fetch.upstream);
  } else if (fetch.hop != nullptr) {
    KeepIdleConnection(*fetch.hop, *fetch.upstream);
    fetch.upstream->keepalive = 0;
  }
  fetch.hop =
      fetch.state->tls_only ? RepeatGivenHop(fetch) : uptier_next_hop(fetch.request, fetch.outcome);
  peer->tries = fetch.hop == nullptr ? 0 : 1;
  peer->cached = 0;  // nginx would add a try.
}

// Returns the client's lines that the operator's block did not pass on as they are. The upper
// tier's block must see those, or its keys and access checks would not agree with this one's.
Fields Originals(const Fetch& fetch) {
  if (RoleOf(fetch.r->srv_conf) != Role::kNone) return {};
  const Fields sent = View(ArrivalOf(fetch.r).fields);
  const std::span<uptier_field> originals = NewArray<uptier_field>(fetch.r->pool, sent.size());
  const auto end = std::ranges::copy_if(sent, originals.begin(), [&](const uptier_field& line) {
                     return IsEndToEnd(View(line.name)) &&
                            std::ranges::none_of(fetch.fields, [&](const uptier_field& other) {
                              return SameName(View(line.name), View(other.name)) &&
                                     View(line.value) == View(other.value);
                            });
                   }).out;
  return {originals.begin(), end};
}

const uptier_hop* FirstHop(const Fetch& fetch) {
  if (fetch.state->tls_only) return fetch.state->given_hop;
  ngx_http_request_t* r = fetch.r;
  const uptier_miss miss = {
      .url = Text(fetch.url),
      .replay = ValueAt(r, ConfigOf(r).replay_variable) == "1",
      .pass = RoleOf(r->srv_conf) == Role::kRouter || !fetch.body.empty(),
      .is_write = !IsAnyOf(fetch.method, {"GET", "HEAD"}),
      .has_stale_copy = fetch.upstream->cache_status == NGX_HTTP_CACHE_EXPIRED,
      .timeout_ms = static_cast<int64_t>(fetch.block->read_timeout),
      .originals = ListOf(Originals(fetch)),
      .client = Text(View(r->connection->addr_text))};
  return uptier_first_hop(fetch.request, &miss);
}

}  // namespace

bool GoesToUptier(ngx_http_request_t* r) {
  const ngx_http_upstream_srv_conf_t* ours = ConfigOf(r).upstream;
  const ngx_http_upstream_t& upstream = *r->upstream;
  if (upstream.resolved != nullptr) return View(upstream.resolved->host) == View(ours->host);
  return upstream.conf != nullptr && upstream.conf->upstream == ours;
}

Fetch* AttachFetch(ngx_http_request_t* r) {
  if (!GoesToUptier(r)) return nullptr;
  RequestState& state = Begin(r);
  ngx_http_upstream_t& upstream = *r->upstream;
  if (state.request == nullptr || state.request->source == UPTIER_PEER_DECLINED) return nullptr;
  if (state.fetch != nullptr && state.fetch->upstream == &upstream) return state.fetch;
  Fetch& fetch = New<Fetch>(
      r->pool, {.state = &state,
                .r = r,
                .upstream = &upstream,
                .request = state.request,
                .block = upstream.conf,
                .settings = *upstream.conf,
                .create_request = std::exchange(upstream.create_request, CreateRequest),
                .reinit_request = std::exchange(upstream.reinit_request, ReinitRequest),
                .parse_head = std::exchange(upstream.process_header, ProcessHead),
                .finalize_request = std::exchange(upstream.finalize_request, FinalizeRequest)});
  AdaptSettings(fetch);
  upstream.conf = &fetch.settings;
  upstream.resolved = nullptr;  // Or nginx would search all its upstreams for the name.
  return state.fetch = &fetch;
}

ngx_int_t StartFetch(ngx_http_request_t* r, ngx_http_upstream_srv_conf_t* upstream) {
  ngx_peer_connection_t& peer = r->upstream->peer;
  Fetch* fetch = AttachFetch(r);
  peer.data = fetch;
  peer.name = &upstream->host;
  peer.tries = 1;
  peer.get = GetPeer;
  peer.free = FreePeer;
  peer.set_session = [](ngx_peer_connection_t* used, void* data) {
    return ResumeTlsSession(*static_cast<Fetch*>(data)->hop, used->connection);
  };
  peer.save_session = [](ngx_peer_connection_t* used, void* data) {
    if (const uptier_hop* hop = static_cast<Fetch*>(data)->hop)
      SaveTlsSession(*hop, used->connection);
  };
  if (fetch == nullptr) return NGX_OK;
  fetch->has_started = true;
  fetch->blocks_bind = peer.local;
  ReadRequest(*fetch);
  fetch->hop = FirstHop(*fetch);
  if (fetch->hop == nullptr) fetch->outcome = UPTIER_UNREACHABLE;
  return NGX_OK;
}

}  // namespace uptier::nginx
