// What the fuzz targets of the caches' library share.

#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "base/purge/purge_key.h"
#include "edge/table/http_head.h"
#include "edge/table/records.h"
#include "edge/table/ring.h"
#include "edge/table/table_writer.h"

namespace uptier::table {

// Returns a synthetic table's keys and values: the site a.example, with a peer and some purges.
inline std::vector<std::pair<std::string, std::string>> SampleRecords() {
  const std::vector<Server> servers = {{Address::Parse("192.0.2.1", 80).value_or(Address())}};
  const std::vector<RingPoint> ring = {{1, 0}};
  const std::vector<uint32_t> sizes = {10};
  const std::vector<FleetRecord::Peer> peers = {{servers[0].address.ip, Hash("sin", 0)}};
  const auto packed = Packed<Server>::Of(servers);
  const std::string site = Encode(SiteRecord{.serial = 9,
                                             .prefix_sizes = Packed<uint32_t>::Of(sizes),
                                             .via = "sin",
                                             .bypass = "/b",
                                             .servers = packed,
                                             .host_header = "*.example",
                                             .path_prefix = "/p"});
  return {{std::string(SiteRecord::Key("a.example")), site},
          {std::string(SiteRecord::Key(".example")), site},
          {std::string(NodeRecord::kKey), Encode(NodeRecord{1, "a", "fra-1", "fra"})},
          {std::string(FleetRecord::kKey),
           Encode(FleetRecord{Packed<FleetRecord::Peer>::Of(peers), "sin"})},
          {std::string(PopRecord::Key("sin")),
           Encode(PopRecord{1, packed, Packed<RingPoint>::Of(ring)})},
          {std::string(PurgeRecord::Key("a.example", TagKey("t"))), Encode(PurgeRecord{5, 9})}};
}

// Returns a node whose table is `file`.
inline uptier_node* NodeOn(string_view file) {
  static const std::string folder = [] {
    std::string pattern = std::filesystem::temp_directory_path() / "uptier-fuzz-XXXXXX";
    return std::string(mkdtemp(pattern.data()));
  }();
  static const int cleanup = std::atexit([] { std::filesystem::remove_all(folder); });
  if (cleanup != 0 || TableFiles(folder).Write(file)) std::abort();
  const uptier_settings settings = {
      .state = Text(folder), .origin_timeout_ms = 1000, .tier_tls = true};
  return uptier_open(&settings);
}

// Asks all that a cache does about one request, with `reply` as each hop's and as the stored one.
inline void AskEverything(uptier_node* node, const uptier_arrival& arrival, uptier_fields reply) {
  uptier_request* request = uptier_begin(node, &arrival);
  if (request == nullptr) return;
  if (request->source != UPTIER_PEER_DECLINED) {
    uptier_check_stored(request, reply);
    uptier_would_ask_peer(request);
    uptier_find_hop(request, Text(ValueOf(View(reply), "Endpoint")), arrival.from_peer);
    const uptier_miss miss = {.url = request->target};
    int hops = 0;
    for (const uptier_hop* hop = uptier_first_hop(request, &miss); hop != nullptr;) {
      // A peer's request must never go on to another peer, and no request may go on for ever.
      if ((hop->is_peer && arrival.from_peer) || ++hops > 100) std::abort();
      for (const uptier_field& field :
           View(uptier_forward(request, miss.url, arrival.fields).fields))
        if (!hop->is_peer && uptier_is_tier_field(field.name)) std::abort();
      const uptier_outcome outcome = uptier_check_reply(request, reply);
      hop = uptier_next_hop(request, outcome == UPTIER_ANSWERED ? UPTIER_BROKEN_KEPT : outcome);
    }
  }
  for (const uptier_provenance provenance : {UPTIER_STALE, UPTIER_NO_ANSWER, UPTIER_OWN_ERROR}) {
    const uptier_reply answer = {502, provenance, reply};
    uptier_reply_to_peer(request, &answer);
  }
  uptier_end(request);
}

}  // namespace uptier::table
