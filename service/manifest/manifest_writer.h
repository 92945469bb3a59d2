// Writes a manifest's TOML. A manifest is its heading, followed by a table for each entry.

#pragma once

#include <string>
#include <vector>

#include "service/manifest/manifest.h"

namespace uptier {

// One key of an entry's table, with its value in TOML. An empty value leaves the key out.
struct EntrySetting {
  string_view key;
  std::string value;
};

enum class Defaults : bool { kLeftOut, kSpeltOut };

// Returns the entry's settings, without those that say what it is about. Entries of one type give
// the same keys in the same order.
std::vector<EntrySetting> SettingsOf(const ManifestEntry& entry, Defaults defaults);

// Returns the version and the scope.
std::string ManifestHeading(const ManifestScope& scope);

// Returns the entry's table, after an empty line.
std::string ManifestTable(const ManifestEntry& entry);

}  // namespace uptier
