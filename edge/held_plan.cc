#include "edge/held_plan.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/strip.h"
#include "base/os/digest.h"
#include "base/text.h"

namespace uptier::edge {
namespace {

constexpr string_view kMagic = "uptier-plan ";
constexpr string_view kFormatVersion = "1";

string_view TakeLine(string_view& text) {
  const string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

std::shared_ptr<const v1::Site> Updated(const v1::Site* held, v1::Site site) {
  if (!site.has_purge_log()) return std::make_shared<const v1::Site>(std::move(site));
  if (held != nullptr && site.purge_log().after() != 0) {
    absl::flat_hash_set<std::string> newer;
    for (const v1::Site::PurgedUrl& url : site.purged_urls()) newer.insert(url.path());
    for (const v1::Site::PurgedUrl& url : held->purged_urls()) {
      if (url.generation() > site.generation() && !newer.contains(url.path()))
        *site.add_purged_urls() = url;
    }
  }
  site.mutable_purge_log()->clear_after();
  site.mutable_purge_log()->clear_purges();
  return std::make_shared<const v1::Site>(site);  // A copy frees what was cleared.
}

v1::Fleet Updated(v1::Fleet held, const v1::Fleet& update) {
  if (!update.states_only()) return update;
  absl::flat_hash_map<std::string, v1::Fleet::Node> states;
  for (const v1::Fleet::Node& node : update.nodes()) states[node.name()] = node;
  for (v1::Fleet::Node& node : *held.mutable_nodes()) {
    const auto state = states.find(node.name());
    node.set_drained(state != states.end() && state->second.drained());
    node.set_out(state != states.end() && state->second.out());
  }
  held.set_pop(update.pop());
  held.set_orders(update.orders());
  return held;
}

}  // namespace

bool HeldPlan::CanApply(const v1::WatchResponse& update) const {
  return std::ranges::all_of(update.sites(), [&](const v1::Site& site) {
    if (site.purge_log().after() <= site.purge_log().horizon() &&
        site.purge_log().after() <= site.generation())
      return true;
    const auto held = sites.find(site.hostname());
    return held != sites.end() && held->second->purge_log().serial() >= site.purge_log().after();
  });
}

std::vector<v1::Origin> HeldPlan::Apply(const v1::WatchResponse& update) {
  if (update.snapshot()) *this = {};
  version = update.plan_version();
  state_id = update.state_id();
  if (update.has_fleet()) fleet = Updated(std::move(fleet), update.fleet());

  for (const std::string& hostname : update.removed_hostnames()) sites.erase(hostname);
  for (const v1::Site& site : update.sites()) {
    std::shared_ptr<const v1::Site>& held = sites[site.hostname()];
    held = Updated(held.get(), site);
  }

  std::vector<v1::Origin> removed;
  for (const std::string& id : update.removed_ids()) {
    if (auto entry = addresses.extract(id)) removed.push_back(std::move(entry.mapped()));
  }
  for (const v1::Origin& origin : update.origins()) {
    v1::Origin& kept = addresses[origin.id()];
    kept.set_zone(origin.zone());
    kept.set_ip(origin.ip());
    *kept.mutable_route() = origin.route();
  }
  return removed;
}

v1::WatchResponse HeldPlan::Snapshot() const {
  v1::WatchResponse snapshot;
  snapshot.set_plan_version(version);
  snapshot.set_state_id(state_id);
  snapshot.set_snapshot(true);
  snapshot.set_complete(true);
  *snapshot.mutable_fleet() = fleet;
  for (const auto& [hostname, site] : sites) *snapshot.add_sites() = *site;
  for (const auto& [id, origin] : addresses) (*snapshot.add_origins() = origin).set_id(id);
  return snapshot;
}

bool ChangesOnlyTheVersion(const v1::WatchResponse& update) {
  return !update.snapshot() && !update.has_fleet() && update.sites().empty() &&
         update.removed_hostnames().empty() && update.origins().empty() &&
         update.removed_ids().empty();
}

absl::Status SavePlan(const HeldPlan& plan, const Path& path) {
  const std::string body = plan.Snapshot().SerializeAsString();
  return WriteFile(path, absl::StrCat(kMagic, kFormatVersion, "\n", Sha256(body), "\n", body),
                   Access::kOwner);
}

absl::StatusOr<HeldPlan> LoadSavedPlan(const Path& path, string_view pop) {
  ASSIGN_OR_RETURN(const std::string bytes, ReadFile(path));
  string_view rest = bytes;
  string_view format = TakeLine(rest);
  if (!absl::ConsumePrefix(&format, kMagic)) return BadInput(path.string(), " is not a saved plan");
  if (format != kFormatVersion) {
    return BadInput(path.string(), " has format ", Quote(format), ", and this uptier reads only ",
                    kFormatVersion);
  }
  const string_view digest = TakeLine(rest);
  v1::WatchResponse snapshot;
  if (digest != Sha256(rest) ||
      !snapshot.ParseFromArray(rest.data(), static_cast<int>(rest.size()))) {
    return absl::DataLossError(absl::StrCat(path.string(), " is damaged"));
  }
  if (FoldCase(snapshot.fleet().pop()) != FoldCase(pop)) {
    return BadInput(path.string(), " is the plan of PoP ", Quote(snapshot.fleet().pop()),
                    ", not of ", pop);
  }
  HeldPlan plan;
  plan.Apply(snapshot);
  return plan;
}

}  // namespace uptier::edge
