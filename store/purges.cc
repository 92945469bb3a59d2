#include "store/purges.h"

#include <algorithm>
#include <vector>

namespace uptier {

absl::Status UpdatePurgeRows(Database& db, const NamedOrigin& before, const NamedOrigin& after) {
  // Rows are batched, since each statement may be a trip over the network.
  constexpr size_t kRowsPerStatement = 100;
  const std::string& hostname = after.registration.hostname;
  if (after.purge_log.horizon() > before.purge_log.horizon()) {
    RETURN_IF_ERROR(db.Run("DELETE FROM purges WHERE hostname = ? AND serial <= ?",
                           {hostname, after.purge_log.horizon()}));
  }
  const std::vector<PurgeLog::Entry> added = after.purge_log.After(before.purges.newest());
  for (size_t first = 0; first < added.size(); first += kRowsPerStatement) {
    std::string sql = "INSERT INTO purges VALUES ";
    std::vector<Parameter> values;
    for (const PurgeLog::Entry& entry : absl::MakeSpan(added).subspan(first, kRowsPerStatement)) {
      absl::StrAppend(&sql, values.empty() ? "" : ", ", "(?, ?, ?, ?, ?, ?)");
      values.insert(values.end(), {hostname, entry.serial, entry.key, entry.prefix_bytes,
                                   entry.soft, entry.version});
    }
    RETURN_IF_ERROR(db.Run(sql, values));
  }
  return absl::OkStatus();
}

absl::Status DeletePurgeRows(Database& db, string_view hostname) {
  return db.Run("DELETE FROM purges WHERE hostname = ?", {hostname});
}

absl::Status LoadPurgeRows(Database& db, const NamedOrigin* earlier_or_null, NamedOrigin& origin) {
  PurgeLog& log = origin.purge_log;
  uint64_t known = log.horizon();
  if (earlier_or_null != nullptr) {
    log.Inherit(earlier_or_null->purge_log);
    known = std::max(known, earlier_or_null->purges.newest());
  }
  if (known >= origin.purges.newest()) return absl::OkStatus();
  return db.Query(
      "SELECT key, serial, version, prefix_bytes, soft FROM purges WHERE hostname = ? AND "
      "serial > ?",
      {origin.registration.hostname, known}, [&](const Row& row) {
        const auto number = [&](int column) { return static_cast<uint64_t>(row.Int(column)); };
        log.Add(
            {number(0), number(1), number(2), static_cast<uint32_t>(number(3)), number(4) != 0});
      });
}

}  // namespace uptier
