#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "cli/client.h"
#include "proto/convert/convert.h"
#include "service/api/hint_api.h"
#include "store/files/hints_file.h"

namespace uptier {
namespace {

std::vector<v1::BatchSetHintsRequest> Batches(const Hints& hints) {
  std::vector<v1::BatchSetHintsRequest> batches;
  hints.ForEach([&](const OriginId& origin, const std::string& name) {
    if (batches.empty() || batches.back().zone() != origin.zone.name() ||
        batches.back().hints_size() == api::kMaxHintsPerBatch) {
      batches.emplace_back().set_zone(origin.zone.name());
    }
    *batches.back().add_hints() = HintToProto(origin, name);
  });
  return batches;
}

struct HintImportOptions {
  std::string file;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"FILE", &file, "",
                              "CSV of zone, origin_ip, vendor, region, or - for standard input",
                              true}} +
           client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(file, kMaxHintFileBytes));
    ASSIGN_OR_RETURN(const Catalogue catalogue, client.ServersCatalogue());
    ASSIGN_OR_RETURN(const Hints hints, ReadHints(std::move(stream), catalogue));
    size_t imported = 0;
    std::vector<std::string> failures;
    for (const v1::BatchSetHintsRequest& batch : Batches(hints)) {
      const absl::StatusOr<v1::BatchSetHintsResponse> response =
          client.Call<v1::BatchSetHintsResponse>(batch);
      if (!response.ok()) {
        failures.push_back(absl::StrCat(response.status().message(), "; stopped at zone ",
                                        batch.zone(), ", and importing again is safe"));
        break;
      }
      imported += response->succeeded_size();
      for (const v1::FailedHint& failed : response->failed()) {
        failures.push_back(absl::StrCat(failed.hint().origin_ip(), ": ", failed.error()));
      }
    }
    std::cout << "Imported " << Count(imported, "hint") << ".\n";
    return failures.empty() ? absl::OkStatus() : BadInput(absl::StrJoin(failures, "\n"));
  }
};

}  // namespace

Command HintImportCommand() {
  return MakeCommand<HintImportOptions>("import",
                                        "Set the hints in a CSV file, and leave the others alone");
}

}  // namespace uptier
