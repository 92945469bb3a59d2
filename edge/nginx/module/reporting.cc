#include "edge/nginx/module/reporting.h"

#include "edge/nginx/module/fetch.h"

namespace uptier::nginx {
namespace {

uptier_lookup LookupOf(const Fetch* fetch) {
  switch (fetch == nullptr ? 0 : fetch->upstream->cache_status) {
    case NGX_HTTP_CACHE_HIT:
    case NGX_HTTP_CACHE_UPDATING:
      return UPTIER_HIT;
    case NGX_HTTP_CACHE_STALE:
      return fetch->has_started ? UPTIER_STALE_ON_ERROR : UPTIER_HIT;
    case NGX_HTTP_CACHE_MISS:
      return UPTIER_MISS;
    case NGX_HTTP_CACHE_EXPIRED:
    case NGX_HTTP_CACHE_REVALIDATED:
      return UPTIER_EXPIRED;
    default:
      return UPTIER_NO_LOOKUP;
  }
}

}  // namespace

const uptier_answer& AnswerOf(RequestState& state) {
  if (state.answer != nullptr) return *state.answer;
  const ngx_http_request_t& r = *state.r;
  const ngx_time_t& now = *const_cast<ngx_time_t*>(ngx_timeofday());
  const int64_t taken_ms =
      (now.sec - r.start_sec) * 1000 + static_cast<int64_t>(now.msec - r.start_msec);
  state.answer = &New<uptier_answer>(
      r.pool, {static_cast<int>(r.err_status != 0 ? r.err_status : r.headers_out.status),
               LookupOf(state.fetch), uptier_describe_fetch(state.request),
               std::max<int64_t>(taken_ms, 0)});
  return *state.answer;
}

ngx_int_t CountRequest(ngx_http_request_t* r) {
  RequestState* state = r == r->main ? FindState(r) : nullptr;
  // What comes through the router is counted by the Varnish that sent it.
  if (state != nullptr && state->request != nullptr && RoleOf(r->srv_conf) != Role::kRouter) {
    const off_t body = r->connection->sent - static_cast<off_t>(r->header_size);
    uptier_count(state->request, &AnswerOf(*state), std::max<off_t>(body, 0));
  }
  return NGX_OK;
}

}  // namespace uptier::nginx
