#include "service/api/manifest_reply.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "engine/plan/diff.h"
#include "report/move_text.h"
#include "service/api/pin_review.h"
#include "service/manifest/manifest_writer.h"
#include "service/planning/plan_changes.h"

namespace uptier::api {
namespace {

constexpr size_t kMostManifestWarnings = 20;

void DescribeChange(const EntryChange& change, v1::ApplyManifestResponse::Change& message) {
  const bool is_update = change.before && change.after;
  message.set_action(is_update ? "update" : change.after ? "add" : "delete");
  message.set_kind(std::string(change.entry().key.kind()));
  message.set_name(change.entry().Subject());
  // An update shows the defaults too, since a new port may also change the scheme.
  const Defaults defaults = is_update ? Defaults::kSpeltOut : Defaults::kLeftOut;
  const std::vector<EntrySetting> settings = SettingsOf(change.entry(), defaults);
  const std::vector<EntrySetting> former =
      is_update ? SettingsOf(*change.before, defaults) : std::vector<EntrySetting>(settings.size());
  for (size_t i = 0; i < settings.size(); ++i) {
    if (settings[i].value == former[i].value) continue;
    v1::ApplyManifestResponse::Change::Setting& setting = *message.add_settings();
    setting.set_key(std::string(settings[i].key));
    setting.set_before(change.after ? former[i].value : settings[i].value);
    if (change.after) setting.set_after(settings[i].value);
  }
}

// Returns a new move of the response, or null if that has no room for one.
v1::ApplyManifestResponse::Move* AddMoveTo(v1::ApplyManifestResponse& response) {
  if (std::cmp_less(response.moves_size(), kMaxMovesPerVersion)) return response.add_moves();
  response.set_more_moves(true);
  return nullptr;
}

void DescribeMoves(const Drift& drift, const Plan& before, const Plan& after,
                   v1::ApplyManifestResponse& response) {
  std::set<std::string> repinned;
  for (const EntryChange& change : drift.changes) {
    if (change.entry().key.type == EntryType::kRegionPin) repinned.insert(change.entry().key.name);
  }
  // A drain moves many regions that no origin is in, so those are only counted.
  std::set<std::string> other_regions;
  const size_t most = kMaxMovesPerVersion + 1 + after.catalogue().size() * after.pops().contours();
  for (const auto compare : {DiffNamedOrigins, DiffAddresses}) {
    for (const Move& move : compare(before, after, most).moves) {
      if (!move.region.empty() && !repinned.contains(move.region)) {
        other_regions.insert(move.region);
      } else if (v1::ApplyManifestResponse::Move* message = AddMoveTo(response)) {
        message->set_name(move.region.empty() ? move.origin.ToString() : move.region);
        message->set_from(Describe(move.from));
        message->set_to(Describe(move.to));
        message->set_reason(WhyMoved(move, after));
      }
    }
  }
  response.set_other_regions_moved(other_regions.size());
}

void DescribeNewOrigin(const OriginId& origin, const Plan& after,
                       v1::ApplyManifestResponse& response) {
  v1::ApplyManifestResponse::Move* message = AddMoveTo(response);
  if (message == nullptr) return;
  const Decision decision = after.DecideAt(kNoPop, origin);
  message->set_name(origin.ToString());
  message->set_to(Describe(NamedTiers::Of(decision.tiers, after.pops())));
  message->set_reason(absl::StrCat("by ", Name(decision.basis)));
}

// Returns what is allowed in a change, but is probably not meant.
std::vector<std::string> ChangeWarnings(const EntryChange& change, const Plan& after,
                                        PinReview& pins) {
  const EntryKey& key = change.entry().key;
  if (key.type == EntryType::kNode && change.before &&
      (!change.after || FoldCase(change.after->node().pop) != FoldCase(change.before->node().pop)))
    return {"a certificate from `uptier join` stops working with this change"};
  if (!change.after) return {};
  if (key.type == EntryType::kOrigin)
    return RegistrationWarnings(change.after->registration(), after.catalogue());
  std::string warning;
  if (key.type == EntryType::kOriginPin) warning = pins.OfOrigin(key.origin);
  if (key.type == EntryType::kRegionPin) warning = pins.OfRegion(key.name);
  if (warning.empty()) return {};
  return {warning};
}

}  // namespace

void DescribeDrift(const Drift& drift, v1::ApplyManifestResponse& response) {
  for (const EntryChange& change : drift.changes) DescribeChange(change, *response.add_changes());
  response.set_unlisted_count(drift.unlisted_count);
  for (const std::string& name : drift.unlisted) response.add_unlisted(name);
}

void DescribeEffects(const Drift& drift, const Plan& before, const Plan& after,
                     v1::ApplyManifestResponse& response) {
  DescribeMoves(drift, before, after, response);
  const auto spread_size = [](const Plan& plan) {
    return plan.Decide({AnyAddress()}).tiers.spread.size();
  };
  if (spread_size(after) < std::min<size_t>(2, spread_size(before))) {
    response.add_warnings(
        "Fewer than two facilities have a tier 1 PoP left, so some origins have no fallback, or no "
        "upper tier.");
  }
  size_t count = 0;
  PinReview pins(after);
  for (const EntryChange& change : drift.changes) {
    const ManifestEntry& entry = change.entry();
    if (entry.key.type == EntryType::kOrigin && !change.before)
      DescribeNewOrigin(entry.key.origin, after, response);
    for (const std::string& warning : ChangeWarnings(change, after, pins)) {
      if (++count <= kMostManifestWarnings)
        response.add_warnings(absl::StrCat(entry.ToString(), ": ", warning));
    }
  }
  if (count > kMostManifestWarnings)
    response.add_warnings("and " + Count(count - kMostManifestWarnings, "more warning"));
}

}  // namespace uptier::api
