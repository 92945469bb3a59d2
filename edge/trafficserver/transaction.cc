#include "edge/trafficserver/transaction.h"

#include <ts/experimental.h>

#include <ctime>

#include "edge/table/address.h"
#include "edge/table/layout.h"
#include "edge/trafficserver/agent_protocol.h"

namespace uptier::trafficserver {
namespace {

// The value of open_write_fail_action with which a request that cannot lock an object reads again.
constexpr int kReadAgain = 5;
// Each read waits up to a second for another request's fetch, before the lock is tried and after.
constexpr int kMostReadsAgain = 2;

UncacheableUrls uncacheable_urls;
// A lookup of an object that is being fetched always waits, so these tell beforehand if it would.
MarkedUrls urls_being_fetched;
MarkedUrls urls_asked_of_peers;

bool IsAccelField(string_view name) { return SameName(name.substr(0, 8), "X-Accel-"); }

bool IsBetweenTiersOrAccel(string_view name) { return IsBetweenTiers(name) || IsAccelField(name); }

bool IsTierFieldButStamp(string_view name) {
  return table::IsTierField(name) && !SameName(name, "Uptier-Stamp");
}

void Drop(std::initializer_list<string_view> names, FieldList& fields) {
  std::erase_if(fields, [&](const uptier_field& one) { return IsAnyOf(View(one.name), names); });
}

SSL* TlsOf(TSHttpTxn txn) {
  TSVConn connection = TSHttpSsnClientVConnGet(TSHttpTxnSsnGet(txn));
  return connection == nullptr ? nullptr
                               : reinterpret_cast<SSL*>(TSVConnSslConnectionGet(connection));
}

bool IsTrusted(TSHttpTxn txn, const Node& node) {
  const std::string name = node.tls == nullptr ? "" : TierTls::VerifiedName(TlsOf(txn));
  return uptier_trusts(node.table.get(), TSHttpTxnClientAddrGet(txn), Text(name));
}

std::string ClientOf(TSHttpTxn txn) {
  const sockaddr* from = TSHttpTxnClientAddrGet(txn);
  const auto address = from == nullptr ? std::nullopt : table::Address::Of(*from);
  std::string host = address ? address->Host() : "";
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  return host;
}

// Traffic Server copies a request several times, and stores it.
void DropTierFields(FieldList fields, Header& message) {
  std::erase_if(fields, [](const uptier_field& one) { return uptier_is_tier_field(one.name); });
  message.Rebuild(Lines(fields).fields());
}

bool HasUnknownLength(const Header& message) {
  return message.Value("Content-Length").empty() &&
         (!message.Value("Transfer-Encoding").empty() ||
          IsAnyOf(message.method(), {"POST", "PUT", "PATCH"}));
}

}  // namespace

bool IsBetweenTiers(string_view name) {
  return uptier_is_tier_field(Text(name)) || uptier_is_private(Text(name));
}

void UseSitesRule(TSHttpTxn txn, Header& message) {
  Override(txn, TS_CONFIG_URL_REMAP_PRISTINE_HOST_HDR, 1);
  message.SetScheme("http");
  message.SetUrlHost(kSitesHost);
}

std::unique_ptr<Transaction> Transaction::Begin(TSHttpTxn txn, std::shared_ptr<const Node> node,
                                                Header& message, string_view hostname) {
  const bool from_peer = node->tier_port != 0 && TSHttpTxnIsInternal(txn) == 0 &&
                         PortOf(TSHttpTxnIncomingAddrGet(txn)) == node->tier_port;
  FieldList fields = message.fields();
  // With no site, a stranger's request is declined. An edge that is not yet trusted then moves on.
  const bool is_stranger = from_peer && !IsTrusted(txn, *node);
  const bool is_strangers_check = is_stranger && message.Value("Uptier-Site").empty();
  if (is_stranger) Drop({"Uptier-Site"}, fields);
  const std::string client = ClientOf(txn);
  const std::string target = message.Target();
  const uptier_arrival arrival = {.from_peer = from_peer,
                                  .hostname = Text(hostname),
                                  .scheme = Text(TlsOf(txn) == nullptr ? "http" : "https"),
                                  .client = Text(client),
                                  .method = Text(message.method()),
                                  .target = Text(target),
                                  .fields = ListOf(fields)};
  uptier_request* request = uptier_begin(node->table.get(), &arrival);
  if (from_peer) DropTierFields(std::move(fields), message);
  if (request == nullptr) return nullptr;
  auto transaction = std::make_unique<Transaction>(txn, std::move(node), request);
  transaction->is_strangers_check_ = is_strangers_check;
  return transaction;
}

int Transaction::OnReadRequest(Header& message) {
  // `uptier doctor` learns from this status that it is not let in.
  if (is_strangers_check_) return TS_HTTP_STATUS_FORBIDDEN;
  if (request_->source == UPTIER_PEER_DECLINED) return TS_HTTP_STATUS_BAD_GATEWAY;
  int refusal = request_->refusal;
  // Traffic Server passes a body on as it comes, so it could not stop one in time.
  if (refusal == 0 && request_->max_upload_bytes != 0 && HasUnknownLength(message))
    refusal = TS_HTTP_STATUS_LENGTH_REQUIRED;
  if (refusal == 0 && message.method() == "CONNECT") refusal = TS_HTTP_STATUS_METHOD_NOT_ALLOWED;
  is_refused_ = refusal != 0;
  if (is_refused_) return refusal;

  // Traffic Server would answer any other offer with 400.
  if (!SameName(message.Value("Upgrade"), "websocket")) message.Remove("Upgrade");
  if (is_from_peer() && !is_relay()) RestoreClientsRequest(message);
  return 0;
}

// The operator's rules then treat a peer's request as they would its client's.
void Transaction::RestoreClientsRequest(Header& message) {
  message.SetScheme(View(request_->scheme) == "https" ? "https" : "http");
  message.SetUrlHost(View(request_->hostname));
  message.Set("Host", View(request_->hostname));
  message.SetTarget(View(request_->target));
}

void Transaction::OnPreRemap() {
  Header message(txn_, TSHttpTxnClientReqGet);
  scheme_ = message.scheme();
  UseSitesRule(txn_, message);
}

void Transaction::FinishRemap(Header& message) {
  const string_view hostname = View(request_->hostname);
  if (skips_rules()) message.SetScheme(scheme_);
  // Traffic Server uses no parent for a URL on loopback.
  if (skips_rules() || IsAnyOf(message.host(), {"localhost", "127.0.0.1"}))
    message.SetUrlHost(hostname);
  if (skips_rules() && !is_relay()) {
    if (message.Value("Host") != hostname) message.Set("Host", hostname);
    // A reply may vary by it, and Traffic Server compares this request with the one that it sent.
    message.Set("X-Forwarded-Proto", View(request_->scheme));
  }
  if (is_from_peer() || node_->whole_sites) {
    Override(txn_, TS_CONFIG_HTTP_ANONYMIZE_INSERT_CLIENT_IP, 0);
    Override(txn_, TS_CONFIG_HTTP_INSERT_SQUID_X_FORWARDED_FOR, 0);
  }
  if (is_from_peer()) Override(txn_, TS_CONFIG_SSL_HSTS_MAX_AGE, -1);
}

int Transaction::OnPostRemap() {
  Header message(txn_, TSHttpTxnClientReqGet);
  FinishRemap(message);
  url_hash_ = table::Hash(View(request_->target), table::Hash(View(request_->hostname), 0));
  if (request_->cached_only && urls_being_fetched.MayHave(url_hash_))
    return TS_HTTP_STATUS_BAD_GATEWAY;
  const bool would_wait_in_a_circle = is_from_peer() && urls_asked_of_peers.MayHave(url_hash_) &&
                                      uptier_would_ask_peer(request_.get());

  const bool is_read = message.method() == "GET" || message.method() == "HEAD";
  passes_ = request_->direct || is_relay() ||
            (!message.Value("Authorization").empty() &&
             SettingOf(txn_, TS_CONFIG_HTTP_CACHE_IGNORE_AUTHENTICATION) == 0);
  // A client's write is still looked up, since Traffic Server then drops its copy of that URL.
  if (is_relay() || (passes_ && is_read) || would_wait_in_a_circle)
    Override(txn_, TS_CONFIG_HTTP_CACHE_HTTP, 0);
  if (request_->no_store) TSHttpTxnCntlSet(txn_, TS_HTTP_CNTL_SERVER_NO_STORE, true);
  SetCacheKey();
  if (!passes_) SetWaiting();
  fetch_.emplace(txn_, *node_, *request_);
  if (TSHttpTxnIsWebsocket(txn_) != 0) fetch_->Begin(Miss());
  return 0;
}

void Transaction::SetCacheKey() {
  // Without the client's Host, the key has only the origin's name, which two sites may share. So
  // has a key that another plugin makes while the request is under the rule that all sites share.
  const bool names_site =
      !skips_rules() && SettingOf(txn_, TS_CONFIG_URL_REMAP_PRISTINE_HOST_HDR) != 0;
  if (!names_site || request_->generation.size > 0) {
    std::string text(View(request_->hostname));
    text.append(" ").append(View(request_->generation));
    const uint64_t hash = table::Hash(text, SettingOf(txn_, TS_CONFIG_HTTP_CACHE_GENERATION));
    Override(txn_, TS_CONFIG_HTTP_CACHE_GENERATION, static_cast<int64_t>(hash >> 1));
  }
  // The key is then a copy of the URL, whose scheme each hop changes. Host is rewritten already.
  Override(txn_, TS_CONFIG_URL_REMAP_PRISTINE_HOST_HDR, 1);
}

// By default, each request that finds an object locked goes on to fetch it too.
void Transaction::SetWaiting() {
  if (request_->cached_only) {
    Override(txn_, TS_CONFIG_HTTP_CACHE_OPEN_WRITE_FAIL_ACTION, 0);
    Override(txn_, TS_CONFIG_HTTP_CACHE_MAX_OPEN_READ_RETRIES, -1);
  } else if (SettingOf(txn_, TS_CONFIG_HTTP_CACHE_OPEN_WRITE_FAIL_ACTION) == 0 &&
             SettingOf(txn_, TS_CONFIG_HTTP_CACHE_MAX_OPEN_READ_RETRIES) < 0) {
    Override(txn_, TS_CONFIG_HTTP_CACHE_OPEN_WRITE_FAIL_ACTION, kReadAgain);
    Override(txn_, TS_CONFIG_HTTP_CACHE_MAX_OPEN_READ_RETRIES, kMostReadsAgain);
  }
}

// It is called again after a wait for another request's fetch.
int Transaction::OnLookup() {
  int found = TS_CACHE_LOOKUP_SKIPPED;
  TSHttpTxnCacheLookupStatusGet(txn_, &found);
  lookup_ = passes_ || found == TS_CACHE_LOOKUP_SKIPPED ? UPTIER_NO_LOOKUP : UPTIER_MISS;
  purge_state_ = UPTIER_CURRENT;
  may_serve_stale_ = false;
  if (const Header stored(txn_, TSHttpTxnCachedRespGet);
      lookup_ == UPTIER_MISS && found != TS_CACHE_LOOKUP_MISS && stored.exists())
    CheckStored(stored.fields(), found == TS_CACHE_LOOKUP_HIT_FRESH);
  if (lookup_ == UPTIER_HIT) return 0;
  if (request_->cached_only) return TS_HTTP_STATUS_BAD_GATEWAY;

  if (lookup_ != UPTIER_NO_LOOKUP) {
    if (lookup_ == UPTIER_MISS && uncacheable_urls.Has(url_hash_)) {
      // A request that will store nothing takes no lock.
      TSHttpTxnCntlSet(txn_, TS_HTTP_CNTL_SERVER_NO_STORE, true);
    } else if (node_->whole_sites &&
               IsEarlyRange(Header(txn_, TSHttpTxnClientReqGet).Value("Range"))) {
      fetches_whole_ = true;
      Override(txn_, TS_CONFIG_HTTP_CACHE_RANGE_WRITE, 1);
    }
  }
  fetch_->Begin(Miss());
  if (lookup_ == UPTIER_NO_LOOKUP) return 0;
  being_fetched_.emplace(urls_being_fetched, url_hash_);
  if (fetch_->is_at_peer()) asked_of_peer_.emplace(urls_asked_of_peers, url_hash_);
  return 0;
}

// A purged object counts as stale and not as missing, so that its successor replaces it.
void Transaction::CheckStored(Fields stored, bool is_fresh) {
  purge_state_ = uptier_check_stored(request_.get(), ListOf(stored));
  bool is_hit = is_fresh;
  if (time_t received = 0;
      node_->whole_sites && TSHttpTxnCachedRespTimeGet(txn_, &received) == TS_SUCCESS)
    is_hit = IsFreshByAccelExpires(stored, received, std::time(nullptr)).value_or(is_fresh);
  is_hit = is_hit && purge_state_ == UPTIER_CURRENT;
  if (is_hit != is_fresh) {
    TSHttpTxnCacheLookupStatusSet(txn_,
                                  is_hit ? TS_CACHE_LOOKUP_HIT_FRESH : TS_CACHE_LOOKUP_HIT_STALE);
  }
  lookup_ = is_hit ? UPTIER_HIT : purge_state_ == UPTIER_PURGED ? UPTIER_MISS : UPTIER_EXPIRED;
  KeepForPeer("", stored, {});
  if (!is_hit) SetStaleUse(stored);
}

// In routing mode, records.config decides about an object that has merely expired.
void Transaction::SetStaleUse(Fields stored) {
  const bool is_soft = purge_state_ == UPTIER_SOFT_PURGED;
  if (purge_state_ != UPTIER_CURRENT || node_->whole_sites) {
    Override(txn_, TS_CONFIG_HTTP_CACHE_MAX_STALE_AGE,
             is_soft                         ? INT32_MAX
             : purge_state_ == UPTIER_PURGED ? -1
                                             : MostAgeOnError(stored));
    Override(txn_, TS_CONFIG_HTTP_NEGATIVE_REVALIDATING_ENABLED, is_soft ? 1 : 0);
    Override(txn_, TS_CONFIG_HTTP_NEGATIVE_REVALIDATING_LIFETIME, 0);
  }
  may_serve_stale_ = SettingOf(txn_, TS_CONFIG_HTTP_CACHE_MAX_STALE_AGE) >= 0;
}

uptier_miss Transaction::Miss() const {
  const int64_t own_timeout =
      skips_rules() ? 0 : SettingOf(txn_, TS_CONFIG_HTTP_TRANSACTION_NO_ACTIVITY_TIMEOUT_OUT);
  return {.url = request_->target,
          .replay = true,
          .pass = passes_,
          .has_stale_copy = may_serve_stale_,
          .timeout_ms = own_timeout * 1000};
}

// Traffic Server may fetch even after a fresh hit, as for a range that it has yet to store.
bool Transaction::OnDns() {
  return fetch_->OnDns(fetch_->has_begun() ? std::nullopt : std::optional(Miss()));
}

void Transaction::OnSendRequest() {
  fetch_->OnSendRequest([&](FieldList& fields) { EditRequest(fields); });
}

void Transaction::EditRequest(FieldList& fields) const {
  // A 304 would give the purged body a new stamp.
  if (purge_state_ == UPTIER_PURGED) Drop({"If-None-Match", "If-Modified-Since"}, fields);
  if (fetches_whole_) Drop({"Range", "If-Range"}, fields);
  if (!node_->whole_sites || is_relay()) return;
  Drop({"Client-ip", "Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto",
        "X-Real-IP"},
       fields);
  fields.insert(fields.end(), {{Text("X-Forwarded-For"), request_->client},
                               {Text("X-Real-IP"), request_->client},
                               {Text("X-Forwarded-Proto"), request_->scheme},
                               {Text("X-Forwarded-Host"), request_->hostname}});
}

void Transaction::OnReply() {
  Header reply(txn_, TSHttpTxnServerRespGet);
  if (!fetch_ || !reply.exists()) return;
  const int status = reply.status();
  if (status < TS_HTTP_STATUS_OK && status != TS_HTTP_STATUS_SWITCHING_PROTOCOL) {
    had_interim_reply_ |= status != TS_HTTP_STATUS_CONTINUE;
    return;
  }
  const FieldList fields = reply.fields();
  if (!fetch_->OnReply(status, fields)) return;

  asked_of_peer_.reset();
  got_stale_copy_ =
      fetch_->is_at_peer() && IsAnyOf(ValueOf(fields, "X-Accel-Expires"), {"0", "@1"});
  if (lookup_ != UPTIER_NO_LOOKUP) DecideOnStoring(status, fields);
  const bool renews = status == TS_HTTP_STATUS_NOT_MODIFIED;
  const bool is_stamped = !renews || !got_stale_copy_;
  const std::string stamp = std::to_string(request_->stamp);
  if (is_stamped) KeepForPeer(stamp, fields, renews ? for_peer_.fields() : Fields());
  const bool has_tier_fields = std::ranges::any_of(
      fields, [](const uptier_field& one) { return table::IsTierField(View(one.name)); });

  if (got_stale_copy_) reply.Remove("X-Accel-Expires");
  // An nginx with no module reads no further request from such a connection.
  if (had_interim_reply_ && fetch_->is_at_peer()) reply.Set("Connection", "close");
  // A peer's stamp is overwritten, and any other server's is removed.
  if (has_tier_fields)
    reply.RemoveIf(fetch_->is_at_peer() ? IsTierFieldButStamp : table::IsTierField);
  if (is_stamped) reply.Set("Uptier-Stamp", stamp);
}

void Transaction::DecideOnStoring(int status, Fields reply) {
  if (status == TS_HTTP_STATUS_NOT_MODIFIED) {
    if (got_stale_copy_) TSHttpTxnServerRespIgnore(txn_);
    return;
  }
  if (got_stale_copy_ || request_->no_store) {
    TSHttpTxnCntlSet(txn_, TS_HTTP_CNTL_SERVER_NO_STORE, true);
    return;
  }
  // SitesMayStore takes the place of this setting.
  if (node_->whole_sites) Override(txn_, TS_CONFIG_HTTP_CACHE_REQUIRED_HEADERS, 0);
  const bool was_uncacheable = uncacheable_urls.Has(url_hash_);
  if (node_->whole_sites && !SitesMayStore(reply)) {
    TSHttpTxnCntlSet(txn_, TS_HTTP_CNTL_SERVER_NO_STORE, true);
  } else if (was_uncacheable) {
    TSHttpTxnCntlSet(txn_, TS_HTTP_CNTL_SERVER_NO_STORE, false);
  }
  shows_cacheability_ =
      status != TS_HTTP_STATUS_PARTIAL_CONTENT && status < TS_HTTP_STATUS_INTERNAL_SERVER_ERROR;
}

// Of several fields with one name, the first counts.
void Transaction::KeepForPeer(string_view new_stamp, Fields newer, Fields older) {
  if (!is_from_peer()) return;
  FieldList kept;
  kept.reserve(1 + newer.size() + older.size());
  if (!new_stamp.empty()) kept.push_back({Text("Uptier-Stamp"), Text(new_stamp)});
  for (const Fields fields : {newer, older}) {
    std::ranges::copy_if(fields, std::back_inserter(kept), [](const uptier_field& field) {
      return IsBetweenTiersOrAccel(View(field.name));
    });
  }
  for_peer_ = Lines(kept);
}

uptier_lookup Transaction::LookupOf(int status) const {
  if (!fetch_) return UPTIER_NO_LOOKUP;
  if (lookup_ == UPTIER_HIT) return fetch_->was_tried() ? UPTIER_EXPIRED : UPTIER_HIT;
  const bool has_failed =
      fetch_->status() == 0 || fetch_->status() >= TS_HTTP_STATUS_INTERNAL_SERVER_ERROR;
  return may_serve_stale_ && has_failed && status < TS_HTTP_STATUS_INTERNAL_SERVER_ERROR
             ? UPTIER_STALE_ON_ERROR
             : lookup_;
}

uptier_provenance Transaction::ProvenanceOf(uptier_lookup lookup) const {
  if (lookup == UPTIER_STALE_ON_ERROR || got_stale_copy_) return UPTIER_STALE;
  if (is_refused_ || lookup == UPTIER_HIT || (fetch_ && fetch_->status() != 0)) return UPTIER_FRESH;
  // Any other reply is Traffic Server's own, as for a hostname that has no rule on this node.
  return fetch_ && fetch_->was_tried() ? UPTIER_NO_ANSWER : UPTIER_OWN_ERROR;
}

void Transaction::FinishForPeer(Header& reply, uptier_provenance provenance) {
  if (is_refused_) KeepForPeer(std::to_string(request_->stamp), {}, {});
  const uptier_reply facts = {reply.status(), provenance, ListOf(for_peer_.fields())};
  FieldList wanted = reply.fields();
  std::erase_if(wanted,
                [](const uptier_field& one) { return IsBetweenTiersOrAccel(View(one.name)); });
  std::ranges::copy(View(uptier_reply_to_peer(request_.get(), &facts)), std::back_inserter(wanted));
  reply.Update(Lines(wanted).fields());
}

void Transaction::OnSendReply() {
  Header reply(txn_, TSHttpTxnClientRespGet);
  if (!reply.exists()) return;
  if (fetch_) fetch_->OnSendReply();
  // Only now have a remap rule's plugins had their turn to give the reply a lifetime.
  if (shows_cacheability_)
    uncacheable_urls.Note(url_hash_, TSHttpTxnIsCacheable(txn_, nullptr, nullptr) != 0);
  const uptier_lookup lookup = LookupOf(reply.status());
  const uptier_provenance provenance = ProvenanceOf(lookup);
  if (provenance == UPTIER_NO_ANSWER && fetch_->has_timed_out())
    reply.SetStatus(TS_HTTP_STATUS_GATEWAY_TIMEOUT);
  is_from_peer() ? FinishForPeer(reply, provenance) : reply.RemoveIf(IsBetweenTiers);

  TSHRTime arrived = 0;
  TSHttpTxnMilestoneGet(txn_, TS_MILESTONE_UA_READ_HEADER_DONE, &arrived);
  answer_ = {reply.status(), lookup, uptier_describe_fetch(request_.get()),
             std::max<int64_t>(TShrtime() - arrived, 0) / TS_HRTIME_MSECOND};
  if (const uptier_field path = uptier_cache_status(request_.get(), &answer_); path.value.size > 0)
    reply.Add(View(path.name), View(path.value));
  // A log can show a field whose name begins so, and it is never sent.
  if (!is_from_peer())
    Header(txn_, TSHttpTxnClientReqGet).Set("@Uptier-Result", View(uptier_result(&answer_)));
}

void Transaction::OnClose() {
  if (fetch_ && fetch_->status() != 0)
    uptier_received(request_.get(), fetch_->status(), TSHttpTxnServerRespBodyBytesGet(txn_));
  if (answer_.status != 0)
    uptier_count(request_.get(), &answer_, TSHttpTxnClientRespBodyBytesGet(txn_));
}

}  // namespace uptier::trafficserver
