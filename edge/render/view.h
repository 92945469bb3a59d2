// The plan as one node is to carry it out, checked and ready for any renderer.
//
// The service has checked all of it before. It is checked again here because this is the last
// moment before text becomes configuration, and an address becomes a connection.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/endpoint.h"
#include "base/warnings.h"
#include "edge/held_plan.h"
#include "model/named_origin.h"

namespace uptier::edge {

struct Backend {
  IpAddress address;
  uint16_t port = 0;
  uint32_t weight = 1;

  std::string endpoint() const { return Endpoint{address.ToString(), port}.ToString(); }
  bool operator==(const Backend&) const = default;
};

struct Peer {
  std::string name;
  std::string pop;  // As DnsLabel gives it, like every PoP here.
  Backend backend;
  bool drained = false;

  bool operator==(const Peer&) const = default;
};

// All its text has passed web_names.h.
struct SiteView {
  std::string hostname;
  std::string zone;

  // At most two PoPs to try before the origin. The node's own is one, if an object may belong on
  // another of its nodes.
  std::vector<std::string> hops;
  bool upper_tier = false;

  std::vector<Backend> servers;  // May be empty.
  std::string host_header;
  std::string sni;  // Empty for plain HTTP.
  std::vector<std::string> bypass;
  Purges purges;
  uint32_t origin_fingerprint = 0;  // As in v1::Site.

  bool https() const { return !sni.empty(); }
  bool operator==(const SiteView&) const = default;
};

struct View {
  std::vector<Peer> peers;             // Every node, this one included.
  std::optional<Peer> self;            // Absent if the node is not enrolled.
  std::vector<SiteView> sites;         // By hostname.
  uint64_t overrides_fingerprint = 0;  // As in v1::Fleet.
  bool bypassed = false;

  // The nodes in use, for each PoP that some site has among its hops.
  std::map<std::string, std::vector<const Peer*>> UpperTiers() const;
};

// What fails a check is left out, with a warning. A node that is bypassed, or is not enrolled and
// so would be refused by its peers, goes straight to every origin.
View MakeView(const HeldPlan& plan, string_view node, bool bypassed, Warnings& warnings);

}  // namespace uptier::edge
