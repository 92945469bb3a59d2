// What a cache's module asks about a request: its site, its hops in order, whether a peer is
// trusted, and whether a stored object is purged. The answers come from the *table*, a file that
// the agent keeps current. No call waits for the agent or the network.
//
// A module does this for each request:
//
//   uptier_request* request = uptier_begin(node, &arrival);
//   if (request == NULL) ...                      // The hostname is not registered.
//   if (request->refusal != 0) ...                // Answer with that status.
//   Look the object up, with request->generation in its key.
//   if (found && uptier_check_stored(request, its fields) == UPTIER_CURRENT) ...  // A hit.
//   for (hop = uptier_first_hop(request, &miss); hop; hop = uptier_next_hop(request, outcome)) {
//     Send uptier_forward(request, url, fields) to the hop.
//     outcome = it failed ? how : uptier_check_reply(request, the reply's fields);
//     if (outcome == UPTIER_ANSWERED) Store the reply, with request->stamp in Uptier-Stamp.
//   }
//   if (it is from a peer) Add uptier_reply_to_peer(request, &reply) to the reply.
//   uptier_count(request, &answer, bytes);
//   uptier_end(request);
//
// Threads may share a node, but not a request. Text is not terminated by a zero. Text that the
// library returns lasts as long as the request, unless it is a part of the call's own arguments.
// docs/tier-protocol.md describes the headers.

#pragma once

// NOLINTBEGIN(modernize-*,readability-identifier-naming,performance-enum-size): This header is C.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct uptier_text {
  const char* data;
  size_t size;
} uptier_text;

// One line of an HTTP header.
typedef struct uptier_field {
  uptier_text name;
  uptier_text value;
} uptier_field;

typedef struct uptier_fields {
  const uptier_field* data;
  size_t size;
} uptier_fields;

// The node's own settings. examples/agent.toml explains those that it has.
typedef struct uptier_settings {
  uptier_text state;         // The agent's state folder.
  uptier_text bind_address;  // May be empty.
  int64_t connect_timeout_ms;
  int64_t origin_timeout_ms;
  bool whole_sites;    // Origins always get their site's `host_header`.
  bool tier_tls;       // Peers speak TLS, and are known by their certificates too.
  bool varnish_peers;  // Peers are Varnish with no nginx beside it.
  bool cache_status;   // Clients get Cache-Status.

  // Called when a table is refused, with the reason. May be null.
  void (*log)(const char* message);
  // Returns the time, in place of the system's clocks. May be null.
  int64_t (*now_ms)(void);
} uptier_settings;

typedef struct uptier_node uptier_node;

// Returns a node even if there is no table yet. It may be opened before a fork.
uptier_node* uptier_open(const uptier_settings* settings);
void uptier_close(uptier_node* node);

// Returns the plan version that requests are answered from now. Returns 0 if the agent's table is
// refused, even though an earlier one may still serve. It also maps the counters, if they are new.
uint64_t uptier_plan_version(uptier_node* node);

// Returns the registered name that covers `hostname`: a part of `hostname`, or with a size of 0 if
// there is none. A part that begins with a dot stands for the wildcard.
uptier_text uptier_find_site(uptier_node* node, uptier_text hostname);

// Returns whether a connection is from an enrolled node. `common_name` is that of its verified
// certificate, and matters only with `tier_tls`.
bool uptier_trusts(uptier_node* node, const struct sockaddr* address, uptier_text common_name);

// A request as it reached the cache.
typedef struct uptier_arrival {
  // It came from a trusted peer. The next three are then read from `fields`.
  bool from_peer;
  uptier_text hostname;  // In lower case, with no port.
  uptier_text scheme;
  uptier_text client;  // An address.
  uptier_text method;
  uptier_text target;
  uptier_fields fields;
} uptier_arrival;

typedef enum uptier_source {
  UPTIER_CLIENT,
  UPTIER_PEER,           // For the cache to answer.
  UPTIER_PEER_RELAY,     // To be passed to the origin, with no cache.
  UPTIER_PEER_DECLINED,  // To be answered with 502, as UPTIER_OWN_ERROR. Only the source is set.
} uptier_source;

