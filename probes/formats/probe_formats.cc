#include "probes/formats/probe_formats.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/strip.h"

namespace uptier {

string_view TakeLine(string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const string_view line = text.substr(0, end - text.begin());
  text.remove_prefix(line.size());
  absl::ConsumePrefix(&text, "\r");
  absl::ConsumePrefix(&text, "\n");
  return line;
}

PopId PopOfFile(const std::string& path, const Inventory& pops) {
  for (std::filesystem::path name = std::filesystem::path(path).filename();; name = name.stem()) {
    const PopId pop = pops.Find(name.string());
    if (pop != kNoPop || !name.has_extension()) return pop;
  }
}

absl::Status WithAcceptedFormats(const absl::Status& status) {
  if (status.ok()) return status;
  return BadInput(absl::StripSuffix(status.message(), "."),
                  ". The accepted formats of probes are CSV, RIPE Atlas ping results, Prometheus "
                  "query results, and the output of fping or iputils ping");
}

}  // namespace uptier
