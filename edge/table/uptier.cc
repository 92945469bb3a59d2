// The C interface, which only passes each call on.

#include "edge/table/uptier.h"

#include <memory>

#include "edge/table/accounting.h"
#include "edge/table/messages.h"

namespace uptier::table {
namespace {

struct Exchange : uptier_request {
  Exchange(uptier_node& node, const uptier_arrival& arrival, FoundSite site, const NodeRecord& self)
      : uptier_request(), request(node, arrival, site, self) {
    static_cast<uptier_request&>(*this) = request.facts();
  }

  Request request;
  std::unique_ptr<Route> route;
  Message message;
  std::string fetch;
  std::string cache_status;
};

Exchange& Of(uptier_request* request) { return *static_cast<Exchange*>(request); }

}  // namespace
}  // namespace uptier::table

using namespace uptier::table;  // NOLINT(google-build-using-namespace): These must be global.

uptier_node* uptier_open(const uptier_settings* settings) { return new uptier_node(*settings); }

void uptier_close(uptier_node* node) { delete node; }

uint64_t uptier_plan_version(uptier_node* node) {
  node->counters.Map();
  const std::shared_ptr<const Snapshot> table = node->table.Current();
  if (node->table.is_behind()) return 0;
  return Decode<NodeRecord>(table->Find(NodeRecord::kKey)).plan_version;
}

uptier_text uptier_find_site(uptier_node* node, uptier_text hostname) {
  return Text(FindSite(*node->table.Current(), View(hostname)).name);
}

bool uptier_trusts(uptier_node* node, const sockaddr* address, uptier_text common_name) {
  const std::optional<Address> from = Address::Of(*address);
  if (!from) return false;
  const std::shared_ptr<const Snapshot> table = node->table.Current();
  const auto peers = Decode<FleetRecord>(table->Find(FleetRecord::kKey)).peers;
  std::string pop(View(common_name));
  std::ranges::transform(pop, pop.begin(), Lower);
  const FleetRecord::Peer wanted = {from->ip, node->settings.tier_tls ? Hash(pop, 0) : 0};
  const size_t found = peers.LowerBound(wanted);
  return found < peers.size() &&
         (node->settings.tier_tls ? peers[found] == wanted : peers[found].ip == wanted.ip);
}

uptier_request* uptier_begin(uptier_node* node, const uptier_arrival* arrival) {
  const std::shared_ptr<const Snapshot> table = node->table.Current();
  const FoundSite site =
      FindSite(*table, arrival->from_peer ? ValueOf(View(arrival->fields), "Uptier-Site")
                                          : View(arrival->hostname));
  if (site.name.empty() && !arrival->from_peer) return nullptr;
  return new Exchange(*node, *arrival, site, Decode<NodeRecord>(table->Find(NodeRecord::kKey)));
}

void uptier_end(uptier_request* request) { delete static_cast<Exchange*>(request); }

uptier_purge_state uptier_check_stored(uptier_request* request, uptier_fields stored) {
  return Of(request).request.Check(View(stored));
}

const uptier_hop* uptier_first_hop(uptier_request* request, const uptier_miss* miss) {
  Of(request).route = std::make_unique<Route>(Of(request).request, *miss);
  return Of(request).route->First();
}

const uptier_hop* uptier_next_hop(uptier_request* request, uptier_outcome last) {
  return Of(request).route->Next(last);
}

void uptier_drop_hop(uptier_request* request) {
  if (Of(request).route) Of(request).route->Drop();
}

bool uptier_would_ask_peer(uptier_request* request) { return WouldAskPeer(Of(request).request); }

const uptier_hop* uptier_find_hop(uptier_request* request, uptier_text endpoint, bool is_peer) {
  const std::optional<Address> address = Address::ParseEndpoint(View(endpoint));
  Of(request).route = std::make_unique<Route>(Of(request).request, uptier_miss{.pass = true});
  return address ? Of(request).route->Find(*address, is_peer) : nullptr;
}

uptier_message uptier_forward(uptier_request* request, uptier_text url, uptier_fields fields) {
  Exchange& exchange = Of(request);
  exchange.message = exchange.route->hop().is_peer
                         ? ToPeer(exchange.request, *exchange.route, View(url), View(fields))
                         : ToOrigin(exchange.request, View(url), View(fields));
  return exchange.message.view();
}

uptier_outcome uptier_check_reply(uptier_request* request, uptier_fields reply) {
  return Of(request).route->CheckReply(View(reply), *request);
}

bool uptier_is_tier_field(uptier_text name) { return IsTierField(View(name)); }

bool uptier_is_private(uptier_text name) {
  return SameName(View(name), "Uptier-Stamp") || IsTagField(View(name));
}

uptier_fields uptier_reply_to_peer(uptier_request* request, const uptier_reply* reply) {
  Of(request).message = BackToPeer(Of(request).request, *reply);
  return Of(request).message.view().fields;
}

void uptier_received(uptier_request* request, int status, uint64_t bytes) {
  if (Of(request).route) Of(request).route->Received(status, bytes);
}

uptier_text uptier_describe_fetch(uptier_request* request) {
  Exchange& exchange = Of(request);
  return exchange.route ? Text(exchange.fetch = exchange.route->Summary().ToString())
                        : uptier_text();
}

uptier_field uptier_cache_status(uptier_request* request, const uptier_answer* answer) {
  Exchange& exchange = Of(request);
  const bool to_client = request->source == UPTIER_CLIENT;
  // A peer with no module would store the line, and pass it on as if it were the origin's.
  if (to_client ? !exchange.request.node().settings.cache_status
                : !exchange.request.peers_hop().purges)
    return {};
  exchange.cache_status = (to_client ? CacheStatus : PathForPeer)(exchange.request, *answer);
  return {Text(to_client ? "Cache-Status" : "Uptier-Path"), Text(exchange.cache_status)};
}

uptier_text uptier_result(const uptier_answer* answer) { return Text(ResultOf(*answer)); }

void uptier_count(uptier_request* request, const uptier_answer* answer, uint64_t bytes) {
  CountRequest(Of(request).request, *answer, bytes);
}
