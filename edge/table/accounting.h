// Says how a request was answered: to the counters, to the log, and in Cache-Status (RFC 9211).

#pragma once

#include <string>

#include "edge/table/request.h"

namespace uptier::table {

// What a miss did. As text it passes from a cache's fetch to its reply, which Varnish runs apart.
struct FetchSummary {
  string_view result;   // "miss", "peer_hit", "peer_unknown", or "local" if no hop answered.
  string_view pop;      // Of the last cache on the way, if a peer answered.
  string_view skipped;  // Why no upper tier was tried.
  bool fallback = false;
  string_view path;  // The members of Cache-Status from the caches before this one.

  static FetchSummary Parse(string_view text);
  // Returns the `result`, `pop` and `path` that a peer's Uptier-Path gives.
  static FetchSummary FromPeer(string_view header, string_view peers_pop);
  std::string ToString() const;
};

// Returns the `result` of ReportTrafficRequest.Row.
string_view ResultOf(const uptier_answer& answer);

// Counts a request, or one try at a hop.
void CountRequest(const Request& request, const uptier_answer& answer, uint64_t bytes);
void CountFetch(const Request& request, const FetchSummary& fetch, Event event);

// Counts the time of a fetch from the origin at `ip`, under a hash of its URL.
void CountTiming(const Request& request, string_view ip, uint64_t url, int64_t first_byte_ms);

// Returns the members of Cache-Status, with this node's last.
std::string CacheStatus(const Request& request, const uptier_answer& answer);

// Returns the value of Uptier-Path.
std::string PathForPeer(const Request& request, const uptier_answer& answer);

}  // namespace uptier::table
