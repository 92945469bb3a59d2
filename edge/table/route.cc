#include "edge/table/route.h"

#include <utility>

#include "edge/table/ring.h"

namespace uptier::table {
namespace {

constexpr size_t kMostUpperTiers = 2;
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
      originals_(EncodeOriginals(View(miss.originals))),
      timeout_ms_(TimeoutOf(request, miss)) {
  const uptier_request& facts = request.facts();
  const bool relayed = request.site().relayed != 0;
  const bool through_caches = !facts.direct && !is_write_ && !facts.no_store && !miss.pass &&
                              originals_.size() <= kMostOriginalBytes &&
                              (miss.replay || !IsRewritten(request.target(), View(miss.url)));
  if (facts.source == UPTIER_CLIENT && (relayed || (through_caches && !node_.IsBypassed()))) {
    const std::shared_ptr<const Snapshot> table = node_.table.Current();
    const auto self = Decode<NodeRecord>(table->Find(NodeRecord::kKey));
    node_name_ = self.name;
    generation_sent_ = request.RenderedGeneration();
    const std::vector<std::string> pops = UpperTiers(*table, self.pop);
    for (const bool relay : {false, true}) {
      // An upper tier whose cache fails can still relay.
      if (!(relay ? relayed : through_caches)) continue;
      for (const std::string& pop : pops) stages_.push_back({pop, relay});
    }
  }
  if (!relayed) stages_.emplace_back();
}

// The node's own PoP is one of them if an object may belong on another of its nodes. A node that is
// not enrolled has none, since its peers would refuse it.
std::vector<std::string> Route::UpperTiers(const Snapshot& table, string_view own_pop) const {
  if (own_pop.empty()) return {};
  const SiteRecord& site = request_.site();
  std::vector<std::string> in_use;
  std::vector<std::string> drained;
  const auto add = [&](string_view pop) {
    if (const string_view record = table.Find(PopRecord::Key(pop)); !record.empty())
      (Decode<PopRecord>(record).in_use != 0 ? in_use : drained).emplace_back(pop);
  };
  for (string_view via = site.via; !via.empty();) add(TakeItem(via));
  if (site.upper_tier != 0) add(own_pop);
  // A relayed site has no other way to its origin, so a drained PoP is its last resort.
  if (site.relayed != 0) in_use.insert(in_use.end(), drained.begin(), drained.end());
  in_use.resize(std::min(in_use.size(), kMostUpperTiers));
  return in_use;
}

bool Route::HasTried(const Address& address) const {
  return std::ranges::find(tried_, address) != tried_.end();
}

std::optional<Server> Route::PickNode(const Stage& stage) {
  const std::shared_ptr<const Snapshot> table = node_.table.Last();
  const auto pop = Decode<PopRecord>(table->Find(PopRecord::Key(stage.pop)));
  if (tried_.size() >= std::min(kMostNodesPerPop, pop.servers.size())) return std::nullopt;
  const size_t first = pop.ring.LowerBound({RingPosition(request_.hostname(), request_.target())});
  // A site that only its upper tiers can reach has nothing to lose by trying a failing one.
  const bool is_last_resort = stage.relay && stage_ + 1 == stages_.size();
  for (size_t i = 0; i < std::min(kMostPoints, pop.ring.size()); ++i) {
    const Server server = pop.servers[pop.ring[(first + i) % pop.ring.size()].server];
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
  std::vector<Server> servers;
  for (size_t i = 0; i < request_.site().servers.size(); ++i)
    servers.push_back(request_.site().servers[i]);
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
    const Stage& stage = stages_[stage_];
    if (tried_.empty()) stage_began_ms_ = node_.NowMs();
    const std::optional<Server> server = stage.pop.empty() ? PickOriginServer() : PickNode(stage);
    if (server && server->is_self == 0) {
      tried_.push_back(server->address);
      has_asked_again_ = false;
      return Use(server->address, stage.pop);
    }
    EndStage();
  }
  return nullptr;
}

const uptier_hop* Route::Use(const Address& address, string_view pop) {
  const bool is_peer = !pop.empty();
  string_view tls_name = is_peer ? (node_.settings.tier_tls ? pop : "") : request_.site().sni;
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
      .read_timeout_ms = timeout_ms_ + (is_peer ? kPeerMarginMs : 0)};
  return &hop_;
}

const uptier_hop* Route::First() { return Advance(); }

const uptier_hop* Route::Next(uptier_outcome last) {
  if (tried_.empty()) return nullptr;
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
  // The peer is now told of the purges of the object's tags.
  if (last == UPTIER_OUT_OF_DATE && !std::exchange(has_asked_again_, true)) return &hop_;
  if (last == UPTIER_DECLINED || last == UPTIER_OUT_OF_DATE || last == UPTIER_TIMED_OUT) EndStage();
  node_.table.Current();
  return Advance();
}

const uptier_hop* Route::Find(const Address& address, bool is_peer) {
  const auto has = [&](Packed<Server> servers) {
    for (size_t i = 0; i < servers.size(); ++i) {
      if (servers[i].address == address) return true;
    }
    return false;
  };
  if (!is_peer) return has(request_.site().servers) ? Use(address, "") : nullptr;
  const std::shared_ptr<const Snapshot> table = node_.table.Last();
  const string_view own_pop = Decode<NodeRecord>(table->Find(NodeRecord::kKey)).pop;
  for (const std::string& pop : UpperTiers(*table, own_pop)) {
    if (has(Decode<PopRecord>(table->Find(PopRecord::Key(pop))).servers)) return Use(address, pop);
  }
  return nullptr;
}

bool Route::BeginsAtPeer() {
  const std::shared_ptr<const Snapshot> table = node_.table.Last();
  const std::vector<std::string> pops =
      UpperTiers(*table, Decode<NodeRecord>(table->Find(NodeRecord::kKey)).pop);
  if (pops.empty()) return false;
  const auto pop = Decode<PopRecord>(table->Find(PopRecord::Key(pops.front())));
  const size_t point = pop.ring.LowerBound({RingPosition(request_.hostname(), request_.target())});
  return pop.servers[pop.ring[point < pop.ring.size() ? point : 0].server].is_self == 0;
}

string_view Route::kind() const {
  if (stage_ < stages_.size() && stages_[stage_].relay) return "relay";
  return has_stale_copy_ ? "refresh" : "fill";
}

uptier_outcome Route::CheckReply(Fields reply, uptier_request& result) {
  if (!tried_.empty()) node_.health.Answered(tried_.back());
  result.stamp = request_.serial();
  result.got_soft_purged_copy = false;
  if (!hop_.is_peer) return UPTIER_ANSWERED;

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
