#include "edge/varnish/vmod/fetch_task.h"

#include <array>
#include <utility>

#include "edge/varnish/vmod/peer_wait.h"
#include "edge/varnish/vmod/purge_filter.h"

namespace uptier::vmod {
namespace {

// Puts the fetch back as Varnish prepared it, after a reply that is not used.
void DropReply(busyobj& fetch, uintptr_t workspace) {
  VFP_Close(fetch.vfc);
  HTTP_Setup(fetch.beresp, fetch.ws, fetch.vsl, SLT_BerespMethod);
  WS_Reset(fetch.ws, workspace);
}

bool SendAll(int descriptor, string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = send(descriptor, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent <= 0) return false;
    bytes.remove_prefix(sent);
  }
  return true;
}

void ChargePipe(req& client, const v1p_acct& bytes) {
  // Varnish adds to a backend's counters too, under its own lock. This has room for them all.
  static std::array<uint64_t, 128> unread_counters;
  V1P_Charge(&client, &bytes, unread_counters.data());
}

}  // namespace

void FetchTask::End(const vrt_ctx& context) {
  if (request_ && context.bo != nullptr)
    uptier_received(request_.get(), status_, context.bo->acct.beresp_bodybytes);
}

void FetchTask::Begin(const vrt_ctx& context) {
  busyobj& fetch = *context.bo;
  const FieldList fields = FieldsOf(*fetch.bereq);
  const string_view unrouted = ValueOf(fields, kUnrouted);
  method_ = View(fetch.bereq->hd[HTTP_HDR_METHOD]);
  request_ =
      node_.Begin({.from_peer = !ValueOf(fields, kFromPeer).empty() && IsOnTierListener(context),
                   .hostname = Text(unrouted.empty() ? ValueOf(fields, "Uptier-Site") : unrouted),
                   .scheme = Text(ValueOf(fields, "Uptier-Scheme")),
                   .client = Text(ValueOf(fields, "Uptier-Client")),
                   .method = Text(method_),
                   .target = Text(ValueOf(fields, "Uptier-Target")),
                   .fields = ListOf(fields)});
  if (!unrouted.empty()) RemoveIf(*fetch.bereq, IsTierField);
  // The plan may have changed since the lookup.
  if (request_ && request_->source == UPTIER_PEER_DECLINED) request_.reset();
  if (!request_) return;
  first_stamp_ = request_->stamp;
  CheckStaleCopy(fetch);
}

void FetchTask::CheckStaleCopy(busyobj& fetch) {
  can_fall_back_ = false;
  if (fetch.stale_oc == nullptr) return;
  const FieldList stored = FieldsOf(*fetch.wrk, *fetch.stale_oc);
  const uptier_purge_state state = uptier_check_stored(request_.get(), ListOf(stored));
  can_fall_back_ = state == UPTIER_SOFT_PURGED && (fetch.stale_oc->flags & OC_F_HFM) == 0 &&
                   MayServeStale(*fetch.stale_oc, stored, fetch.t_first);
  // After a purge that came since the lookup, a 304 would give the purged body a new stamp.
  if (state == UPTIER_PURGED) {
    http_Unset(fetch.bereq, H_If_None_Match);
    http_Unset(fetch.bereq, H_If_Modified_Since);
  }
}

const uptier_hop* FetchTask::FirstHop(const vrt_ctx& context, bool is_pipe) {
  const busyobj& fetch = *context.bo;
  const http& message = *fetch.bereq;
  // The operator's VCL may have made a write of the request, or rolled this task back.
  if (is_pipe || method_ != View(message.hd[HTTP_HDR_METHOD])) Begin(context);
  failure_ = !request_ || node_.IsOutOfReach(*request_) ? kOwnError : kNoAnswer;
  if (failure_ == kOwnError) return nullptr;

  const bool pass = is_pipe || fetch.uncacheable != 0 || request_->direct ||
                    ValueOf(message, kMayUseTiers).empty();
  const uptier_miss miss = {.url = Text(View(message.hd[HTTP_HDR_URL])),
                            .replay = true,
                            .pass = pass,
                            .has_stale_copy = can_fall_back_ || fetch.is_bgfetch != 0,
                            .lookup = Text(pass ? "none" : ValueOf(message, "Uptier-Lookup"))};
  const uptier_hop* hop = uptier_first_hop(request_.get(), &miss);
  // Each return (retry) of the operator's passes over one more upper tier.
  for (unsigned i = 0; i < fetch.retries && !pass && hop != nullptr && hop->is_peer; ++i)
    hop = uptier_next_hop(request_.get(), UPTIER_PASSED_OVER);
  return hop;
}

bool FetchTask::GetReply(const vrt_ctx& context) {
  const bool is_answered = TryHops(context);
  // VCL that retries on an error may count on Varnish to refuse that for a request with a body.
  if (!ValueOf(*context.bo->bereq, kBodyHeld).empty()) context.bo->no_retry = "req.body not cached";
  return is_answered;
}

