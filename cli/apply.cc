#include "cli/apply.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/cord.h"
#include "base/format/text_stream.h"
#include "base/os/files.h"
#include "base/text.h"
#include "cli/client.h"
#include "proto/convert/convert.h"
#include "report/table.h"
#include "service/manifest/manifest.h"
#include "uptier/v1/manifest.pb.h"

namespace uptier {
namespace {

constexpr char kDriftPayload[] = "uptier/drift";  // The key of a status payload.

std::string Gzip(string_view text) {
  std::string packed;
  google::protobuf::io::StringOutputStream output(&packed);
  google::protobuf::io::GzipOutputStream gzip(&output);
  google::protobuf::io::CodedOutputStream(&gzip).WriteRaw(text.data(),
                                                          static_cast<int>(text.size()));
  gzip.Close();
  return packed;
}

// Gives a message to the empty error with which an older service refuses these calls.
absl::Status WithRemedy(const absl::Status& status) {
  if (absl::IsUnimplemented(status))
    return absl::UnimplementedError("the service's release has no manifests: upgrade it");
  return status;
}

void PrintChange(const v1::ApplyManifestResponse::Change& change) {
  const bool is_update = change.action() == "update";
  const char sign = is_update ? '~' : change.action() == "add" ? '+' : '-';
  std::cout << sign << ' ' << change.kind() << ' ' << change.name() << '\n';
  const auto or_unset = [](const std::string& value) { return value.empty() ? "unset" : value; };
  for (const auto& setting : change.settings()) {
    std::cout << "    " << setting.key() << " = "
              << (is_update ? or_unset(setting.after()) + ", was " + or_unset(setting.before())
                            : setting.after() + setting.before())
              << '\n';
  }
}

void PrintMoves(const v1::ApplyManifestResponse& response) {
  std::cout << '\n';
  if (response.moves().empty()) {
    std::cout << "No origin's upper tiers move.\n";
  } else {
    Table table(std::cout, Format::kTable, {"upper tiers of", "from", "to", "reason"});
    for (const auto& move : response.moves())
      table.Add({move.name(), move.from().empty() ? "new" : move.from(), move.to(), move.reason()});
    table.Finish();
  }
  if (response.more_moves())
    std::cout << "More origins move than these " << WithCommas(response.moves_size()) << ".\n";
  if (response.other_regions_moved() > 0) {
    std::cout << "Not shown: the moves of " << Count(response.other_regions_moved(), "region")
              << ".\n";
  }
  std::cout << '\n';
}

void PrintUnlisted(const v1::ApplyManifestResponse& response) {
  if (response.unlisted_count() == 0) return;
  std::cout << "Not in the file, and kept without --prune:\n";
  for (const std::string& name : response.unlisted()) std::cout << "  " << name << '\n';
  if (const int64_t more = int64_t{response.unlisted_count()} - response.unlisted_size(); more > 0)
    std::cout << "  and " << WithCommas(more) << " more\n";
  std::cout << '\n';
}

void PrintOutcome(const v1::ApplyManifestResponse& response, bool dry_run) {
  std::map<std::string, int64_t> counts;
  for (const auto& change : response.changes()) {
    PrintChange(change);
    ++counts[change.action()];
  }
  if (!counts.empty()) PrintMoves(response);
  PrintUnlisted(response);
  if (counts.empty()) {
    std::cout << "Nothing to change.";
  } else {
    std::cout << (dry_run ? "Would add " : "Added ") << WithCommas(counts["add"])
              << (dry_run ? ", update " : ", updated ") << WithCommas(counts["update"])
              << (dry_run ? " and delete " : " and deleted ") << WithCommas(counts["delete"])
              << '.';
  }
  std::cout << " The plan is at version " << response.plan_version() << ".\n";
}

struct ApplyOptions {
  std::string file;
  bool dry_run = false;
  bool prune = false;
  bool json = false;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"FILE", &file, "", "TOML as `uptier export` prints it, or - for standard input",
                true},
               {"--dry-run", &dry_run, "",
                "Only print the changes and the moves. Exit with 3 if there are changes"},
               {"--prune", &prune, "", "Also delete what the file does not list"},
               {"--json", &json, "", "Print the service's reply"}} +
           client.Flags();
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(file, kMaxManifestBytes));
    ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
    v1::ApplyManifestRequest request;
    request.set_gzip(Gzip(text));
    const std::string name = Path(stream.name()).filename();
    if (IsUtf8(name) && !HasControlCharacter(name)) request.set_source(name);
    request.set_dry_run(dry_run);
    request.set_prune(prune);

    v1::ApplyManifestResponse response;
    const absl::Status status = client.Invoke(request, response);
    if (absl::IsResourceExhausted(status)) {
      return BadInput(status.message(), "\n", name, " takes ",
                      Count(request.ByteSizeLong(), "byte"),
                      " in gzip: raise the service's limits.max_body_bytes, or split the file by "
                      "zone");
    }
    RETURN_IF_ERROR(WithRemedy(status));
    if (json) {
      std::cout << MessageToJson(response) << '\n';
    } else {
      PrintOutcome(response, dry_run);
    }
    for (const std::string& warning : response.warnings()) warnings.Add(warning);
    if (!dry_run || response.changes().empty()) return absl::OkStatus();
    absl::Status drift = absl::FailedPreconditionError("the service differs from " + name);
    drift.SetPayload(kDriftPayload, absl::Cord());
    return drift;
  }
};

struct ExportOptions {
  std::vector<std::string> kinds;
  std::vector<std::string> zones;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"--kind",
                              &kinds,
                              "KIND",
                              "Only entries of this kind. May be repeated",
                              false,
                              {"origin", "hint", "node", "pin", "drain"}},
                             {"--zone", &zones, "ZONE",
                              "Only this zone's origins, hints and pins. May be repeated"}} +
           client.Flags();
  }

  absl::Status Run(Warnings& warnings) const {
    v1::ExportManifestRequest request;
    for (const std::string& kind : kinds) request.add_kinds(kind);
    for (const std::string& zone : zones) request.add_zones(zone);
    v1::ExportManifestResponse response;
    RETURN_IF_ERROR(WithRemedy(client.Invoke(request, response)));
    std::cout << response.text();
    for (const std::string& warning : response.warnings()) warnings.Add(warning);
    return absl::OkStatus();
  }
};

}  // namespace

Command ApplyCommand() {
  return MakeCommand<ApplyOptions>(
      "apply", "Make origins, hints, nodes, pins and drains match a file, whole or not at all");
}

Command ExportCommand() {
  return MakeCommand<ExportOptions>(
      "export", "Print origins, hints, nodes, pins and drains as the file that `apply` reads");
}

bool IsDrift(const absl::Status& status) { return status.GetPayload(kDriftPayload).has_value(); }

}  // namespace uptier
