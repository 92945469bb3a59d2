#include "store/files/weights_file.h"

#include "base/format/csv.h"

namespace uptier {

absl::StatusOr<Weights> ReadWeights(TextStream stream, Warnings& warnings) {
  enum { kOrigin, kWeight };
  static constexpr CsvColumn kColumns[] = {{.name = "origin", .alias = "ip"}, {.name = "weight"}};
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kColumns));
  Weights weights;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(csv[kOrigin], ""));
    ASSIGN_OR_RETURN(const double weight, csv.Number(kWeight, {0, kMaxWeight}));
    return weights.emplace(origin, weight).second ? absl::OkStatus()
                                                  : BadInput(origin.name(), " is repeated");
  }));
  if (const std::optional<std::string> warning = csv.NumberWarning()) warnings.Add(*warning);
  return weights;
}

}  // namespace uptier