bool FetchTask::TryHops(const vrt_ctx& context) {
  busyobj& fetch = *context.bo;
  is_peers_stale_copy_ = false;
  for (const uptier_hop* hop = FirstHop(context, false); hop != nullptr;) {
    std::optional<PeerWait> wait;
    if (hop->is_peer && fetch.uncacheable == 0) wait.emplace(View(request_->hostname));
    const uintptr_t workspace = WS_Snapshot(fetch.ws);
    std::optional<uptier_outcome> outcome =
        exchange_.emplace(node_, fetch, *request_, *hop, false).Send();
    if (outcome == UPTIER_ANSWERED) outcome = exchange_->Receive();
    if (outcome == UPTIER_ANSWERED && Accept(fetch, *hop)) return true;

    DropReply(fetch, workspace);
    exchange_.reset();
    failure_ = outcome == UPTIER_TIMED_OUT ? kTimedOut : kNoAnswer;
    if (!outcome && fetch.no_retry == nullptr) failure_ = kOwnError;
    hop = outcome ? uptier_next_hop(request_.get(), *outcome) : nullptr;
    if (fetch.no_retry != nullptr) break;  // The client's body is used up.
  }
  return false;
}

bool FetchTask::Accept(busyobj& fetch, const uptier_hop& hop) {
  http& reply = *fetch.beresp;
  const int status = status_ = http_GetStatus(&reply);
  // These are the errors of RFC 5861.
  if (can_fall_back_ &&
      (status == 500 || (status >= 502 && status <= 504) || request_->got_soft_purged_copy))
    return false;
  is_peers_stale_copy_ = hop.is_peer && IsAnyOf(ValueOf(reply, "X-Accel-Expires"), {"0", "@1"});
  RemoveIf(reply, [&](string_view name) {
    return IsTierField(name) || (is_peers_stale_copy_ && SameName(name, "X-Accel-Expires"));
  });
  return true;
}

void FetchTask::Finish() {
  exchange_->KeepIfClean();
  exchange_.reset();
  node_.connections.CloseIdle(Seconds(cache_param->backend_idle_timeout));
}

void FetchTask::Stamp(const vrt_ctx& context) {
  if (method_.empty()) return;  // The hostname is not registered.
  busyobj& fetch = *context.bo;
  // After a 304, the reply has the fields of the stored object too.
  RemoveIf(*fetch.beresp, IsTierField);
  const bool is_error = context.method == VCL_MET_BACKEND_ERROR;
  // With no site to compare it with, the object is older than every purge.
  const uint64_t stamp = !request_ ? 0 : is_error ? first_stamp_ : request_->stamp;
  Add(*fetch.beresp, "Uptier-Stamp", std::to_string(stamp));
  if (const uptier_text fetched = request_ ? uptier_describe_fetch(request_.get()) : uptier_text();
      fetched.size > 0)
    Add(*fetch.beresp, kFetched, View(fetched));
  // The operator's VCL may choose a status of its own, with return (error).
  if (is_error && http_GetStatus(fetch.beresp) >= 500) Add(*fetch.beresp, kFailure, failure_);
}

stream_close_t FetchTask::Pipe(const vrt_ctx& context) {
  req& client = *context.req;
  busyobj& fetch = *context.bo;
  v1p_acct bytes = {.req = std::exchange(client.acct.req_hdrbytes, 0)};
  client.res_mode = RES_PIPE;
  // Any other reply may wait for a body, which only the pipe itself passes on.
  const bool checks_reply = !ValueOf(*fetch.bereq, "Upgrade").empty() &&
                            http_GetContentLength(fetch.bereq) <= 0 &&
                            ValueOf(*fetch.bereq, "Transfer-Encoding").empty();
  stream_close_t reason = SC_TX_ERROR;
  for (const uptier_hop* hop = FirstHop(context, true); hop != nullptr;) {
    Exchange exchange(node_, fetch, *request_, *hop, true);
    std::string head;
    std::optional<uptier_outcome> outcome = exchange.Send();
    if (outcome == UPTIER_ANSWERED)
      outcome = checks_reply ? exchange.ReceivePiped(head) : uptier_check_reply(request_.get(), {});
    if (outcome != UPTIER_ANSWERED) {
      hop = outcome ? uptier_next_hop(request_.get(), *outcome) : nullptr;
      continue;
    }
    VSLb_ts_req(&client, "Pipe", W_TIM_real(client.wrk));
    bytes.out = head.size();
    if (SendAll(client.sp->fd, head)) V1P_Process(&client, exchange.descriptor(), &bytes);
    VSLb_ts_req(&client, "PipeSess", W_TIM_real(client.wrk));
    reason = SC_TX_PIPE;
    break;
  }
  bytes.bereq = fetch.acct.bereq_hdrbytes;
  ChargePipe(client, bytes);
  return reason;
}

}  // namespace uptier::vmod
