#include "edge/table/route.h"

#include <utility>

#include "edge/table/ring.h"
#include "edge/table/sampling.h"
#include "edge/table/warm_up.h"

namespace uptier::table {
namespace {

constexpr size_t kMostNodesPerPop = 2;
constexpr size_t kMostOriginServers = 8;

// By default Varnish refuses a header line of over 8 KB.
constexpr size_t kMostOriginalBytes = 7000;

// A ring is left after this many points in a row whose nodes are skipped.
constexpr size_t kMostPoints = 64;

constexpr int64_t kOriginConnectTimeoutMs = 4000;
// Unless its site has a time-out, nothing else cuts off a slow write or a quiet WebSocket.
constexpr int64_t kDirectTimeoutMs = int64_t{3600} * 1000;
// An edge waits this much longer than its upper tier, so that a hanging origin is an answer, 504,
// and never looks like a failed PoP.
constexpr int64_t kPeerMarginMs = 15'000;
// A former holder answers from its cache or not at all.
constexpr int64_t kFormerHolderTimeoutMs = 1000;

// An upper tier that drops the query too ends up with the same URL.
bool IsRewritten(string_view target, string_view url) {
  return url != target && url != target.substr(0, target.find('?'));
}

int64_t TimeoutOf(const Request& request, const uptier_miss& miss) {
  if (request.site().timeout_seconds != 0 && !request.is_upgrade())
    return int64_t{1000} * request.site().timeout_seconds;
  const int64_t usual =
      request.facts().direct ? kDirectTimeoutMs : request.node().settings.origin_timeout_ms;
  return miss.timeout_ms > 0 ? std::min(usual, miss.timeout_ms) : usual;
}

}  // namespace

Route::Route(Request& request, const uptier_miss& miss)
    : request_(request),
      node_(request.node()),
      is_write_(miss.is_write || !request.is_read()),
      has_stale_copy_(miss.has_stale_copy),
      lookup_(View(miss.lookup)),
      client_(View(miss.client.size > 0 ? miss.client : request.facts().client)),
      originals_(miss.originals.size > 0 ? EncodeOriginals(View(miss.originals))
                                         : std::string(request.peers_hop().originals)),
      timeout_ms_(TimeoutOf(request, miss)) {
  Stages stages = StagesOf(request, *node_.table.Current(), WhyNoCaches(miss), has_stale_copy_);
  stages_ = std::move(stages.list);
  skipped_ = stages.skipped;
  if (std::ranges::any_of(stages_, [](const Stage& one) { return one.role != Role::kOrigin; }))
    generation_sent_ = request.RenderedGeneration();
}

Route::~Route() { CountHop(is_answered_ ? "answered" : "failed"); }

string_view Route::WhyNoCaches(const uptier_miss& miss) const {
  if (is_write_) return "write";
  if (request_.is_upgrade()) return "websocket";
  if (request_.facts().direct) return "bypass_path";
  if (miss.pass || request_.facts().no_store || originals_.size() > kMostOriginalBytes)
    return "pass";
  return miss.replay || !IsRewritten(request_.target(), View(miss.url)) ? "" : "rewritten";
}

FetchSummary Route::Summary() const {
  if (!is_answered_) return {.result = "local", .skipped = skipped_, .fallback = has_failed_};
  if (!hop_.is_peer) return {.result = "miss", .skipped = skipped_, .fallback = has_failed_};
  FetchSummary summary = FetchSummary::FromPeer(peers_path_, stage().pop);
  // Through a peer with no module, an origin can send the header, and must not name rows with it.
  if (summary.pop != request_.own_pop() &&
      node_.table.Last()->Find(PopRecord::Key(summary.pop)).empty())
    summary = FetchSummary::FromPeer("", stage().pop);
  summary.skipped = skipped_;
  summary.fallback = has_failed_;
  return summary;
}

void Route::CountHop(string_view result) {
  if (!std::exchange(is_uncounted_, false)) return;
  if (!is_answered_) fetched_ = {.first_byte_ms = node_.NowMs() - hop_began_ms_};
  CountFetch(request_, {.result = result, .pop = stage().pop, .fallback = has_failed_}, fetched_);
  if (!hop_.is_peer && fetched_.status == 200 && (skipped_ == kSampled || TakesTiming(request_))) {
    CountTiming(request_, tried_.back().Host(), UrlHash(request_),
                std::max<int64_t>(fetched_.first_byte_ms - connect_ms_, 0));
  }
}

const uptier_hop* Route::Begin(const uptier_hop* hop) {
  is_uncounted_ = hop != nullptr;
  is_answered_ = false;
  hop_began_ms_ = node_.NowMs();
  return hop;
}

bool Route::HasTried(const Address& address) const {
  return std::ranges::find(tried_, address) != tried_.end();
}

std::optional<Server> Route::PickNode(const Stage& stage) {
  const std::shared_ptr<const Snapshot> table = node_.table.Last();
  const PopRecord pop = NodesOf(stage, *table);
  if (tried_.size() >= std::min(kMostNodesPerPop, pop.servers.size())) return std::nullopt;
  const size_t first = pop.ring.LowerBound({RingPosition(request_.hostname(), request_.target())});
  // A site that only its upper tiers can reach has nothing to lose by trying a failing one.
  const bool is_last_resort = stage.role == Role::kRelay && stage_ + 1 == stages_.size();
  for (size_t i = 0; i < std::min(kMostPoints, pop.ring.size()); ++i) {
    const Server server = pop.servers[pop.ring[(first + i) % pop.ring.size()].server];
    // Another node than the object's has no copy.
    if (stage.is_former_holder() && !HasTried(server.address) && server.is_self == 0) {
      return server.weight != 0 && node_.health.Admit(server.address, node_.NowMs())
                 ? std::optional(server)
                 : std::nullopt;
    }
    if (!HasTried(server.address) && (server.is_self != 0 || is_last_resort ||
                                      node_.health.Admit(server.address, node_.NowMs())))
      return server;
  }
  return std::nullopt;
}

std::optional<Server> Route::PickOriginServer() {
  if (tried_.size() >= kMostOriginServers ||
      (!tried_.empty() && node_.NowMs() - stage_began_ms_ >= timeout_ms_))
    return std::nullopt;
  std::vector<Server> servers = request_.site().servers.Unpacked();
  // The origin may let in only the bound address, which cannot connect to the other family.
  const auto is_unbound = [&](const Server& server) {
    return node_.bind_address && node_.bind_address->is_v4() != server.address.is_v4();
  };
  if (!std::ranges::all_of(servers, is_unbound)) std::erase_if(servers, is_unbound);
  std::erase_if(servers, [&](const Server& server) { return HasTried(server.address); });

  // Multiples of the golden ratio share the turns evenly by weight, with no state for each pool.
  constexpr uint32_t kGoldenRatio = 0x9e3779b9;
  const uint64_t turn = servers.size() > 1 ? node_.pool_turn += kGoldenRatio : 0;
  while (!servers.empty()) {
    uint64_t total = 0;
    for (const Server& server : servers) total += server.weight;
    auto picked = servers.begin();
    for (uint64_t rest = turn * total >> 32; rest >= picked->weight && picked + 1 != servers.end();)
      rest -= picked++->weight;
    // The last one is tried even if it is failing.
    if (servers.size() == 1 || node_.health.Admit(picked->address, node_.NowMs())) return *picked;
    servers.erase(picked);
  }
  return std::nullopt;
}

void Route::EndStage() {
  ++stage_;
  tried_.clear();
}

const uptier_hop* Route::Advance() {
  while (stage_ < stages_.size()) {
    if (tried_.empty()) stage_began_ms_ = node_.NowMs();
    const bool is_origin = stage().role == Role::kOrigin;
    const std::optional<Server> server = is_origin ? PickOriginServer() : PickNode(stage());
    if (server && server->is_self == 0) {
      tried_.push_back(server->address);
      has_asked_again_ = false;
      return Use(server->address, stage());
    }
    has_failed_ |= !server && !is_origin && !stage().is_former_holder();
    EndStage();
  }
  return nullptr;
}

const uptier_hop* Route::Use(const Address& address, const Stage& stage) {
  const bool is_peer = stage.role != Role::kOrigin;
  const int64_t timeout_ms = timeout_ms_ + kPeerMarginMs * (stage.role == Role::kHub ? 2
                                                            : is_peer                ? 1
                                                                                     : 0);
  string_view tls_name =
      is_peer ? (node_.settings.tier_tls ? string_view(stage.pop) : "") : request_.site().sni;
  if (tls_name.starts_with('*')) tls_name = request_.hostname();
  const std::string endpoint = address.ToString();
  // No two sites share a connection to an origin, and none shares one with a peer.
  connection_key_ = endpoint + " ";
  connection_key_.append(tls_name).append(" ").append(is_peer ? "" : request_.hostname());
  const string_view key = connection_key_;
  hop_ = {
      .is_peer = is_peer,
      .address = reinterpret_cast<const sockaddr*>(&socket_address_),
      .address_size = address.CopyTo(socket_address_),
      .endpoint = Text(key.substr(0, endpoint.size())),
      .tls_name = Text(key.substr(endpoint.size() + 1, tls_name.size())),
      .connection_key = Text(key),
      .binds = node_.bind_address && node_.bind_address->is_v4() == address.is_v4(),
      .connect_timeout_ms = is_peer ? node_.settings.connect_timeout_ms : kOriginConnectTimeoutMs,
      .first_byte_timeout_ms = stage.is_former_holder() ? kFormerHolderTimeoutMs : timeout_ms,
      .read_timeout_ms = timeout_ms};
  return &hop_;
}

const uptier_hop* Route::First() { return Begin(Advance()); }

const uptier_hop* Route::Next(uptier_outcome last) {
  if (tried_.empty()) return nullptr;
  if (last == UPTIER_PASSED_OVER) {
    EndStage();
    return Begin(Advance());
  }
  // A server that had closed its kept connection has, as a rule, not read the request.
  if (last != UPTIER_ANSWERED) is_answered_ = false;
  const bool is_not_held = stage().is_former_holder() && last == UPTIER_DECLINED;
  CountHop(last == UPTIER_UNREACHABLE || last == UPTIER_BROKEN_KEPT ? "unreachable"
           : is_answered_                                           ? "answered"
           : is_not_held                                            ? "not_held"
                                                                    : "failed");
  return Begin(After(last));
}

const uptier_hop* Route::After(uptier_outcome last) {
  const bool was_sent = last != UPTIER_UNREACHABLE && last != UPTIER_DECLINED;
  // One URL can make an origin drop its connection, so only a refusal counts against an origin.
  if (last == UPTIER_UNREACHABLE ||
      (hop_.is_peer && (last == UPTIER_BROKEN || last == UPTIER_TIMED_OUT)))
    node_.health.Failed(tried_.back(), node_.NowMs());
  if ((was_sent && is_write_) || last == UPTIER_ANSWERED || last == UPTIER_ORIGIN_FAILED)
    return nullptr;

  if (last == UPTIER_BROKEN_KEPT && !hop_.needs_new_connection) {
    hop_.needs_new_connection = true;
    return &hop_;
  }
  if (stage().is_former_holder()) return AfterFormerHolder(last);
  // The peer is now told of the purges of the object's tags.
  if (last == UPTIER_OUT_OF_DATE && !std::exchange(has_asked_again_, true)) return &hop_;
  if (last == UPTIER_DECLINED || last == UPTIER_OUT_OF_DATE || last == UPTIER_TIMED_OUT) EndStage();
  has_failed_ = true;
  node_.table.Current();
  return Advance();
}

// If two nodes have joined one after the other, the copy is on the next node of the former ring.
const uptier_hop* Route::AfterFormerHolder(uptier_outcome last) {
  const bool has_answered = last == UPTIER_DECLINED;
  NoteCopyResult(request_, stage(), has_answered ? CopyResult::kNotHeld : CopyResult::kNoAnswer);
  if (!has_answered || stage().role == Role::kFormerPop) EndStage();
  return Advance();
}

const uptier_hop* Route::Find(const Address& address, bool is_peer) {
  const auto has = [&](Packed<Server> servers) {
    return std::ranges::count(servers.Unpacked(), address, &Server::address) > 0;
  };
  if (!is_peer) return has(request_.site().servers) ? Use(address, Stage()) : nullptr;
  const std::shared_ptr<const Snapshot> table = node_.table.Last();
  for (const Stage& stage : PeerStagesOf(request_, *table)) {
    if (has(NodesOf(stage, *table).servers)) return Use(address, stage);
  }
  return nullptr;
}

string_view Route::kind() const {
  if (stage().role == Role::kRelay) return "relay";
  return has_stale_copy_ ? "refresh" : "fill";
}

string_view Route::role() const {
  if (stage().is_former_holder()) return kAsFormerHolder;
  return stage().role == Role::kHub ? kAsHub : "";
}

uptier_outcome Route::CheckReply(Fields reply, uptier_request& result) {
  if (!tried_.empty()) node_.health.Answered(tried_.back());
  result.stamp = request_.serial();
  result.got_soft_purged_copy = false;
  is_answered_ = true;
  fetched_ = {.first_byte_ms = node_.NowMs() - hop_began_ms_};
  connect_ms_ = result.connect_ms;
  if (!hop_.is_peer) return UPTIER_ANSWERED;
  peers_path_ = ValueOf(reply, "Uptier-Path");
  const uptier_outcome outcome = CheckPeersReply(reply, result);
  if (!stage().is_former_holder()) return outcome;
  // A reply with no stamp is the peer's own, and no stored copy.
  if (outcome != UPTIER_ANSWERED || result.got_soft_purged_copy ||
      ValueOf(reply, "Uptier-Stamp").empty())
    return UPTIER_DECLINED;
  NoteCopyResult(request_, stage(), CopyResult::kHeld);
  return UPTIER_ANSWERED;
}

uptier_outcome Route::CheckPeersReply(Fields reply, uptier_request& result) {
  const string_view sent_on =
      ValueOf(reply, node_.settings.varnish_peers ? "Uptier-Declined" : "X-Accel-Redirect");
  if (!sent_on.empty()) return sent_on == "@failed" ? UPTIER_ORIGIN_FAILED : UPTIER_DECLINED;

  // The object keeps the peer's stamp, since a cache key may also lead to it from other URLs than
  // this one, whose purges are not checked here. A peer with no module has honoured the generation.
  const std::optional<uint64_t> peers_stamp = ParseNumber(ValueOf(reply, "Uptier-Stamp"));
  result.stamp = std::min(result.stamp, peers_stamp.value_or(generation_sent_));
  if (!peers_stamp || *peers_stamp >= request_.serial()) return UPTIER_ANSWERED;
  node_.table.Current();
  const uptier_purge_state state = request_.Check(reply);
  result.got_soft_purged_copy =
      state == UPTIER_SOFT_PURGED && IsAnyOf(ValueOf(reply, "X-Accel-Expires"), {"0", "@1"});
  return state == UPTIER_CURRENT || result.got_soft_purged_copy ? UPTIER_ANSWERED
                                                                : UPTIER_OUT_OF_DATE;
}

}  // namespace uptier::table
