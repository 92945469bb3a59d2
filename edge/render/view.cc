#include "edge/render/view.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include "absl/strings/match.h"
#include "base/text.h"
#include "base/web_names.h"
#include "proto/convert/model/address_rules.h"
#include "proto/convert/model/message_fields.h"

namespace uptier::edge {
namespace {

constexpr size_t kMostHops = 2;

absl::Status CheckHostname(const std::string& name) {
  ASSIGN_OR_RETURN(const std::string canonical, ParseSiteName(name));
  return canonical == name ? absl::OkStatus()
                           : BadInput(Quote(name), " is not in its canonical form");
}

absl::Status CheckText(const v1::Site& site) {
  RETURN_IF_ERROR(CheckHostname(site.hostname()));
  RETURN_IF_ERROR(CheckHostname(site.host_header()));
  if (!site.sni().empty()) RETURN_IF_ERROR(CheckHostname(site.sni()));
  if (site.bypass_size() > int{Registration::kMaxBypassPaths})
    return BadInput("it has too many bypass paths");
  for (const std::string& path : site.bypass()) RETURN_IF_ERROR(CheckBypassPath(path));
  return CheckPathPrefix(site.path_prefix());
}

absl::Status CheckRenderable(const v1::Site& site) {
  if (absl::StartsWith(site.hostname(), "*.")) return BadInput("a wildcard needs uptier's module");
  for (const v1::Site::PurgedUrl& url : site.purged_urls())
    RETURN_IF_ERROR(CheckSentPath(url.path()));
  return absl::OkStatus();
}

// Returns whether `checked` is OK, and otherwise warns that the site is left out.
bool Passes(const v1::Site& site, const absl::Status& checked, Warnings& warnings) {
  if (!checked.ok())
    warnings.Skipped("the plan", "site",
                     absl::StrCat(Quote(site.hostname()), ": ", checked.message()));
  return checked.ok();
}

absl::StatusOr<Backend> ReadServer(const v1::Site::Server& server, const AddressGuard& guard) {
  ASSIGN_OR_RETURN(const IpAddress address, ParseOriginAddress(server.ip()));
  RETURN_IF_ERROR(guard.Check(address));
  if (server.port() < 1 || server.port() > UINT16_MAX || !(server.weight() > 0)) {
    return BadInput(server.ip(), " has no usable port and weight");
  }
  // Caches take whole weights, and this many parts share evenly among up to six addresses.
  constexpr double kParts = 60;
  const double weight = kParts * std::min<double>(server.weight(), Registration::kMaxWeight);
  return Backend{address, static_cast<uint16_t>(server.port()),
                 static_cast<uint32_t>(std::ceil(weight - 0.01))};
}

std::vector<Backend> ReadServers(const v1::Site& site, const AddressGuard& guard,
                                 Warnings& warnings) {
  std::vector<Backend> servers;
  uint32_t divisor = 0;
  for (const v1::Site::Server& server :
       site.path_prefix().empty() ? site.servers() : site.prefixed_servers()) {
    const absl::StatusOr<Backend> backend = ReadServer(server, guard);
    if (backend.ok() && backend->weight > 0) {
      servers.push_back(*backend);
      divisor = std::gcd(divisor, backend->weight);
    } else {
      warnings.Skipped("the plan", "address",
                       absl::StrCat(site.hostname(), ": ", backend.status().message()));
    }
  }
  for (Backend& server : servers) server.weight /= divisor;
  return servers;
}

absl::StatusOr<Peer> ReadPeer(const v1::Fleet::Node& message) {
  ASSIGN_OR_RETURN(const Node node, ReadNodeFields(message));
  RETURN_IF_ERROR(CheckNode(node));
  return Peer{node.name,
              DnsLabel(node.pop),
              {node.address, static_cast<uint16_t>(node.port), node.weight},
              node.drained,
              message.out()};
}

// The PoPs that have a node, not counting this node.
struct OtherPops {
  std::set<std::string> in_use;
  std::set<std::string> enrolled;  // Even if every node is drained.
};

std::vector<std::string> HopsOf(const v1::Site& site, const Peer& self, const OtherPops& others) {
  std::vector<std::string> hops;
  for (const std::string& pop : site.via()) hops.push_back(DnsLabel(pop));
  if (site.upper_tier()) hops.push_back(self.pop);
  // A relayed site has no other way to its origin, so a drained PoP is its last resort.
  const std::set<std::string>& usable = site.relayed() ? others.enrolled : others.in_use;
  std::erase_if(hops, [&](const std::string& pop) { return !usable.contains(pop); });
  std::ranges::stable_partition(
      hops, [&](const std::string& pop) { return others.in_use.contains(pop); });
  hops.resize(std::min(hops.size(), kMostHops));
  return hops;
}

}  // namespace

std::map<std::string, std::vector<const Peer*>> View::UpperTiers() const {
  std::map<std::string, std::vector<const Peer*>> tiers;
  for (const SiteView& site : sites) {
    for (const std::string& pop : site.hops) tiers[pop];
  }
  for (const Peer& peer : peers) {
    if (const auto tier = tiers.find(peer.pop); tier != tiers.end()) tier->second.push_back(&peer);
  }
  for (auto& [pop, nodes] : tiers) {
    if (!std::ranges::all_of(nodes, &Peer::drained))
      std::erase_if(nodes, std::mem_fn(&Peer::drained));
  }
  return tiers;
}

View ReadFleet(const v1::Fleet& fleet, string_view node, Warnings& warnings) {
  View view;
  for (const v1::Fleet::Node& message : fleet.nodes()) {
    absl::StatusOr<Peer> peer = ReadPeer(message);
    if (!peer.ok()) {
      warnings.Skipped("the plan", "node", peer.status().message());
      continue;
    }
    if (absl::EqualsIgnoreCase(peer->name, node) && message.pop() == fleet.pop()) view.self = *peer;
    view.peers.push_back(*std::move(peer));
  }
  if (!view.self) {
    warnings.Add(absl::StrCat("node ", Quote(node), " is not enrolled in ", fleet.pop(),
                              ", so it goes straight to every origin"));
  }
  return view;
}

std::optional<SiteView> ReadSite(const v1::Site& site, const AddressGuard& guard,
                                 Warnings& warnings) {
  if (!Passes(site, CheckText(site), warnings)) return std::nullopt;
  std::optional<SiteView> view(std::in_place);
  view->hostname = site.hostname();
  view->zone = site.zone();
  view->servers = ReadServers(site, guard, warnings);
  view->host_header = site.host_header();
  view->sni = site.sni();
  view->bypass = {site.bypass().begin(), site.bypass().end()};
  view->origin_fingerprint = site.terms();
  view->timeout_seconds = std::min(site.timeout_seconds(), Registration::kMaxTimeoutSeconds);
  view->max_upload_bytes = std::min(site.max_upload_bytes(), Registration::kMaxUploadBytes);
  view->path_prefix = site.path_prefix();
  view->relayed = site.relayed();
  return view;
}

View MakeView(const HeldPlan& plan, string_view node, bool bypassed, Warnings& warnings) {
  View view = ReadFleet(plan.fleet, node, warnings);
  view.overrides_fingerprint = plan.fleet.orders();
  view.bypassed = bypassed;
  OtherPops others;
  for (const Peer& peer : view.peers) {
    if (peer == view.self) continue;
    others.enrolled.insert(peer.pop);
    if (!peer.drained) others.in_use.insert(peer.pop);
  }

  const AddressGuard guard = FromProto(plan.fleet.address_rules()).value_or(AddressGuard());
  for (const auto& [hostname, site] : plan.sites) {
    if (!Passes(*site, CheckRenderable(*site), warnings)) continue;
    std::optional<SiteView> read = ReadSite(*site, guard, warnings);
    if (!read) continue;
    SiteView& added = view.sites.emplace_back(*std::move(read));
    added.purges.all = site->generation();
    for (const v1::Site::PurgedUrl& url : site->purged_urls())
      added.purges.urls[url.path()] = url.generation();
    if (view.self && (!bypassed || added.relayed)) {
      added.hops = HopsOf(*site, *view.self, others);
      added.upper_tier = site->upper_tier();
    }
  }
  return view;
}

}  // namespace uptier::edge
