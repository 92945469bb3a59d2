#include "edge/trafficserver/fetch.h"

#include <ts/experimental.h>

#include <utility>

namespace uptier::trafficserver {
namespace {

// Well above the most hops of a route, each of which takes two tries.
constexpr int kMostTries = 1000;
// As nginx's module keeps them, and for less long than their servers do.
constexpr int kPeerIdleSeconds = 60;
constexpr int kOriginIdleSeconds = 4;

int Milliseconds(int64_t ms) { return static_cast<int>(std::min<int64_t>(ms, INT32_MAX)); }

bool HasBody(Fields request) {
  return !ValueOf(request, "Transfer-Encoding").empty() ||
         table::ParseNumber(ValueOf(request, "Content-Length")).value_or(0) > 0;
}

// Returns `fields` with the tiers' own as further lines of Via, whose value is put in `via`.
// Traffic Server sends that as it is, and stores no Via. Adding each as a field would cost a tenth
// of a miss.
FieldList FoldedIntoVia(Fields fields, std::string& via) {
  constexpr size_t kUsualBytes = 512;
  via.reserve(kUsualBytes);
  via = ValueOf(fields, "Via");
  FieldList folded;
  folded.reserve(fields.size());
  for (const uptier_field& field : fields) {
    if (table::IsTierField(View(field.name))) {
      via.append("\r\n").append(View(field.name)).append(": ").append(View(field.value));
    } else if (!SameName(View(field.name), "Via")) {
      folded.push_back(field);
    }
  }
  folded.push_back({Text("Via"), Text(via)});
  return folded;
}

}  // namespace

uint16_t PortOf(const sockaddr* address) {
  if (address == nullptr) return 0;
  if (address->sa_family == AF_INET6)
    return ntohs(reinterpret_cast<const sockaddr_in6*>(address)->sin6_port);
  return address->sa_family == AF_INET
             ? ntohs(reinterpret_cast<const sockaddr_in*>(address)->sin_port)
             : 0;
}

Fetch::Fetch(TSHttpTxn txn, const Node& node, uptier_request& request)
    : txn_(txn), node_(node), request_(request) {
  // Only a valid address turns DNS off.
  const sockaddr_in valid = {.sin_family = AF_INET};
  TSHttpTxnServerAddrSet(txn, reinterpret_cast<const sockaddr*>(&valid));
  ClearAddress();
  NameParent(false);
  Override(txn, TS_CONFIG_HTTP_UNCACHEABLE_REQUESTS_BYPASS_PARENT, 0);
  Override(txn, TS_CONFIG_HTTP_NUMBER_OF_REDIRECTIONS, 0);
}

void Fetch::ClearAddress() {
  const sockaddr none = {.sa_family = AF_UNSPEC};
  TSHttpTxnServerAddrSet(txn_, &none);
}

// A kept connection is matched by its parent's name, which is therefore the connection's key.
void Fetch::NameParent(bool drops_reply) {
  TSResponseAction action = {.hostname = parent_name_.c_str(),
                             .hostname_len = parent_name_.size(),
                             .port = hop_ == nullptr ? uint16_t{0} : PortOf(hop_->address),
                             .fail = has_begun_ && hop_ == nullptr,
                             .nextHopExists = true,
                             .responseIsRetryable = drops_reply};
  TSHttpTxnResponseActionSet(txn_, &action);
}

void Fetch::Aim(const uptier_hop* hop, bool drops_reply) {
  hop_ = hop;
  is_trying_ = is_sent_ = false;
  if (hop != nullptr) {
    parent_name_ = View(hop->connection_key);
    TSHttpTxnServerAddrSet(txn_, hop->address);
  }
  NameParent(drops_reply);
}

void Fetch::Begin(const uptier_miss& miss) {
  if (std::exchange(has_begun_, true)) return;
  Override(txn_, TS_CONFIG_HTTP_PARENT_PROXY_TOTAL_CONNECT_ATTEMPTS, kMostTries);
  Override(txn_, TS_CONFIG_HTTP_PER_PARENT_CONNECT_ATTEMPTS, 1);
  Override(txn_, TS_CONFIG_HTTP_SEND_HTTP11_REQUESTS, 1);
  // uptier adds a Via of its own, and finds loops by CDN-Loop.
  Override(txn_, TS_CONFIG_HTTP_INSERT_REQUEST_VIA_STR, 0);
  Override(txn_, TS_CONFIG_HTTP_MAX_PROXY_CYCLES, 1);
  Aim(uptier_first_hop(&request_, &miss), false);
  // A WebSocket's scheme is read once, before its first try. Its hops are all of one kind.
  if (hop_ != nullptr && TSHttpTxnIsWebsocket(txn_) != 0)
    Header(txn_, TSHttpTxnClientReqGet).SetScheme(hop_->tls_name.size > 0 ? "wss" : "ws");
}

bool Fetch::OnDns(const std::optional<uptier_miss>& late_miss) {
  // A request that skips the cache has its origin looked up first, before it has a parent.
  if (TSHttpTxnNextHopAddrGet(txn_) != nullptr) ++parents_taken_;
  if (late_miss) {
    Begin(*late_miss);
  } else if (hop_ != nullptr && parents_taken_ > 0) {
    is_trying_ ? MoveOn(Failure(), false) : Prepare();
  }
  return parents_taken_ > 1;
}

void Fetch::Prepare() {
  const uptier_hop& hop = *hop_;
  is_trying_ = true;
  try_began_ = TShrtime();
  ClearAddress();
  NameParent(false);
  TSHttpTxnConnectTimeoutSet(txn_, Milliseconds(hop.connect_timeout_ms));
  TSHttpTxnNoActivityTimeoutSet(txn_, Milliseconds(hop.first_byte_timeout_ms));
  Override(txn_, TS_CONFIG_HTTP_KEEP_ALIVE_NO_ACTIVITY_TIMEOUT_OUT,
           hop.is_peer ? kPeerIdleSeconds : kOriginIdleSeconds);
  OverrideText(txn_, TS_CONFIG_HTTP_SERVER_SESSION_SHARING_MATCH,
               hop.needs_new_connection ? "none" : "ip,hostonly");
  if (hop.binds)
    TSHttpTxnOutgoingAddrSet(txn_, reinterpret_cast<const sockaddr*>(&node_.bind_address));
  if (TSHttpTxnIsWebsocket(txn_) == 0)
    Header(txn_, TSHttpTxnClientReqGet).SetScheme(hop.tls_name.size > 0 ? "https" : "http");
  if (hop.tls_name.size == 0) return;
  sni_policy_.assign("@").append(View(hop.tls_name));
  OverrideText(txn_, TS_CONFIG_SSL_CLIENT_SNI_POLICY, sni_policy_.c_str());
  OverrideText(txn_, TS_CONFIG_SSL_CLIENT_VERIFY_SERVER_POLICY, "ENFORCED");
  OverrideText(txn_, TS_CONFIG_SSL_CLIENT_VERIFY_SERVER_PROPERTIES, "ALL");
  OverrideText(txn_, TS_CONFIG_SSL_CLIENT_CA_CERT_FILENAME,
               (hop.is_peer ? node_.tier_ca_file : node_.origin_ca_file).c_str());
}

void Fetch::Forward(Header& message) {
  if (!is_trying_) return;
  is_sent_ = was_tried_ = true;
  request_.connect_ms = (TShrtime() - try_began_) / TS_HRTIME_MSECOND;
  const uptier_message forwarded = uptier_forward(&request_, Text(url_), ListOf(fields_.fields()));
  message.SetTarget(View(forwarded.url));
  std::string via;
  message.Update(FoldedIntoVia(View(forwarded.fields), via));
}

uptier_outcome Fetch::Failure() const {
  if (!is_sent_) return UPTIER_UNREACHABLE;
  const TSServerState state = TSHttpTxnServerStateGet(txn_);
  if (state == TS_SRVSTATE_INACTIVE_TIMEOUT || state == TS_SRVSTATE_ACTIVE_TIMEOUT)
    return UPTIER_TIMED_OUT;
  return TSHttpTxnServerSsnTransactionCount(txn_) > 0 ? UPTIER_BROKEN_KEPT : UPTIER_BROKEN;
}

void Fetch::MoveOn(uptier_outcome outcome, bool drops_reply) {
  was_tried_ = true;
  has_timed_out_ = outcome == UPTIER_TIMED_OUT;
  // Traffic Server keeps no copy of a body that it has sent.
  const bool is_used_up = is_sent_ && HasBody(fields_.fields());
  const uptier_hop* next = uptier_next_hop(&request_, outcome);
  if (next != nullptr && is_used_up) uptier_drop_hop(&request_);
  Aim(is_used_up ? nullptr : next, drops_reply);
}

bool Fetch::OnReply(int status, Fields reply) {
  if (!is_sent_) return false;
  if (const uptier_outcome outcome = uptier_check_reply(&request_, ListOf(reply));
      outcome != UPTIER_ANSWERED) {
    MoveOn(outcome, true);
    return false;
  }
  status_ = status;
  if (TSVConn server = TSHttpTxnServerVConnGet(txn_);
      server != nullptr && hop_->read_timeout_ms != hop_->first_byte_timeout_ms)
    TSVConnInactivityTimeoutSet(server, hop_->read_timeout_ms * TS_HRTIME_MSECOND);
  return true;
}

void Fetch::OnSendReply() {
  if (hop_ != nullptr && !was_tried_) uptier_drop_hop(&request_);
}

}  // namespace uptier::trafficserver
