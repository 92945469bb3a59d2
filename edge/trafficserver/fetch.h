// Has Traffic Server try a miss's hops, each as a parent that is no proxy.
//
// When a parent fails, Traffic Server takes the next one's address before it calls any hook, though
// the next hop depends on how the last one failed. So while a hop is tried, the next parent has no
// address. Its DNS hook reports the failure and names the true next hop, and the try with no
// address then fails in the kernel, with no packet sent.

#pragma once

#include <optional>
#include <string>

#include "edge/trafficserver/header.h"
#include "edge/trafficserver/node.h"

namespace uptier::trafficserver {

// Not thread-safe. Its methods are called from the hooks that they are named after.
class Fetch {
 public:
  // From here on, the transaction connects only to hops, and asks no DNS server.
  Fetch(TSHttpTxn txn, const Node& node, uptier_request& request);
  Fetch(const Fetch&) = delete;
  Fetch& operator=(const Fetch&) = delete;

  // Picks the first hop, unless that is done already.
  void Begin(const uptier_miss& miss);
  bool has_begun() const { return has_begun_; }

  // `late_miss` is given if Begin has not been called. Returns whether an earlier try has failed.
  bool OnDns(const std::optional<uptier_miss>& late_miss);
  // `edit` is called once, to make the fields that every hop's are derived from.
  template <typename Edit>
  void OnSendRequest(Edit edit) {
    Header message(txn_, TSHttpTxnServerReqGet);
    if (url_.empty()) {
      FieldList fields = message.fields();
      edit(fields);
      url_ = message.Target();
      fields_ = Lines(fields);
    }
    Forward(message);
  }
  // Returns whether a final reply is to be used. If it is not, the next hop is tried.
  bool OnReply(int status, Fields reply);
  // Forgets a hop that was picked and then not needed, since another request stored the object.
  void OnSendReply();

  bool was_tried() const { return was_tried_; }
  bool is_at_peer() const { return hop_ != nullptr && hop_->is_peer; }
  bool has_timed_out() const { return has_timed_out_; }
  int status() const { return status_; }  // Of the reply that is used, or 0.

 private:
  // Names `hop`, or the lack of one, as the next parent.
  void Aim(const uptier_hop* hop, bool drops_reply);
  void NameParent(bool drops_reply);
  void ClearAddress();
  void Prepare();
  void Forward(Header& message);
  void MoveOn(uptier_outcome outcome, bool drops_reply);
  uptier_outcome Failure() const;

  TSHttpTxn txn_;
  const Node& node_;
  uptier_request& request_;

  const uptier_hop* hop_ = nullptr;
  bool has_begun_ = false;
  bool is_trying_ = false;  // Traffic Server has taken the address of `hop_`.
  bool is_sent_ = false;    // To `hop_`.
  bool was_tried_ = false;
  int parents_taken_ = 0;
  bool has_timed_out_ = false;
  int status_ = 0;
  TSHRTime try_began_ = 0;

  std::string url_;
  Lines fields_;
  // Traffic Server keeps pointers to these.
  std::string parent_name_;
  std::string sni_policy_;
};

// Returns the port of an IPv4 or IPv6 address, or 0.
uint16_t PortOf(const sockaddr* address);

}  // namespace uptier::trafficserver
