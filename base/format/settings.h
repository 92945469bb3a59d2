// Reads and writes TOML configuration files. A *setting* binds one key to the variable that holds
// its value, and a SettingsFormat lists all the settings of one kind of file.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/time.h"
#include "base/endpoint.h"
#include "base/ip.h"

namespace uptier {

using Strings = std::vector<std::string>;

// A value that may be written as a string or a list of strings, and is stored joined by commas.
struct CommaList {
  std::string* text;
};

// A count that may exceed what an int holds.
struct LargeCount {
  int64_t* value;
};

// One key and the variable that holds its value. An int64_t must be at least 1 and fit an int. A
// uint32_t may have any value of its type.
struct Setting {
  std::string section;
  std::string key;
  std::variant<std::string*, Strings*, bool*, int64_t*, uint32_t*, absl::Duration*, Endpoint*,
               std::vector<IpPrefix>*, CommaList, LargeCount>
      value;

  std::string name() const { return section.empty() ? key : section + "." + key; }
};

// A table that may repeat, headed [[name]]. Its settings have no section.
struct RepeatedTable {
  std::string name;
  std::function<size_t()> size;
  // Returns the settings of the table at an index. The index one past the last adds a table.
  std::function<std::vector<Setting>(size_t)> settings;
  std::function<absl::Status()> check_last;

  // Returns a RepeatedTable that is stored in `rows`. `check` runs after each table is read, and
  // may fill in the rest of its row.
  template <typename Row>
  static RepeatedTable Of(std::string name, std::vector<Row>& rows,
                          std::vector<Setting> (*settings_of)(Row&),
                          absl::Status (*check)(Row&, std::span<const Row> earlier)) {
    return {std::move(name), [&rows] { return rows.size(); },
            [&rows, settings_of](size_t i) {
              return settings_of(i < rows.size() ? rows[i] : rows.emplace_back());
            },
            [&rows, check] {
              return check(rows.back(), {rows.data(), rows.size() - 1});
            }};
  }
};

struct SettingsFormat {
  int64_t version;
  std::vector<Setting> settings;
  std::vector<RepeatedTable> repeated;

  // Stores the values in `text` in the settings' variables. An unknown or ill-typed setting is an
  // error that names its line.
  absl::Status Read(string_view source, string_view text) const;
  absl::Status ReadFile(const std::string& path) const;

  // Returns the variables' current values as TOML.
  std::string Write() const;
};

}  // namespace uptier