typedef struct uptier_request {
  uptier_source source;
  int refusal;  // The status to answer with at once, or 0.

  // These four are as the client sent them, even if a peer is asking.
  uptier_text hostname;
  uptier_text scheme;
  uptier_text client;
  uptier_text target;

  // The end of the cache key. It is empty until the whole site is first purged.
  uptier_text generation;
  // How a Varnish peer looked the object up, as it passed that in uptier_miss. May be empty.
  uptier_text lookup;

  uptier_fields originals;  // As a peer passed them in uptier_miss.

  bool direct;    // It is a write, a WebSocket or for a bypass path, so no cache should answer it.
  bool no_store;  // The origin will not see all its fields, so the reply must not be stored.
  // A peer asks for a fresh stored copy alone. The request has no hop, and must wait for no fetch.
  bool cached_only;
  bool origin_tls;            // The site's origin speaks HTTPS.
  uint64_t max_upload_bytes;  // 0 if the site sets none.

  // What to store with a reply that is fetched from now on. uptier_check_reply may lower it.
  uint64_t stamp;
  bool got_soft_purged_copy;  // The reply is a peer's, which could not revalidate it.

  // The cache sets this before uptier_check_reply: how long the hop took to connect, with any TLS.
  int64_t connect_ms;
} uptier_request;

// Returns null for a client whose hostname is not registered. A peer's request with no Uptier-Site
// is a health check, which any reply passes, and is declined. It copies what it needs of `arrival`.
uptier_request* uptier_begin(uptier_node* node, const uptier_arrival* arrival);
void uptier_end(uptier_request* request);

typedef enum uptier_purge_state {
  UPTIER_CURRENT,
  UPTIER_SOFT_PURGED,  // Revalidate it. It may be served if that fails.
  UPTIER_PURGED,       // Fetch it again, with no condition. Never serve it.
} uptier_purge_state;

// Returns whether a stored object is purged. It reads Uptier-Stamp, up to its first space, and
// Cache-Tag and Surrogate-Key. An object that a fetch begun after uptier_begin stored is current.
uptier_purge_state uptier_check_stored(uptier_request* request, uptier_fields stored);

// What the cache would fetch if it had no upper tier.
typedef struct uptier_miss {
  uptier_text url;
  // An upper tier's cache can repeat it from the client's URL, even though `url` differs.
  bool replay;
  bool pass;            // It must not pass through another cache.
  bool is_write;        // The cache has made it one, whatever the client's method was.
  bool has_stale_copy;  // The cache could serve that if the origin gives no answer.
  // The cache's own limit on a silent server, for a site that sets none. 0 for no limit.
  int64_t timeout_ms;
  uptier_text lookup;  // For a Varnish peer. It has no space.
  // The client's own lines that the cache has changed or dropped, which an upper tier's must see.
  uptier_fields originals;
  uptier_text client;  // The client's address, if the cache has learnt a truer one since it began.
} uptier_miss;

typedef struct uptier_hop {
  bool is_peer;
  const struct sockaddr* address;
  socklen_t address_size;
  uptier_text endpoint;  // The address and port, as text.
  // The name that its certificate must have, or empty for plain HTTP. An origin gets it as SNI.
  uptier_text tls_name;
  // Two hops may share a kept connection only if these are equal.
  uptier_text connection_key;
  bool needs_new_connection;
  bool binds;  // Connect from `bind_address`.
  int64_t connect_timeout_ms;
  int64_t first_byte_timeout_ms;
  int64_t read_timeout_ms;  // Between the bytes of a reply.
} uptier_hop;

// What came of a hop.
typedef enum uptier_outcome {
  UPTIER_ANSWERED,
  // The cache reports these.
  UPTIER_UNREACHABLE,  // Nothing was sent.
  UPTIER_BROKEN,       // The request was sent, and no valid reply came.
  UPTIER_BROKEN_KEPT,  // The same, on a kept connection that the server may just have closed.
  UPTIER_TIMED_OUT,    // The request was sent, and the server stayed silent.
  UPTIER_PASSED_OVER,  // The cache chose not to try it, nor the rest of its PoP.
  // uptier_check_reply finds these, in a peer's reply that must be dropped.
  UPTIER_DECLINED,
  UPTIER_OUT_OF_DATE,
  UPTIER_ORIGIN_FAILED,
} uptier_outcome;

