#include "edge/varnish/vmod/client_task.h"

#include <cmath>
#include <string>

#include "edge/varnish/vmod/peer_wait.h"

namespace uptier::vmod {
namespace {

// An upload of unknown length must be held in memory to be measured.
constexpr uint64_t kMostBytesToMeasure = 16 << 20;
constexpr ssize_t kMostBytesToRepeat = 1 << 20;

std::string HostnameOf(string_view host) {
  const size_t colon = host.find_last_not_of("0123456789");
  if (colon != string_view::npos && host[colon] == ':') host = host.substr(0, colon);
  if (host.ends_with('.')) host.remove_suffix(1);
  std::string hostname(host);
  std::ranges::transform(hostname, hostname.begin(), table::Lower);
  return hostname;
}

// The VCL decides what to do with a write or a WebSocket. Seen as a plain GET, a request is
// `direct` only if its path is a bypass path.
uptier_arrival AsPlainGet(const http& message, FieldList& fields) {
  fields = FieldsOf(message);
  std::erase_if(fields, [](const uptier_field& f) { return SameName(View(f.name), "Upgrade"); });
  return {.method = Text("GET"),
          .target = Text(View(message.hd[HTTP_HDR_URL])),
          .fields = ListOf(fields)};
}

// Returns the status that refuses an upload of unknown length, or 0.
int MeasureUpload(req& client, uint64_t limit) {
  if (limit == 0 || client.req_body_status->length_known != 0) return 0;
  if (limit > kMostBytesToMeasure) return 411;
  return VRB_Cache(&client, static_cast<ssize_t>(limit)) < 0 ? 413 : 0;
}

// nginx has read a body before it finds a hop unreachable, so the next hop needs a copy. This comes
// after the operator's vcl_recv, which may hold the body itself, under a limit of its own.
void HoldBody(const vrt_ctx& context) {
  req& client = *context.req;
  if (client.restarts > 0 || client.req_body_status != BS_LENGTH ||
      client.htc->content_length > kMostBytesToRepeat)
    return;
  if (VRB_Cache(&client, kMostBytesToRepeat) < 0)
    return VRT_fail(&context, "uptier: the request's body is cut");
  Add(*client.http, kBodyHeld, "1");
}

// Returns the status as another cache would have it by now.
int StatusForPeer(const req& client, Fields stored) {
  // Varnish's own error is always 503, and it meets a condition only after vcl_deliver.
  if (ValueOf(stored, kFailure) == kTimedOut) return 504;
  return RFC2616_Do_Cond(&client) != 0 ? 304 : http_GetStatus(client.resp);
}

}  // namespace

int ClientTask::FromClient(const vrt_ctx& context) {
  req& client = *context.req;
  http& message = *client.http;
  filter_.Detach(client);
  RemoveIf(message, IsTierField);

  FieldList fields;
  uptier_arrival arrival = AsPlainGet(message, fields);
  const std::string hostname = HostnameOf(ValueOf(fields, "Host"));
  arrival.hostname = Text(hostname);
  arrival.scheme = Text(VSA_Port(VRT_r_server_ip(&context)) == 443 ? "https" : "http");
  arrival.client = Text(SES_Get_String_Attr(client.sp, SA_CLIENT_IP));
  clients_ = node_.Begin(arrival);
  current_ = clients_.get();
  if (current_ == nullptr) return 0;

  Add(message, "Uptier-Target", View(arrival.target));
  if (node_.IsOutOfReach(*current_)) {
    Add(message, kUnrouted, hostname);
    return 0;
  }
  Add(message, "Uptier-Site", hostname);
  Add(message, "Uptier-Scheme", View(arrival.scheme));
  Add(message, "Uptier-Client", View(arrival.client));
  // An upper tier would not repeat a restart.
  if (client.restarts == 0) Add(message, kMayUseTiers, "1");
  return Admit(context);
}

int ClientTask::FromPeer(const vrt_ctx& context) {
  http& message = *context.req->http;
  RemoveIf(message, [](string_view name) {
    return IsTierField(name) &&
           !IsAnyOf(name, {"Uptier-Site", "Uptier-Target", "Uptier-Scheme", "Uptier-Client",
                           "Uptier-Generation", "Uptier-Terms", "Uptier-Hop", "Uptier-Otherwise"});
  });
  FieldList fields;
  uptier_arrival arrival = AsPlainGet(message, fields);
  arrival.from_peer = true;
  peers_ = node_.Begin(arrival);
  if (peers_->source == UPTIER_PEER_DECLINED || node_.IsOutOfReach(*peers_)) return 502;

  current_ = peers_.get();
  Add(message, kFromPeer, "1");
  Add(message, current_->cached_only ? kCachedOnly : kMayUseTiers, "1");
  if (current_->cached_only ||
      (PeerWait::IsAny(View(current_->hostname)) && uptier_would_ask_peer(current_)))
    context.req->hash_ignore_busy = 1;
  return Admit(context);
}

int ClientTask::Admit(const vrt_ctx& context) {
  req& client = *context.req;
  if (current_->refusal != 0) return current_->refusal;
  if (current_->direct) Add(*client.http, "Uptier-Bypass", "1");
  return MeasureUpload(client, current_->max_upload_bytes);
}

void ClientTask::Hash(const vrt_ctx& context) {
  has_missed_ = false;
  if (current_ == nullptr || refusal_ != 0) return;
  if (node_.router) HoldBody(context);
  if (current_->generation.size > 0) {
    const std::string generation(View(current_->generation));
    const char* part = generation.c_str();
    const strands parts = {1, &part};
    VRT_hashdata(&context, &parts);
  }
  filter_.Attach(*context.req, *current_, fallback_ == Fallback::kLookingUp);
  if (fallback_ == Fallback::kLookingUp) fallback_ = Fallback::kDone;
}

void ClientTask::Miss(const vrt_ctx& context) {
  has_missed_ = true;
  objcore* const stale = filter_.to_revalidate();
  if (stale == nullptr || context.req->stale_oc != nullptr) return;
  HSH_Ref(stale);
  context.req->stale_oc = stale;
}

bool ClientTask::FallsBack(const vrt_ctx& context) {
  const req& client = *context.req;
  objcore* const stale = filter_.to_revalidate();
  if (stale == nullptr || fallback_ != Fallback::kNone ||
      client.restarts >= cache_param->max_restarts)
    return false;
  // A fetch that is abandoned, or cut before its delivery begins, ends in vcl_synth.
  const bool has_failed = context.method == VCL_MET_SYNTH
                              ? has_missed_ && http_GetStatus(client.resp) == 503
                              : !ValueOf(*client.resp, kFailure).empty();
  if (!has_failed || !MayServeStale(*stale, FieldsOf(*client.wrk, *stale), client.t_req))
    return false;
  fallback_ = Fallback::kRestarting;
  return true;
}

bool ClientTask::Resumes() {
  if (fallback_ != Fallback::kRestarting) return false;
  fallback_ = Fallback::kLookingUp;
  return true;
}

uptier_provenance ClientTask::ProvenanceOf(const req& client, Fields stored) const {
  if (const string_view failure = ValueOf(stored, kFailure); !failure.empty())
    return failure == kOwnError ? UPTIER_OWN_ERROR : UPTIER_NO_ANSWER;
  const bool has_expired = client.is_hit != 0 && EXP_Ttl(nullptr, client.objcore) <= client.t_req;
  return has_expired || filter_.is_stale_hit() ? UPTIER_STALE : UPTIER_FRESH;
}

uptier_lookup ClientTask::LookupOf(const req& client) const {
  if (fallback_ == Fallback::kDone && client.is_hit != 0) return UPTIER_STALE_ON_ERROR;
  if (client.is_hit != 0) return UPTIER_HIT;
  if (!has_missed_) return UPTIER_NO_LOOKUP;
  return filter_.to_revalidate() != nullptr ? UPTIER_EXPIRED : UPTIER_MISS;
}

void ClientTask::NoteAnswer(req& client, uptier_lookup lookup, string_view fetch) {
  uptier_request* request = peers_ ? peers_.get() : current_;
  if (request == nullptr || client.esi_level > 0) return;
  fetch_ = lookup == UPTIER_HIT ? "" : fetch;
  answer_ = {http_GetStatus(client.resp), lookup, Text(fetch_),
             std::llround(std::max(VTIM_real() - client.t_req, 0.0) * 1e3)};
  if (const uptier_field path = uptier_cache_status(request, &answer_); path.value.size > 0)
    Add(*client.resp, View(path.name), View(path.value));
  const uptier_text result = uptier_result(&answer_);
  VSLb(client.vsl, SLT_VCL_Log, "uptier_result: %.*s", static_cast<int>(result.size), result.data);
}

void ClientTask::End(const vrt_ctx& context) {
  const req& client = *context.req;
  filter_.Detach(*context.req);
  uptier_request* request = peers_ ? peers_.get() : current_;
  // A pipe's reply is never seen. A task that is rolled back has none yet, and a new one follows
  // it.
  const bool is_piped = (client.res_mode & RES_PIPE) != 0;
  if (is_piped)
    answer_.fetch =
        Text(ValueOf(*client.http, "Upgrade").empty() ? "miss,,pass,0," : "miss,,websocket,0,");
  const bool is_rolled_back = context.method != 0;
  if (request != nullptr && client.esi_level == 0 && !is_rolled_back &&
      (answer_.status != 0 || is_piped))
    uptier_count(request, &answer_, client.acct.resp_bodybytes);
}

void ClientTask::Deliver(const vrt_ctx& context) {
  req& client = *context.req;
  http& reply = *client.resp;
  const string_view fetch = ValueOf(reply, kFetched);
  if (!peers_) {
    // A site that has left the plan may still have objects in the cache.
    if (current_ != nullptr || !ValueOf(reply, "Uptier-Stamp").empty())
      RemoveIf(reply, [](string_view name) { return IsTierField(name) || IsPrivate(name); });
    return NoteAnswer(client, LookupOf(client), fetch);
  }
  const FieldList stored = FieldsOf(reply);
  const uptier_provenance provenance = ProvenanceOf(client, stored);
  const int status = StatusForPeer(client, stored);
  RemoveIf(reply, [](string_view name) {
    return IsTierField(name) || IsPrivate(name) || SameName(name.substr(0, 8), "X-Accel-");
  });
  ReplyToPeer(reply, status, provenance, stored);
  NoteAnswer(client, LookupOf(client), fetch);
}

void ClientTask::Synth(const vrt_ctx& context) {
  req& client = *context.req;
  NoteAnswer(client, UPTIER_NO_LOOKUP, "");
  if (!IsOnTierListener(context)) return;
  const int status = http_GetStatus(client.resp);
  const bool is_declined = peers_ ? current_ == nullptr || peers_->cached_only : status == 403;
  // An error after a miss, as from return (abandon), is the origin's. A failure of VCL rolls the
  // request back, which starts this task afresh.
  const bool has_failed = (status == 500 || status == 503) && !has_missed_ &&
                          View(client.http->hd[HTTP_HDR_METHOD]) == "GET";
  if (!is_declined && !has_failed) return;
  if (!peers_) {
    const FieldList fields = FieldsOf(*client.http0);
    peers_ = node_.Begin({.from_peer = true, .fields = ListOf(fields)});
  }
  ReplyToPeer(*client.resp, status, UPTIER_OWN_ERROR, {});
  // After a pipe's request, the rest of the connection comes from the peer's client.
  if (!ValueOf(*client.http, "Upgrade").empty()) Add(*client.resp, "Connection", "close");
}

void ClientTask::ReplyToPeer(http& reply, int status, uptier_provenance provenance, Fields stored) {
  const uptier_reply facts = {status, provenance, ListOf(stored)};
  for (const uptier_field& field : View(uptier_reply_to_peer(peers_.get(), &facts)))
    Add(reply, View(field.name), View(field.value));
}

}  // namespace uptier::vmod
