#include "service/manifest/drift.h"

#include <map>

namespace uptier {
namespace {

// Returns the key of the named origin or the node that an entry is about, if it is about one.
std::optional<EntryKey> ParentOf(const EntryKey& key) {
  if (key.type == EntryType::kNodeDrain) return EntryKey{EntryType::kNode, {}, key.name};
  if (key.type == EntryType::kOrigin || !key.origin.named()) return std::nullopt;
  return EntryKey{EntryType::kOrigin, key.origin};
}

class DriftFinder {
 public:
  DriftFinder(const Manifest& manifest, const LiveEntries& live, bool prune)
      : manifest_(manifest), live_(live), prune_(prune), faults_(manifest.source) {}

  absl::StatusOr<Drift> Find() && {
    // The origins come first, since they give their zones to the hints and pins of their hostnames.
    for (const bool origins : {true, false}) {
      for (const ManifestEntry& entry : manifest_.entries) {
        if ((entry.key.type == EntryType::kOrigin) == origins) faults_.Add(entry, List(entry));
      }
    }
    live_.ForEach(manifest_.scope, [&](const ManifestEntry& entry) { NoteIfUnlisted(entry); });
    for (const auto& [key, entry] : listed_) faults_.Add(entry, Compare(entry));
    RETURN_IF_ERROR(faults_.status());
    drift_.changes.reserve(changes_.size());
    for (auto& [key, change] : changes_) drift_.changes.push_back(std::move(change));
    return std::move(drift_);
  }

 private:
  absl::Status List(ManifestEntry entry) {
    OriginId& origin = entry.key.origin;
    if (entry.key.type == EntryType::kOrigin) {
      const auto [first, is_new] = hostnames_.try_emplace(origin.hostname, origin.zone, entry.line);
      if (!is_new) return BadInput("the hostname is also on line ", first->second.second);
    } else if (origin.named() && origin.zone.empty()) {
      const auto found = hostnames_.find(origin.hostname);
      origin.zone = found == hostnames_.end() ? live_.ZoneOf(origin.hostname) : found->second.first;
      if (origin.zone.empty()) return BadInput("that origin is neither listed nor registered");
    }
    if (!manifest_.scope.Has(entry.key)) return BadInput("it is outside the file's [scope]");
    const auto [first, is_new] = listed_.try_emplace(entry.key, entry);
    return is_new ? absl::OkStatus() : BadInput("it is also on line ", first->second.line);
  }

  void NoteIfUnlisted(const ManifestEntry& entry) {
    if (listed_.contains(entry.key) || !live_.OwnerOf(entry.key).empty()) return;
    if (!prune_) {
      if (++drift_.unlisted_count <= Drift::kMostUnlistedNamed)
        drift_.unlisted.push_back(entry.ToString());
      return;
    }
    changes_[entry.key].before = entry;
    // An origin's hint and a node's drain go with it, even if they are out of scope.
    if (entry.key.type != EntryType::kOrigin && entry.key.type != EntryType::kNode) return;
    EntryKey child = entry.key;
    child.type = child.type == EntryType::kOrigin ? EntryType::kHint : EntryType::kNodeDrain;
    if (std::optional<ManifestEntry> found = live_.Find(child))
      changes_[child].before = std::move(found);
  }

  bool IsPruned(const EntryKey& key) const {
    const auto found = changes_.find(key);
    return found != changes_.end() && !found->second.after;
  }

  absl::Status Compare(const ManifestEntry& entry) {
    const std::optional<EntryKey> parent = ParentOf(entry.key);
    if (parent && IsPruned(*parent))
      return BadInput("that ", parent->kind(), " is not listed, so --prune would delete it");
    std::optional<ManifestEntry> before = live_.Find(entry.key);
    if (before && before->HasTheValueOf(entry)) return absl::OkStatus();

    if (const std::string owner = live_.OwnerOf(entry.key); !owner.empty())
      return BadInput("it belongs to ", owner, ": make the change there");
    if (parent && !listed_.contains(*parent) && !live_.Find(*parent)) {
      return BadInput("that ", parent->kind(), " is neither listed nor ",
                      parent->type == EntryType::kNode ? "enrolled" : "registered");
    }
    if (entry.key.type == EntryType::kOrigin && !before) RETURN_IF_ERROR(CheckIsFree(entry.key));
    changes_[entry.key] = {std::move(before), entry};
    return absl::OkStatus();
  }

  // Returns an error if another zone has the hostname, and is to keep it.
  absl::Status CheckIsFree(EntryKey key) const {
    key.origin.zone = live_.ZoneOf(key.origin.hostname);
    if (key.origin.zone.empty() || IsPruned(key)) return absl::OkStatus();
    return BadInput("the hostname belongs to zone ", key.origin.zone.name(),
                    manifest_.scope.Has(key) ? ": --prune deletes it there, with its cache"
                                             : ", which is outside the file's [scope]");
  }

  const Manifest& manifest_;
  const LiveEntries& live_;
  const bool prune_;
  ManifestFaults faults_;
  std::map<std::string, std::pair<Zone, size_t>> hostnames_;  // The listed ones' zones and lines.
  std::map<EntryKey, ManifestEntry> listed_;
  std::map<EntryKey, EntryChange> changes_;
  Drift drift_;
};

}  // namespace

absl::StatusOr<Drift> FindDrift(const Manifest& manifest, const LiveEntries& live, bool prune) {
  return DriftFinder(manifest, live, prune).Find();
}

}  // namespace uptier
