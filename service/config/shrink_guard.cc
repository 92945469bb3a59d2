#include "service/config/shrink_guard.h"

#include <map>
#include <string>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "base/text.h"
#include "store/sql/postgres_database.h"
#include "store/store.h"

namespace uptier {
namespace {

// A shrink is large if it takes over half of the rows, and at least this many.
constexpr size_t kLeastRowsLost = 3;

struct FileSize {
  std::string path;
  const char* row;  // What one row is.
  size_t rows = 0;
};

// Returns the sizes by their keys in the meta table. A file that is not configured is left out,
// since nobody drops a setting by cutting a file short.
std::map<std::string, FileSize> SizesOf(const Setup& setup) {
  const InputFiles& files = setup.config.files;
  std::map<std::string, FileSize> sizes = {
      {"rows pops", {files.pops, "PoP", setup.pops->size()}},
      {"rows nodes", {files.nodes, "node", setup.deployment.nodes.size()}},
      {"rows origins", {files.origins, "origin", setup.file_origins.size()}},
      {"rows hints", {files.hints, "hint", setup.file_hints.size()}},
      {"rows weights", {files.weights, "weight", setup.weights.size()}},
      {"rows probes", {files.probes, "address", setup.recorded_probes.addresses.size()}}};
  for (const Feed& feed : setup.range_files) {
    sizes.try_emplace("rows ranges " + feed.vendor, FileSize{feed.source, "prefix"})
        .first->second.rows += feed.claims.size();
  }
  std::erase_if(sizes, [](const auto& entry) { return entry.second.path.empty(); });
  return sizes;
}

// Returns a sentence for each file that has shrunk.
absl::StatusOr<std::vector<std::string>> ListShrunk(Database& db, const Setup& setup) {
  std::vector<std::string> shrunk;
  for (const auto& [key, size] : SizesOf(setup)) {
    ASSIGN_OR_RETURN(const std::string recorded, GetMeta(db, key));
    if (size_t before = 0; absl::SimpleAtoi(recorded, &before) && 2 * size.rows < before &&
                           size.rows + kLeastRowsLost <= before) {
      shrunk.push_back(absl::StrCat(size.path, " has shrunk from ", Count(before, size.row), " to ",
                                    WithCommas(size.rows)));
    }
  }
  return shrunk;
}

}  // namespace

absl::Status CheckNotShrunk(Database& db, const Setup& setup) {
  ASSIGN_OR_RETURN(const std::vector<std::string> shrunk, ListShrunk(db, setup));
  if (shrunk.empty()) return absl::OkStatus();
  return BadInput(
      absl::StrJoin(shrunk, ", and "),
      ", which looks like a file that was cut short. If it is "
      "meant, confirm it with `uptier check --accept-shrink` and the service's other flags");
}

absl::Status CopyFileSizes(Database& from, Database& to) {
  absl::Status copied;
  RETURN_IF_ERROR(
      from.Query("SELECT key, value FROM meta WHERE key LIKE 'rows %'", {},
                 [&](const Row& row) { copied.Update(SetMeta(to, row.Text(0), row.Text(1))); }));
  return copied;
}

absl::Status RecordFileSizes(Database& db, const Setup& setup) {
  for (const auto& [key, size] : SizesOf(setup))
    RETURN_IF_ERROR(SetMeta(db, key, absl::StrCat(size.rows)));
  return absl::OkStatus();
}

absl::Status CheckOrAcceptShrink(const Setup& setup, bool accept, Warnings& warnings) {
  const StateFolder state = {setup.config.state};
  const std::string& url = setup.config.database;
  if (!state.in_use() && url.empty()) return absl::OkStatus();
  // Store is not used, since it would migrate the database under a running service.
  const absl::StatusOr<std::unique_ptr<Database>> opened =
      state.in_use() ? OpenDatabase(state, Database::Mode::kExisting) : OpenPostgres(url);
  // A configuration can be checked before its database is up.
  if (!opened.ok() && !state.in_use() && !accept) return absl::OkStatus();
  RETURN_IF_ERROR(opened.status());
  Database& db = **opened;
  ASSIGN_OR_RETURN(const size_t schema, db.SchemaVersion());
  if (schema == 0) return absl::OkStatus();
  if (!accept) return CheckNotShrunk(db, setup);
  ASSIGN_OR_RETURN(const std::vector<std::string> shrunk, ListShrunk(db, setup));
  for (const std::string& line : shrunk) warnings.Add("accepted that " + line);
  return db.Transaction([&] { return RecordFileSizes(db, setup); });
}

}  // namespace uptier
