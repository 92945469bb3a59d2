// A *view* is the plan as one node is to carry it out, checked and ready for any renderer.
//
// The service has already checked the plan. It is checked again here because this is the last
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
#include "model/address_guard.h"
#include "model/named_origin.h"

namespace uptier::edge {

// A server that the cache connects to: a node, or one of an origin's servers.
struct Backend {
  IpAddress address;
  uint16_t port = 0;
  uint32_t weight = 1;

  std::string endpoint() const { return Endpoint{address.ToString(), port}.ToString(); }
  bool operator==(const Backend&) const = default;
};

// A node of the fleet.
struct Peer {
  std::string name;
  std::string pop;  // The PoP's DnsLabel, like every PoP name in a view.
  Backend backend;
  bool drained = false;
  bool out = false;  // As in v1::Fleet::Node. Only the table has it.

  bool operator==(const Peer&) const = default;
};

// A site as one node serves it. Its hostnames and paths have passed the checks in base/web_names.h.
struct SiteView {
  std::string hostname;
  std::string zone;

  // At most two PoPs to try before the origin. The node's own PoP is one of them if an object may
  // belong on another of its nodes.
  std::vector<std::string> hops;
  bool upper_tier = false;

  std::vector<Backend> servers;  // May be empty.
  std::string host_header;
  std::string sni;  // Empty for plain HTTP.
  std::vector<std::string> bypass;
  Purges purges;
  uint32_t origin_fingerprint = 0;  // v1::Site's `terms`.

  uint32_t timeout_seconds = 0;   // 0 for the node's own setting.
  uint64_t max_upload_bytes = 0;  // 0 for the cache's own limit.
  std::string path_prefix;
  // This PoP may not connect to the origin, so even what is not cached goes by `hops`.
  bool relayed = false;

  bool https() const { return !sni.empty(); }
  bool operator==(const SiteView&) const = default;
};

struct View {
  std::vector<Peer> peers;             // Every node, this one included.
  std::optional<Peer> self;            // Absent if the node is not enrolled.
  std::vector<SiteView> sites;         // By hostname.
  uint64_t overrides_fingerprint = 0;  // v1::Fleet's `orders`.
  bool bypassed = false;

  // If the node's caches have uptier's module, the folder of the table that they read. The view
  // then has no peers and no sites, so that its rendering does not change with the plan.
  std::string table_folder;

  bool has_module() const { return !table_folder.empty(); }

  // Returns the nodes that are not drained, for each PoP that some site has among its hops.
  // If all of a PoP's are drained, as only a relayed site allows, it returns them all.
  std::map<std::string, std::vector<const Peer*>> UpperTiers() const;
};

// Returns a view with only its `peers` and `self`.
View ReadFleet(const v1::Fleet& fleet, string_view node, Warnings& warnings);

// Returns a site without its hops and its purges, or nullopt and a warning if it fails a check. Its
// hostname may be a wildcard.
std::optional<SiteView> ReadSite(const v1::Site& site, const AddressGuard& guard,
                                 Warnings& warnings);

// Returns the view of `node`. Whatever fails a check is left out, with a warning. A node that is
// bypassed, or is not enrolled and so would be refused by its peers, goes straight to every origin
// that it may connect to.
View MakeView(const HeldPlan& plan, string_view node, bool bypassed, Warnings& warnings);

}  // namespace uptier::edge
