// A *manifest* is the file that `uptier apply` reads: a list of *entries*, each of which is an
// origin, a hint, a node, a pin or a drain. Those five are the *kinds*. A manifest's *scope* is the
// part of the service that it speaks for. docs/apply.md gives the format.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "engine/plan/pins.h"
#include "model/deployment.h"
#include "model/origin_id.h"
#include "model/registration.h"

namespace uptier {

inline constexpr int64_t kManifestVersion = 1;
inline constexpr size_t kMaxManifestBytes = size_t{64} << 20;

// In the order in which entries are written. Each may depend only on those before it.
enum class EntryType : uint8_t {
  kNode,
  kOrigin,
  kHint,
  kOriginPin,
  kRegionPin,
  kPopDrain,
  kNodeDrain
};

// What an entry is about. No two entries of a manifest may have the same key.
struct EntryKey {
  EntryType type;
  OriginId origin;   // For an origin, a hint or an origin's pin.
  std::string name;  // Otherwise the node, the region or the PoP, in lower case.

  // Returns the name of the entry's table, such as "pin".
  string_view kind() const;

  auto operator<=>(const EntryKey&) const = default;
};

struct ManifestEntry {
  EntryKey key;
  // The string is a hint's region, or the name of a drained PoP or node as it was spelt.
  std::variant<std::string, std::shared_ptr<const Registration>, Node, NamedPin> value;
  size_t line = 0;  // Of the table's heading. It is 0 for an entry that is not from a file.

  const std::string& text() const { return std::get<std::string>(value); }
  const Registration& registration() const {
    return *std::get<std::shared_ptr<const Registration>>(value);
  }
  const Node& node() const { return std::get<Node>(value); }
  const NamedPin& pin() const { return std::get<NamedPin>(value); }

  // Returns what the entry is about, such as "shop/www.shop.example" or "PoP FRA".
  std::string Subject() const;
  // Returns the kind and the subject, such as "drain PoP FRA".
  std::string ToString() const { return absl::StrCat(key.kind(), " ", Subject()); }

  // Returns whether `other`, which must have the same key, asks for the same thing.
  bool HasTheValueOf(const ManifestEntry& other) const;
};

// An empty set stands for every kind, or for every zone and all that belongs to no zone.
struct ManifestScope {
  std::set<std::string> kinds;
  std::set<Zone> zones;

  static absl::StatusOr<ManifestScope> Parse(std::span<const std::string> kinds,
                                             std::span<const std::string> zones);

  bool Has(const EntryKey& key) const;
};

struct Manifest {
  std::string source;  // The file's name.
  ManifestScope scope;
  // The hint or the pin of a hostname may lack its zone.
  std::vector<ManifestEntry> entries;
};

// Collects the faults of a manifest's entries, so that one run reports several.
class ManifestFaults {
 public:
  explicit ManifestFaults(std::string source) : source_(std::move(source)) {}

  // Records `status`, unless it is OK.
  void Add(size_t line, const absl::Status& status);
  void Add(const ManifestEntry& entry, const absl::Status& status);

  // Returns OK, or InvalidArgument with a line for each of the first few faults.
  absl::Status status() const;

 private:
  std::string source_;
  std::set<std::pair<size_t, std::string>> first_;  // By line.
  size_t count_ = 0;
};

// Returns a catalogue with only the region that `name` spells, or with none if that is not
// VENDOR:REGION. A manifest is read and written with these, since a stored entry may name a region
// that the service no longer knows.
Catalogue CatalogueOf(string_view name);

}  // namespace uptier
