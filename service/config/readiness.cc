#include "service/config/readiness.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/net/url.h"
#include "base/text.h"
#include "base/web_names.h"
#include "store/blobs.h"
#include "store/codec/codec.h"
#include "store/history.h"
#include "store/origins.h"
#include "store/store.h"

namespace uptier {
namespace {

constexpr uint32_t kLongestGoodTtl = 300;

// Adds the stored origins and nodes to `contents`. It does not use Store, which would migrate the
// database under a running service.
absl::Status AddStored(const Path& state, FleetContents& contents) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Database> db,
                   OpenDatabase({state}, Database::Mode::kExisting));
  constexpr size_t kFirstSchemaWithOrigins = 2;
  ASSIGN_OR_RETURN(const size_t schema, db->SchemaVersion());
  if (schema < kFirstSchemaWithOrigins) return absl::OkStatus();

  std::set<std::string> in_files;
  for (const Registration& origin : contents.origins) in_files.insert(origin.hostname);
  ASSIGN_OR_RETURN(const std::vector<NamedOrigin> origins, ListOrigins(*db, {}));
  for (const NamedOrigin& origin : origins) {
    if (!in_files.contains(origin.registration.hostname))
      contents.origins.push_back(origin.registration);
  }
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, NewestVersion(*db));
  if (!newest) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Blob blob, GetBlob(*db, newest->operator_state));
  ASSIGN_OR_RETURN(OperatorState operator_state, DecodeOperatorState(blob));
  operator_state.deployment.AdoptFileNodes(contents.nodes);
  contents.nodes = std::move(operator_state.deployment.nodes);
  return absl::OkStatus();
}

void CheckWitnesses(const Setup& setup, const Nodes& nodes, Warnings& warnings) {
  std::set<std::string> running;
  for (const auto& [name, node] : nodes) running.insert(FoldCase(node.pop));
  WitnessSet witness_set = MakeWitnessSet(*setup.pops, setup.config.failover.witnesses);
  std::erase_if(witness_set, [&](const auto& entry) {
    return entry.second.in_fleet && !running.contains(entry.first);
  });
  std::vector<std::string> unchecked;
  for (const auto& [name, pop] : witness_set) {
    std::vector<const Witness*> checkers;
    for (const auto& [other, witness] : witness_set) {
      if (witness.contour == pop.contour && !witness.SharesFateWith(pop))
        checkers.push_back(&witness);
    }
    if (pop.in_fleet && CountFailureDomains(checkers) < WitnessPolicy::kLeastQuorum)
      unchecked.push_back(pop.name);
  }
  if (unchecked.empty()) return;
  warnings.Add(absl::StrCat(Count(unchecked.size(), "PoP"), ", such as ", unchecked.front(),
                            ", cannot be found down, for want of two witnesses in other facilities "
                            "and networks: add a [[witness]]"));
}

void CheckDns(const DnsRecord& record, std::span<const Registration> origins, Warnings& warnings) {
  const auto origin = std::ranges::find(origins, record.hostname, &Registration::hostname);
  const std::string& name = record.name.name;
  if (origin == origins.end() || !origin->has_standby())
    warnings.Add(absl::StrCat(name, " follows ", record.hostname, ", which has no standby"));
  const absl::StatusOr<std::optional<uint32_t>> ttl = LongestTtl(record.name);
  if (!ttl.ok()) {
    warnings.Add(absl::StrCat("cannot read the TTL of ", name, ": ", ttl.status().message()));
  } else if (ttl->value_or(0) > kLongestGoodTtl) {
    warnings.Add(
        absl::StrCat(name, " has a TTL of ", **ttl,
                     " s, so its old address would linger that long after a switch: lower it to ",
                     DnsRecord::kTtl, " s"));
  }
}

bool IsInside(const std::string& host, const ContourConfig& contour) {
  const auto listed = [&](const std::string& inside) { return FoldCase(inside) == FoldCase(host); };
  return Endpoint{host}.is_loopback() || std::ranges::any_of(contour.hosts_inside, listed);
}

void AddOriginDependencies(const Setup& setup, std::span<const Registration> origins,
                           const std::string& contour, std::vector<std::string>& lines) {
  const auto resolver_inside = [&](const std::string& text) {
    return IsInside(Member::Parse(text).value_or(Member()).name, setup.config.contour);
  };
  const bool resolves_inside = std::ranges::any_of(setup.config.files.resolvers, resolver_inside);
  for (const Registration& origin : origins) {
    bool has_copy = false;
    for (const Member& member : origin.members) {
      if (member.group.contour != contour) continue;
      has_copy = true;
      if (LooksLikeHostname(member.name) && !resolves_inside) {
        lines.push_back(absl::StrCat("origin ", origin.hostname,
                                     ": its copy is found through DNS as ", member.name,
                                     ", and no resolver is known to be inside"));
      }
    }
    if (has_copy) continue;
    lines.push_back(absl::StrCat(
        "origin ", origin.hostname, ": it has no copy inside, so its misses ",
        setup.deployment.sealed_contours.contains(contour) ? "are refused" : "cross the border"));
  }
}

}  // namespace

absl::StatusOr<FleetContents> FleetContents::Of(const Setup& setup) {
  FleetContents contents = {setup.file_origins, setup.deployment.nodes};
  if (StateFolder{setup.config.state}.in_use())
    RETURN_IF_ERROR(AddStored(setup.config.state, contents));
  std::ranges::sort(contents.origins, {}, &Registration::hostname);
  return contents;
}

void CheckFailover(const Setup& setup, const FleetContents& contents, Warnings& warnings) {
  CheckWitnesses(setup, contents.nodes, warnings);
  for (const Registration& origin : contents.origins) {
    if (const absl::Status known = CheckContours(origin, *setup.pops);
        !known.ok() && setup.config.contour.name.empty()) {
      warnings.Add(
          absl::StrCat("a copy of ", origin.hostname, " is not used, since ", known.message()));
    }
    if (setup.config.failover.origins == kEnforced && origin.has_standby() &&
        origin.webhook.empty()) {
      warnings.Add(origin.hostname +
                   " has a standby but no webhook, so the witnesses will not switch it");
    }
  }
  for (const DnsRecord& record : setup.config.failover.dns)
    CheckDns(record, contents.origins, warnings);
}

absl::StatusOr<std::vector<std::string>> OutsideDependencies(const Setup& setup,
                                                             const FleetContents& contents,
                                                             string_view name) {
  const Config& config = setup.config;
  const Inventory& pops = *setup.pops;
  ASSIGN_OR_RETURN(const ContourId id, pops.RequireContour(name));
  const std::string& contour = pops.ContourName(id);
  const bool own = FoldCase(config.contour.name) == contour;

  std::vector<std::string> lines;
  if (!own)
    lines.push_back(
        "service: this one is not the contour's own, so its edges would keep their last plan, with "
        "no failover");
  if (own && !config.contour.follow.empty())
    lines.push_back("service: new hints and origins come from " + config.contour.follow +
                    ", and would wait");
  for (const FeedSource& feed : config.FetchedFeeds()) {
    const auto inside = [&](const std::string& url) {
      return IsInside(HostOfUrl(url), config.contour);
    };
    if (!own || std::ranges::none_of(feed.urls, inside))
      lines.push_back(absl::StrCat(
          "feed ", feed.vendor, ": it has no mirror inside, so its last copy would stay in use"));
  }
  AddOriginDependencies(setup, contents.origins, contour, lines);
  return lines;
}

}  // namespace uptier
