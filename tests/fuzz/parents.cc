// Traffic Server's parent.config, strategies.yaml and remap.config. Form feeds separate the file
// that is imported, remap.config, and one that stands for every other.

#include <set>
#include <vector>

#include "absl/strings/str_split.h"
#include "store/trafficserver/trafficserver_parents.h"
#include "tests/fuzz/fuzz.h"

namespace uptier::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const ParentsFleet fleet = {
      .pops = {"FRA", "SIN", "ORD"},
      .nodes = {{"fra-1", "FRA", IpAddress::Parse("192.0.2.1").value()}},
      .origins = {{"www.shop.example", {"o.example"}}, {"*.blog.example", {}}}};
  std::vector<std::string> texts = absl::StrSplit(string_view(data, size), '\f');
  texts.resize(3);
  TrafficServerFiles files = {.path = "FRA.txt", .stream = Stream(texts[0])};
  files.others.open = [&](const Path& path) -> absl::StatusOr<TextStream> {
    const bool remap = path == "remap.config";
    return TextStream::FromBytes(remap ? "remap" : "other", texts[remap ? 1 : 2], size_t{1} << 20);
  };
  files.others.list = [](const Path&) { return std::vector<Path>(); };
  files.format = FormatOfParents(*files.stream).value_or(ParentsFormat::kCsv);
  if (files.format == ParentsFormat::kCsv) return 0;

  Warnings warnings;
  const auto rows = ReadTrafficServerParents(std::move(files), fleet, warnings);
  std::set<std::string> hostnames;
  for (const ParentsRow& row : rows.value_or(std::vector<ParentsRow>())) {
    Require(hostnames.insert(row.hostname).second);
    Require(row.parents.fallback.empty() || row.parents.fallback != row.parents.primary);
  }
  return 0;
}

}  // namespace uptier::fuzz
