#include "edge/nginx/module/request_state.h"

namespace uptier::nginx {
namespace {

void EndRequest(void* data) {
  const RequestState& state = *static_cast<RequestState*>(data);
  if (state.request != nullptr) uptier_end(state.request);
  if (state.peer_address.sockaddr == nullptr) return;
  ngx_connection_t& connection = *state.r->connection;
  connection.sockaddr = state.peer_address.sockaddr;
  connection.socklen = state.peer_address.socklen;
  connection.addr_text = state.peer_address.name;
}

}  // namespace

RequestState* FindState(ngx_http_request_t* r) {
  void*& context = r->ctx[ngx_http_uptier_module.ctx_index];
  const bool was_cleared = r->internal || r->filter_finalize;
  // An internal redirect or a filter's own error clears every module's context, but not the pool.
  for (const ngx_pool_cleanup_t* cleanup = r->pool->cleanup;
       context == nullptr && was_cleared && cleanup != nullptr; cleanup = cleanup->next) {
    if (cleanup->handler == EndRequest && static_cast<RequestState*>(cleanup->data)->r == r)
      context = cleanup->data;
  }
  return static_cast<RequestState*>(context);
}

RequestState* PeersState(ngx_http_request_t* r) {
  RequestState* state = FindState(r->main);
  return state != nullptr && state->is_from_peer() ? state : nullptr;
}

bool IsEndToEnd(string_view name) {
  return !table::IsTierField(name) && !SameName(name.substr(0, 3), "If-") &&
         !IsAnyOf(name, {"Connection", "Content-Length", "Expect", "Host", "Keep-Alive", "Range",
                         "TE", "Transfer-Encoding", "Upgrade", "X-Forwarded-For", "X-Real-IP"});
}

uptier_arrival ArrivalOf(ngx_http_request_t* r) {
  size_t count = 0;
  ForEachHeader(r->main->headers_in.headers, [&](const ngx_table_elt_t&) { ++count; });
  const std::span<uptier_field> fields = NewArray<uptier_field>(r->pool, count);
  count = 0;
  ForEachHeader(r->main->headers_in.headers, [&](const ngx_table_elt_t& header) {
    fields[count++] = {Text(View(header.key)), Text(View(header.value))};
  });
  const auto& server = *static_cast<ngx_http_core_srv_conf_t*>(
      ngx_http_get_module_srv_conf(r, ngx_http_core_module));
  return {.from_peer = PeersState(r) != nullptr,
          .hostname =
              Text(View(r->headers_in.server.len > 0 ? r->headers_in.server : server.server_name)),
          .scheme = Text(r->connection->ssl != nullptr ? "https" : "http"),
          .client = Text(View(r->connection->addr_text)),
          .method = Text(View(r->method_name)),
          .target = Text(View(r->unparsed_uri)),
          .fields = ListOf(fields)};
}

RequestState& BeginAs(ngx_http_request_t* r, const uptier_arrival& arrival) {
  ngx_pool_cleanup_t* cleanup = ngx_pool_cleanup_add(r->pool, 0);
  if (cleanup == nullptr) throw std::bad_alloc();
  RequestState& state = New<RequestState>(r->pool, {.r = r});
  cleanup->handler = EndRequest;
  cleanup->data = r->ctx[ngx_http_uptier_module.ctx_index] = &state;
  state.request = uptier_begin(ConfigOf(r).node, &arrival);
  return state;
}

RequestState& Begin(ngx_http_request_t* r) {
  RequestState* state = FindState(r);
  return state != nullptr ? *state : BeginAs(r, ArrivalOf(r));
}

}  // namespace uptier::nginx
