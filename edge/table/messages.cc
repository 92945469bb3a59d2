#include "edge/table/messages.h"

namespace uptier::table {
namespace {

constexpr string_view kVia = "1.1 uptier";

// By default Varnish refuses a longer line.
constexpr size_t kMostBytesForVarnish = 8000;

std::string WithItem(std::string list, string_view item) {
  return std::move(list.append(list.empty() ? "" : ", ").append(item));
}

// Returns a message with what every hop gets, but for the fields in `replaced`.
Message Forwarded(const Request& request, Fields fields,
                  std::initializer_list<string_view> replaced) {
  Message message;
  for (const uptier_field& field : fields) {
    const string_view name = View(field.name);
    if (!IsTierField(name) && !IsAnyOf(name, replaced) && !request.IsHopByHop(field) &&
        !IsAnyOf(name, {"Connection", "HTTP2-Settings", "Proxy-Connection", "Upgrade", "Via"}))
      message.Add(field);
  }
  if (const string_view upgrade = ValueOf(fields, "Upgrade"); IsUpgrade(upgrade)) {
    message.Add("Upgrade", upgrade);
    message.Add("Connection", "upgrade");
  }
  std::string via = JoinedValues(fields, "Via");
  if (!via.ends_with(kVia)) via = WithItem(std::move(via), kVia);
  message.Add("Via", message.Keep(std::move(via)));
  return message;
}

string_view IfAddress(string_view text) {
  return text.find_first_not_of("0123456789abcdefABCDEF:.") == string_view::npos ? text : "";
}

}  // namespace

Message ToPeer(const Request& request, const Route& route, string_view url, Fields fields) {
  const uptier_request& facts = request.facts();
  const bool to_varnish = request.node().settings.varnish_peers;
  const std::string forwarded_for = JoinedValues(fields, "X-Forwarded-For");
  HopHeader hop = {.kind = route.kind(),
                   .purges = request.KnownToCover(),
                   .role = route.role(),
                   .lookup = route.lookup()};
  if (hop.kind != "relay") hop.originals = route.originals();
  if (!to_varnish) {
    hop.forwarded = request.peers_hop().forwarded.value_or(
        HopHeader::Forwarded{IfAddress(ValueOf(fields, "X-Real-IP")), forwarded_for});
  }

  Message message = Forwarded(request, fields, {});
  message.set_url(url);
  message.Add("Uptier-Site", request.hostname());
  if (!to_varnish || request.target().size() <= kMostBytesForVarnish)
    message.Add("Uptier-Target", request.target());
  message.Add("Uptier-Scheme", View(facts.scheme));
  message.Add("Uptier-Client", route.client());
  // A node with no module knows no role, and would go to the origin. It compares these two as text,
  // so with a leading zero it finds itself out of step, and declines.
  const std::string zero = hop.role.empty() ? "" : "0";
  if (route.generation() != 0 || !zero.empty())
    message.Add("Uptier-Generation", message.Keep(zero + std::to_string(route.generation())));
  message.Add("Uptier-Terms",
              message.Keep(zero + std::to_string(request.site().origin_fingerprint)));
  message.Add("Uptier-Hop", message.Keep(hop.ToString()));
  if (!to_varnish) {
    message.Add("Uptier-From", request.node_name());
    message.Add("Uptier-Otherwise", "@next");
  }
  return message;
}

Message ToOrigin(const Request& request, string_view url, Fields fields) {
  const SiteRecord& site = request.site();
  // The origin gets the forwarding headers that the edge made, whatever this tier makes of them.
  const std::optional<HopHeader::Forwarded>& edges = request.peers_hop().forwarded;
  Message message =
      edges ? Forwarded(request, fields, {"Host", "CDN-Loop", "X-Real-IP", "X-Forwarded-For"})
            : Forwarded(request, fields, {"Host", "CDN-Loop"});
  if (edges) {
    message.Add("X-Real-IP", edges->real_ip);
    message.Add("X-Forwarded-For", edges->forwarded_for);
  }
  // An nginx block that sets no Host sends the name of its upstream.
  string_view host = ValueOf(fields, "Host");
  if (request.node().settings.whole_sites || host.empty() || host.ends_with(".uptier"))
    host = site.host_header.starts_with('*') ? request.hostname() : site.host_header;
  message.Add("Host", host);
  message.Add("CDN-Loop", message.Keep(WithItem(JoinedValues(fields, "CDN-Loop"), "uptier")));
  message.set_url(
      site.path_prefix.empty() ? url : message.Keep(std::string(site.path_prefix).append(url)));
  return message;
}

Message BackToPeer(const Request& request, const uptier_reply& reply) {
  Message message;
  const string_view kind = request.peers_hop().kind;
  const auto send_on = [&](string_view where) {
    message.Add(request.node().settings.varnish_peers ? "Uptier-Declined" : "X-Accel-Redirect",
                where);
  };
  // A hub that may not go to the origin knows only that it got no answer, and the edge might.
  const bool has_no_way =
      request.is_for_hub() && request.site().relayed != 0 && reply.provenance == UPTIER_NO_ANSWER;
  if (reply.provenance == UPTIER_OWN_ERROR || has_no_way ||
      (request.facts().cached_only && reply.provenance != UPTIER_FRESH)) {
    // A relayed request may have reached the origin, unless it was declined at once.
    if (request.facts().source != UPTIER_PEER_RELAY)
      send_on(request.node().settings.varnish_peers ? "1" : request.peers_next_hop());
    return message;
  }
  if (reply.provenance == UPTIER_NO_ANSWER) {
    // The edge may then use its stale copy or its own error page. An edge of Varnish alone with no
    // module would take this for a decline.
    const bool understands = request.peers_hop().purges || !request.node().settings.varnish_peers;
    if (understands && (kind == "refresh" || (kind == "fill" && reply.status != 504)))
      send_on("@failed");
    return message;
  }

  const Fields stored = View(reply.stored);
  // After a 304, nginx renews its copy unless it is given a time in the past.
  const string_view expired = reply.status == 304 ? "@1" : "0";
  message.Add("X-Accel-Expires",
              reply.provenance == UPTIER_STALE ? expired : ValueOf(stored, "X-Accel-Expires"));
  message.Add("X-Accel-Buffering", ValueOf(stored, "X-Accel-Buffering"));
  // An edge with no module would pass the rest on to its clients.
  if (!request.peers_hop().purges) return message;
  string_view stamp = ValueOf(stored, "Uptier-Stamp");
  stamp = TakeItem(stamp);
  message.Add("Uptier-Stamp",
              stamp.empty() ? message.Keep(std::to_string(request.stamp_of_unstamped())) : stamp);
  for (const uptier_field& field : stored) {
    if (IsTagField(View(field.name))) message.Add(field);
  }
  return message;
}

}  // namespace uptier::table
