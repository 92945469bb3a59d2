// Structured logs: one JSON object on each line of standard error.
//
//   Log(Level::kInfo, "plan.published", {{"version", 7}, {"cause", "new probes"}});

#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <variant>

#include "base/status.h"
#include "base/warnings.h"

namespace uptier {

enum class Level : uint8_t { kDebug, kInfo, kWarning, kError };

// One key and value of a log line. The strings are borrowed, not copied.
struct LogField {
  LogField(string_view key, string_view text) : name(key), value(text) {}
  LogField(string_view key, std::integral auto number)
      : name(key), value(static_cast<int64_t>(number)) {}

  string_view name;
  std::variant<string_view, int64_t> value;
};

// Log and LogWarnings are thread-safe.
void Log(Level level, string_view event, std::initializer_list<LogField> fields = {});
void LogWarnings(const Warnings& warnings);

// Sets the least level that is logged: "debug", "info", "warning", "error" or "off".
void SetLogLevel(const std::string& name);

// Checks a value of the setting log.level, which cannot be "off".
absl::Status CheckLogLevel(const std::string& name);

}  // namespace uptier
