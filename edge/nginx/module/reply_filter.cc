#include "edge/nginx/module/reply_filter.h"

#include <array>
#include <optional>
#include <utility>

#include "edge/nginx/module/fetch.h"
#include "edge/nginx/module/reporting.h"

namespace uptier::nginx {
namespace {

ngx_http_output_header_filter_pt next_header_filter;

ngx_table_elt_t* AddHeader(ngx_http_request_t* r, string_view name, string_view value) {
  auto* header = static_cast<ngx_table_elt_t*>(ngx_list_push(&r->headers_out.headers));
  if (header == nullptr) throw std::bad_alloc();
  *header = {.hash = 1, .key = Str(name), .value = Copy(r->pool, value)};
  return header;
}

// nginx's own Date is the time of sending, from which a later cache would count the age again.
void AddAge(const Fetch& fetch) {
  ngx_http_request_t* r = fetch.r;
  const time_t age = std::max<time_t>(ngx_time() - fetch.born, 0);
  if (age == 0 && !r->cached) return;
  std::array<u_char, 32> text = {};
  AddHeader(r, "Age", View(text.data(), ngx_sprintf(text.data(), "%T", age)));
  if (age > 0 && r->headers_out.date == nullptr)
    r->headers_out.date =
        AddHeader(r, "Date", View(text.data(), ngx_http_time(text.data(), fetch.born)));
}

// A peer gets the headers that the block hides, but for two. AddAge gives it a truer Date, and an
// edge with another configuration must not pass on a cookie that the block stores because it hides
// it.
void HideFromPeer(const Fetch& fetch) {
  ngx_http_request_t* r = fetch.r;
  ngx_hash_t hidden = fetch.block->hide_headers_hash;
  const bool is_shared = r->cached || fetch.upstream->cacheable;
  ForEachHeader(r->headers_out.headers, [&](ngx_table_elt_t& header) {
    if (is_shared && SameName(View(header.key), "Set-Cookie") &&
        ngx_hash_find(&hidden, header.hash, header.lowcase_key, header.key.len) != nullptr)
      header.hash = 0;
  });
  if (r->headers_out.date != nullptr) std::exchange(r->headers_out.date, nullptr)->hash = 0;
}

// Gives the modules that finish a reply for a browser their default settings, under which they
// change nothing. So what a block says to browsers does not decide what an edge keeps, and
// `add_header` and `sub_filter` apply only once.
void SkipFinishing(ngx_http_request_t* r) {
  const std::span<void*> blocks = NewArray<void*>(r->pool, ngx_http_max_module);
  const std::span<void*> defaults = ConfigOf(r).unfinishing;
  for (size_t i = 0; i < blocks.size(); ++i)
    blocks[i] = defaults[i] != nullptr ? defaults[i] : r->loc_conf[i];
  r->loc_conf = blocks.data();
}

// `answer` is the fetch whose reply this is, or null if nginx made the reply itself.
std::optional<uptier_provenance> ProvenanceOf(const RequestState& state, const Fetch* answer) {
  if (answer != nullptr) {
    const ngx_uint_t status = answer->upstream->cache_status;
    return status == NGX_HTTP_CACHE_STALE || status == NGX_HTTP_CACHE_UPDATING ? UPTIER_STALE
                                                                               : UPTIER_FRESH;
  }
  if (state.request->source == UPTIER_PEER_DECLINED) return UPTIER_OWN_ERROR;
  const ngx_uint_t status = state.r->headers_out.status;
  if (status == NGX_HTTP_INTERNAL_SERVER_ERROR || status == NGX_HTTP_SERVICE_UNAVAILABLE)
    return UPTIER_OWN_ERROR;
  if (state.fetch != nullptr &&
      (status == NGX_HTTP_BAD_GATEWAY || status == NGX_HTTP_GATEWAY_TIME_OUT))
    return UPTIER_NO_ANSWER;
  return std::nullopt;
}

void AnswerPeer(const RequestState& state, const Fetch* answer) {
  ngx_http_request_t* r = state.r;
  SkipFinishing(r);
  const std::optional<uptier_provenance> provenance = ProvenanceOf(state, answer);
  if (!provenance) return;
  // A later filter may still turn the reply into a 304.
  const bool is_conditional = answer != nullptr && (r->headers_in.if_none_match != nullptr ||
                                                    r->headers_in.if_modified_since != nullptr);
  const uptier_reply reply = {
      .status = is_conditional ? NGX_HTTP_NOT_MODIFIED : static_cast<int>(r->headers_out.status),
      .provenance = *provenance,
      .stored = ListOf(answer != nullptr ? answer->reply : Fields())};
  for (const uptier_field& field : View(uptier_reply_to_peer(state.request, &reply)))
    AddHeader(r, View(field.name), View(field.value));
}

string_view WhatFailed(const Fetch* fetch) {
  if (fetch == nullptr || fetch->outcome == UPTIER_UNREACHABLE) return "unreachable";
  return fetch->outcome == UPTIER_TIMED_OUT ? "timeout" : "broken";
}

ngx_int_t FinishHeader(ngx_http_request_t* r) {
  RequestState* state = FindState(r);
  if (state == nullptr) return next_header_filter(r);
  const Fetch* fetch = state->fetch;
  const bool is_answer = fetch != nullptr && fetch->upstream == r->upstream &&
                         !fetch->reply.empty() &&
                         r->headers_out.status == fetch->upstream->headers_in.status_n;
  if (state->tls_only) {
    if (!is_answer) AddHeader(r, "Uptier-Failed", WhatFailed(fetch));
    return next_header_filter(r);
  }
  const bool to_peer = r == r->main && state->is_from_peer();
  if (fetch != nullptr || to_peer) {
    ForEachHeader(r->headers_out.headers, [&](ngx_table_elt_t& header) {
      const string_view name = View(header.key);
      if (uptier_is_private(Text(name)) || (to_peer && SameName(name.substr(0, 8), "X-Accel-")))
        header.hash = 0;
    });
  }
  if (is_answer && to_peer) HideFromPeer(*fetch);
  if (is_answer) AddAge(*fetch);
  if (r == r->main && state->request != nullptr && RoleOf(r->srv_conf) != Role::kRouter) {
    const uptier_field path = uptier_cache_status(state->request, &AnswerOf(*state));
    if (path.value.size > 0) AddHeader(r, View(path.name), View(path.value));
  }
  if (to_peer) AnswerPeer(*state, is_answer ? fetch : nullptr);
  return next_header_filter(r);
}

bool FinishesReplies(string_view module) {
  if (!module.starts_with("ngx_http_") || !module.ends_with("_filter_module")) return false;
  module = module.substr(strlen("ngx_http_"), module.size() - strlen("ngx_http__filter_module"));
  return IsAnyOf(module, {"addition", "brotli", "charset", "gzip", "headers", "headers_more", "ssi",
                          "sub", "subs", "userid"});
}

}  // namespace

ngx_int_t AddReplyFilter(ngx_conf_t* cf, Config& config) {
  next_header_filter = std::exchange(ngx_http_top_header_filter, FinishHeader);
  config.unfinishing = NewArray<void*>(cf->pool, ngx_http_max_module);
  std::ranges::fill(config.unfinishing, nullptr);
  for (const ngx_module_t* module : std::span(cf->cycle->modules, cf->cycle->modules_n)) {
    if (!FinishesReplies(module->name)) continue;
    const auto& filter = *static_cast<ngx_http_module_t*>(module->ctx);
    void* outer = filter.create_loc_conf(cf);
    void* inner = filter.create_loc_conf(cf);
    if (outer == nullptr || inner == nullptr ||
        filter.merge_loc_conf(cf, outer, inner) != NGX_CONF_OK)
      return NGX_ERROR;
    config.unfinishing[module->ctx_index] = inner;
  }
  return NGX_OK;
}

}  // namespace uptier::nginx