// Return the hop to try, which lasts until the next of these calls, or null if there is none. A
// write is never sent twice.
const uptier_hop* uptier_first_hop(uptier_request* request, const uptier_miss* miss);
const uptier_hop* uptier_next_hop(uptier_request* request, uptier_outcome last);

// Ends the miss without trying its current hop, which is then not counted.
void uptier_drop_hop(uptier_request* request);

// Returns whether this node's own miss for the object could be waiting on the peer that asks for
// it. Two nodes on different plans could then each hold the object while asking the other for it.
bool uptier_would_ask_peer(uptier_request* request);

typedef struct uptier_message {
  uptier_text url;
  uptier_fields fields;
} uptier_message;

// Returns what to send to the current hop, in HTTP/1.1, given the miss's URL and all the fields
// that the cache would send. The result lasts until the next hop.
uptier_message uptier_forward(uptier_request* request, uptier_text url, uptier_fields fields);

// Returns UPTIER_ANSWERED if the current hop's reply is to be used.
uptier_outcome uptier_check_reply(uptier_request* request, uptier_fields reply);

// Returns true for a header between tiers. A cache must drop those of a client, and those of a
// reply once it has checked that.
bool uptier_is_tier_field(uptier_text name);

// Returns true for a stored field that only uptier_reply_to_peer may pass on: a stamp, or tags.
bool uptier_is_private(uptier_text name);

typedef enum uptier_provenance {
  UPTIER_FRESH,      // From the origin, now or earlier.
  UPTIER_STALE,      // A stored copy that is past its lifetime, or soft-purged.
  UPTIER_NO_ANSWER,  // The cache's own 502 or 504, since the origin gave no answer.
  UPTIER_OWN_ERROR,  // The cache itself failed, or declines.
} uptier_provenance;

typedef struct uptier_reply {
  int status;
  uptier_provenance provenance;
  uptier_fields stored;  // The reply's fields as the cache holds them.
} uptier_reply;

// Returns the fields to add to a reply to a peer, which must have no other X-Accel- field. They
// last until the next call with this request.
uptier_fields uptier_reply_to_peer(uptier_request* request, const uptier_reply* reply);

// Notes the status and the size of the body of the reply that was used, once that has ended. Each
// hop is counted by itself.
void uptier_received(uptier_request* request, int status, uint64_t bytes);

// Returns what the request's miss did, for uptier_answer, or nothing if it had none. It is a
// header's value, and lasts until the next of these calls.
uptier_text uptier_describe_fetch(uptier_request* request);

typedef enum uptier_lookup {
  UPTIER_NO_LOOKUP,
  UPTIER_HIT,  // With no fetch to wait for.
  UPTIER_MISS,
  UPTIER_EXPIRED,  // A stored copy was revalidated or replaced.
  UPTIER_STALE_ON_ERROR,
} uptier_lookup;

// How a request was answered.
typedef struct uptier_answer {
  int status;
  uptier_lookup lookup;
  uptier_text fetch;
  int64_t first_byte_ms;  // From the request's arrival.
} uptier_answer;

// Returns the line that tells the client or the peer which caches the reply has passed. Its value
// is empty if there is none to add.
uptier_field uptier_cache_status(uptier_request* request, const uptier_answer* answer);

// Returns one word for a log, as docs/traffic.md lists them. It may point into `answer`.
uptier_text uptier_result(const uptier_answer* answer);

// Counts a request. Call it once, when the reply has ended, and not for a subrequest.
void uptier_count(uptier_request* request, const uptier_answer* answer, uint64_t bytes);

// For a proxy that only adds TLS to the hops of a cache beside it. Returns the hop of `hostname`
// that is at `endpoint`, or null if it has none there. Nothing else may be called with the request.
const uptier_hop* uptier_find_hop(uptier_request* request, uptier_text endpoint, bool is_peer);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*,readability-identifier-naming,performance-enum-size)
