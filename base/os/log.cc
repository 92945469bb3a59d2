#include "base/os/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

#include "base/format/json_writer.h"

namespace uptier {
namespace {

spdlog::logger& Logger() {
  // The logger is never destroyed, since libraries' threads may log while the process exits.
  static spdlog::logger& logger = *[] {
    auto* made = new spdlog::logger("uptier", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                      spdlog::pattern_time_type::utc);
    return made;
  }();
  return logger;
}

}  // namespace

void Log(Level level, string_view event, std::initializer_list<LogField> fields) {
  constexpr spdlog::level::level_enum kLevels[] = {spdlog::level::debug, spdlog::level::info,
                                                   spdlog::level::warn, spdlog::level::err};
  const spdlog::level::level_enum severity = kLevels[static_cast<int>(level)];
  if (!Logger().should_log(severity)) return;
  JsonWriter json;
  json.Object([&] {
    json.Field("event", event);
    for (const LogField& field : fields) {
      std::visit([&](auto value) { json.Field(field.name, value); }, field.value);
    }
  });
  // The logger's pattern has already opened the JSON object.
  Logger().log(severity, spdlog::string_view_t(json.text().substr(1)));
}

void LogWarnings(const Warnings& warnings) {
  for (const std::string& line : warnings.Lines()) {
    Log(Level::kWarning, "input.warning", {{"message", line}});
  }
}

void SetLogLevel(const std::string& name) { Logger().set_level(spdlog::level::from_str(name)); }

absl::Status CheckLogLevel(const std::string& name) {
  if (name == "debug" || name == "info" || name == "warning" || name == "error")
    return absl::OkStatus();
  return BadInput("log.level must be debug, info, warning or error");
}

}  // namespace uptier
