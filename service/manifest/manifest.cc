#include "service/manifest/manifest.h"

#include <algorithm>
#include <iterator>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"

namespace uptier {
namespace {

// By EntryType.
constexpr string_view kKinds[] = {"node", "origin", "hint", "pin", "pin", "drain", "drain"};

// gRPC drops a status whose message is over 8 KiB once it is escaped.
constexpr size_t kMostFaultsShown = 10;
constexpr size_t kMostFaultBytes = 2500;

}  // namespace

string_view EntryKey::kind() const { return kKinds[static_cast<size_t>(type)]; }

std::string ManifestEntry::Subject() const {
  if (key.type == EntryType::kPopDrain) return "PoP " + text();
  if (key.type == EntryType::kNodeDrain) return "node " + key.name;
  return key.name.empty() ? key.origin.ToString() : key.name;
}

bool ManifestEntry::HasTheValueOf(const ManifestEntry& other) const {
  switch (key.type) {
    case EntryType::kNode:
      return FoldCase(node().pop) == FoldCase(other.node().pop) &&
             node().address == other.node().address && node().port == other.node().port &&
             node().weight == other.node().weight;
    case EntryType::kOrigin:
      return registration() == other.registration();
    case EntryType::kHint:
      return text() == other.text();
    case EntryType::kOriginPin:
    case EntryType::kRegionPin:
      return FoldCase(pin().primary) == FoldCase(other.pin().primary) &&
             FoldCase(pin().fallback) == FoldCase(other.pin().fallback);
    default:
      return true;
  }
}

absl::StatusOr<ManifestScope> ManifestScope::Parse(std::span<const std::string> kinds,
                                                   std::span<const std::string> zones) {
  ManifestScope scope;
  for (const std::string& kind : kinds) {
    if (std::ranges::count(kKinds, string_view(kind)) == 0)
      return BadInput(Quote(kind), " is not a kind: use origin, hint, node, pin or drain");
    scope.kinds.insert(kind);
  }
  ASSIGN_OR_RETURN(const std::vector<Zone> parsed, ParseEach(zones, Zone::Parse));
  scope.zones = {parsed.begin(), parsed.end()};
  if (!zones.empty() && (scope.kinds.contains("node") || scope.kinds.contains("drain")))
    return BadInput("nodes and drains belong to no zone, so a scope with zones cannot have them");
  return scope;
}

bool ManifestScope::Has(const EntryKey& key) const {
  return (kinds.empty() || kinds.contains(std::string(key.kind()))) &&
         (zones.empty() || zones.contains(key.origin.zone));
}

void ManifestFaults::Add(size_t line, const absl::Status& status) {
  if (status.ok()) return;
  ++count_;
  first_.emplace(line, std::string(status.message()));
  if (first_.size() > kMostFaultsShown) first_.erase(std::prev(first_.end()));
}

void ManifestFaults::Add(const ManifestEntry& entry, const absl::Status& status) {
  if (!status.ok()) Add(entry.line, Annotate(status, entry.ToString()));
}

absl::Status ManifestFaults::status() const {
  if (count_ == 0) return absl::OkStatus();
  std::vector<std::string> lines;
  size_t bytes = 0;
  for (const auto& [line, message] : first_) {
    if (bytes > kMostFaultBytes) break;
    bytes += lines.emplace_back(absl::StrCat(source_, ":", line, ": ", message)).size();
  }
  if (count_ > lines.size()) lines.push_back("and " + Count(count_ - lines.size(), "more fault"));
  return BadInput(absl::StrJoin(lines, "\n"));
}

Catalogue CatalogueOf(string_view name) {
  const std::pair<string_view, string_view> parts = absl::StrSplit(name, absl::MaxSplits(':', 1));
  if (parts.second.empty()) return {};
  return Catalogue().With({{.name = RegionName(parts.first, parts.second)}});
}

}  // namespace uptier
