// Configuration files: TOML, read into and written from a list of settings.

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

// A string or a list of them, kept with commas between.
struct CommaList {
  std::string* text;
};

// A count that may pass what an int holds.
struct LargeCount {
  int64_t* value;
};

// An int64_t is at least 1, and fits an int. A uint32_t has its whole range.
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
  std::function<std::vector<Setting>(size_t)> settings;  // One past the last adds a table.
  std::function<absl::Status()> check_last;

  // `check` runs after each table is read, and may complete it.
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

  // An unknown or ill-typed setting is an error with its line.
  absl::Status Read(string_view source, string_view text) const;
  absl::Status ReadFile(const std::string& path) const;

  std::string Write() const;
};

}  // namespace uptier
