#include "bench/replay/recorded_demand.h"

#include <algorithm>

#include "base/format/csv.h"
#include "base/format/text_stream.h"
#include "base/stable_hash.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "probes/formats/probe_file.h"

namespace uptier::replay {
namespace {

// Rows with no time are the demand of every round, or if they name URLs, are dealt out in order.
std::vector<std::vector<DemandRow>> ByRound(const std::vector<DemandRow>& rows,
                                            const std::vector<Round>& rounds) {
  std::vector<std::vector<DemandRow>> by_round(rounds.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const DemandRow& row = rows[i];
    if (row.time) {
      const size_t round =
          std::ranges::lower_bound(rounds, *row.time, {}, &Round::time) - rounds.begin();
      by_round[std::min(round, rounds.size() - 1)].push_back(row);
    } else if (row.object != 0) {
      by_round[i * rounds.size() / rows.size()].push_back(row);
    } else {
      for (std::vector<DemandRow>& own : by_round) own.push_back(row);
    }
  }
  return by_round;
}

}  // namespace

absl::StatusOr<std::vector<std::vector<DemandRow>>> ReadRecordedDemand(
    const std::string& path, const Inventory& pops, const Registry& named,
    const std::vector<Round>& rounds, Warnings& warnings) {
  enum { kEdge, kOrigin, kRequests, kUrl, kTime };
  static constexpr string_view kHostnames[] = {"hostname", "host"};
  static constexpr CsvColumn kColumns[] = {
      {.name = "pop"},
      {.name = "origin", .alias = "ip", .substitutes = kHostnames},
      {.name = "requests", .optional = true},
      {.name = "url", .optional = true},
      {.name = "time", .optional = true}};
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(path, kMaxProbeFileBytes));
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
  std::vector<DemandRow> rows;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    DemandRow row;
    ASSIGN_OR_RETURN(row.edge, pops.Require(csv[kEdge]));
    ASSIGN_OR_RETURN(row.requests, csv.WholeNumber(kRequests, {0, UINT32_MAX}, 1));
    if (!csv.Optional(kTime).empty()) {
      ASSIGN_OR_RETURN(row.time, Annotate(ParseTimestamp(csv[kTime]), "time"));
    }
    // A log has whatever name a client sent.
    const absl::StatusOr<OriginId> id = OriginId::Parse(csv[kOrigin], "");
    const NamedOrigin* origin = id.ok() && id->named() ? named.FindCovering(*id) : nullptr;
    if (!id.ok() || (id->named() && (origin == nullptr || origin->Servers().empty()))) {
      warnings.Skipped(
          path, "row",
          Quote(csv[kOrigin]) + " is no address, nor a hostname in --origins that has one");
      return absl::OkStatus();
    }
    row.origin = origin != nullptr ? origin->Servers().front().address : id->address;
    if (csv.PositionOf(kUrl) != string_view::npos)
      row.object = StableHash(absl::StrCat(id->name(), " ", csv[kUrl])) | 1;
    if (row.requests > 0) rows.push_back(row);
    return absl::OkStatus();
  }));
  if (rows.empty()) return BadInput(path, ": it has no request for a known origin");
  return ByRound(rows, rounds);
}

}  // namespace uptier::replay
