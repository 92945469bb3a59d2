// One request for a registered hostname, or from a peer, from its arrival to its count.

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "edge/trafficserver/fetch.h"
#include "edge/trafficserver/header.h"
#include "edge/trafficserver/node.h"
#include "edge/trafficserver/storage_rules.h"

namespace uptier::trafficserver {

// Not thread-safe. Each method is called from the hook that it is named after. One that returns a
// number returns the status with which to refuse the request, or 0.
class Transaction {
 public:
  // Returns null for a client whose hostname is not registered.
  static std::unique_ptr<Transaction> Begin(TSHttpTxn txn, std::shared_ptr<const Node> node,
                                            Header& message, string_view hostname);

  Transaction(TSHttpTxn txn, std::shared_ptr<const Node> node, uptier_request* request)
      : txn_(txn), node_(std::move(node)), request_(request, uptier_end) {}

  // Returns whether none of the operator's remap rules is to handle the request.
  bool skips_rules() const { return node_->whole_sites || is_relay(); }

  int OnReadRequest(Header& message);
  void OnPreRemap();  // Only if it skips the rules.
  int OnPostRemap();
  int OnLookup();
  bool OnDns();  // As in Fetch.
  void OnSendRequest();
  void OnReply();
  void OnSendReply();
  void OnClose();

 private:
  bool is_from_peer() const { return request_->source != UPTIER_CLIENT; }
  bool is_relay() const { return request_->source == UPTIER_PEER_RELAY; }

  void RestoreClientsRequest(Header& message);
  void FinishRemap(Header& message);
  void SetCacheKey();
  void SetWaiting();
  void CheckStored(Fields stored, bool is_fresh);
  void SetStaleUse(Fields stored);
  uptier_miss Miss() const;
  void EditRequest(FieldList& fields) const;
  void DecideOnStoring(int status, Fields reply);
  void KeepForPeer(string_view new_stamp, Fields newer, Fields older);
  void FinishForPeer(Header& reply, uptier_provenance provenance);
  uptier_lookup LookupOf(int status) const;
  uptier_provenance ProvenanceOf(uptier_lookup lookup) const;

  TSHttpTxn txn_;
  const std::shared_ptr<const Node> node_;
  const std::unique_ptr<uptier_request, void (*)(uptier_request*)> request_;
  std::optional<Fetch> fetch_;  // From the end of remapping.

  std::string scheme_;  // The URL's own, while it goes through the rule of kSitesHost.
  uint64_t url_hash_ = 0;
  std::optional<MarkedUrls::Mark> being_fetched_;
  std::optional<MarkedUrls::Mark> asked_of_peer_;
  bool is_refused_ = false;
  // It came to the tier port from no peer, and names no site.
  bool is_strangers_check_ = false;
  bool passes_ = false;         // No cache may answer it.
  bool fetches_whole_ = false;  // The client's Range is met from the whole object.

  uptier_lookup lookup_ = UPTIER_NO_LOOKUP;
  uptier_purge_state purge_state_ = UPTIER_CURRENT;
  bool may_serve_stale_ = false;
  bool got_stale_copy_ = false;  // From a peer.
  bool had_interim_reply_ = false;
  bool shows_cacheability_ = false;  // The reply tells whether its URL can be stored.
  // The object's fields that uptier_reply_to_peer reads, which a 304 of Traffic Server's lacks.
  Lines for_peer_;
  uptier_answer answer_ = {};
};

// Sends a request through the rule of kSitesHost, whatever its own URL. Call it before remapping.
void UseSitesRule(TSHttpTxn txn, Header& message);

// Returns true for a stored field that no client may see.
bool IsBetweenTiers(string_view name);

}  // namespace uptier::trafficserver
