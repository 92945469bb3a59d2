#include "edge/held_plan.h"

#include <algorithm>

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

}  // namespace

std::vector<v1::Origin> HeldPlan::Apply(const v1::WatchResponse& update) {
  if (update.snapshot()) *this = {};
  version = update.plan_version();
  state_id = update.state_id();
  if (update.has_fleet()) fleet = update.fleet();

  for (const std::string& hostname : update.removed_hostnames()) sites.erase(hostname);
  for (const v1::Site& site : update.sites())
    sites[site.hostname()] = std::make_shared<const v1::Site>(site);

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
