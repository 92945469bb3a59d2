#include "cli/common_flags.h"

#include <cstdlib>

#include "absl/strings/numbers.h"
#include "base/text.h"
#include "base/timestamp.h"

namespace uptier {

std::string Environment(const char* name) {
  return std::string(absl::NullSafeStringView(std::getenv(name)));
}

std::string TokenInEnvironment() {
  const std::string token = Environment("UPTIER_TOKEN");
  return token.empty() ? Environment("UPTIER_ADMIN_TOKEN") : token;
}

absl::StatusOr<uint64_t> ParseWholeNumber(string_view flag, string_view text) {
  if (uint64_t number = 0; absl::SimpleAtoi(text, &number)) return number;
  return BadInput(flag, ": ", Quote(text), " is not a whole number");
}

absl::StatusOr<uint32_t> ParseNumberFrom1(string_view flag, string_view text, uint32_t most) {
  ASSIGN_OR_RETURN(const uint64_t number, ParseWholeNumber(flag, text));
  if (number >= 1 && number <= most) return number;
  return BadInput(flag, ": ", number, " is not from 1 to ", most);
}

std::vector<Flag> RangeFlags(InputFiles& files) {
  return {
      {"--ranges", &files.ranges, "PATH",
       "A range file, a folder of them, or VENDOR=FILE for a geofeed or a plain list"},
      {"--regions", &files.regions, "FILE", "CSV that adds regions or corrects their locations"},
  };
}

std::vector<Flag> InputFlags(InputFiles& files) {
  return std::vector<Flag>{
             {"--pops", &files.pops, "FILE", "CSV or JSON of the fleet: pop, latitude, longitude"},
             {"--probes", &files.probes, "FILE",
              "CSV of pop, target, rtt_ms, or from fping, ping, Prometheus or RIPE Atlas"},
             {"--hints", &files.hints, "FILE",
              "CSV of region hints: zone, origin_ip, vendor, region"},
             {"--origins", &files.origins, "FILE", "CSV of named origins: zone, hostname, origin"},
             {"--nodes", &files.nodes, "FILE", "CSV of the caches in each PoP: pop, address"},
             {"--weights", &files.weights, "FILE",
              "CSV of origin, weight, for PoPs that have a capacity"},
             {"--sealed", &files.sealed_contours, "CONTOUR",
              "Refuse origins that have no copy in this contour"},
             {"--resolver", &files.resolvers, "ADDRESS",
              "A name server for origins' DNS names. Default: the system's"},
         } +
         RangeFlags(files);
}

std::vector<Flag> FormatFlag::Flags() {
  return {{.name = "--format",
           .value = &name,
           .help = "Default: table",
           .choices = {"table", "json", "csv"}}};
}

Format FormatFlag::value() const {
  if (name == "json") return Format::kJson;
  return name == "csv" ? Format::kCsv : Format::kTable;
}

std::vector<Flag> PlanFlags::Flags() {
  return InputFlags(files) +
         std::vector<Flag>{
             {"--window", &window, "TIME",
              "Leave out samples this much older than the newest. Default: 24h"},
             {"--from", &from, "POP", "Answer as this PoP's edges get it"},
             {"--down", &down, "POP", "Plan as if this PoP were drained"},
         };
}

absl::StatusOr<Plan> PlanFlags::Load(Warnings& warnings) const {
  if (files.pops.empty()) return BadInput("--pops is required");
  WindowOptions options;
  if (!window.empty()) {
    ASSIGN_OR_RETURN(options.max_age, Annotate(ParseDuration(window), "--window"));
  }
  return LoadPlan(files, options, down, warnings);
}

}  // namespace uptier
