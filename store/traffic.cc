#include "store/traffic.h"

#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace uptier {
namespace {

int64_t StepOf(const TrafficBucket& bucket) { return absl::ToInt64Seconds(bucket.step); }

// Returns the `scope` column. No zone's name has a slash.
std::string ScopeKey(const TrafficScope& scope) {
  return absl::StrCat(scope.zone, "/", scope.hostname);
}

TrafficScope ScopeFromKey(const std::string& key) {
  std::pair<std::string, std::string> parts = absl::StrSplit(key, absl::MaxSplits('/', 1));
  return {std::move(parts.first), std::move(parts.second)};
}

}  // namespace

absl::StatusOr<std::set<TrafficScope>> ListScopes(Database& db, const TrafficBucket& bucket,
                                                  TrafficScope::Level level) {
  std::set<TrafficScope> scopes;
  RETURN_IF_ERROR(db.Query("SELECT scope FROM traffic WHERE step = ? AND start = ? AND level = ?",
                           {StepOf(bucket), bucket.start, int{level}},
                           [&](const Row& row) { scopes.insert(ScopeFromKey(row.Text(0))); }));
  return scopes;
}

absl::StatusOr<RollUps> GetRollUps(Database& db, const TrafficBucket& bucket,
                                   absl::Span<const TrafficScope> scopes) {
  std::vector<std::string> keys;
  for (const TrafficScope& scope : scopes) keys.push_back(ScopeKey(scope));
  std::vector<Parameter> values = {StepOf(bucket), bucket.start};
  values.insert(values.end(), keys.begin(), keys.end());
  RollUps found;
  RETURN_IF_ERROR(db.Query(
      absl::StrCat(
          "SELECT scope, summed, data FROM traffic WHERE step = ? AND start = ? AND scope IN (",
          absl::StrJoin(std::vector<string_view>(keys.size(), "?"), ", "), ")"),
      values, [&](const Row& row) {
        found[ScopeFromKey(row.Text(0))] = {row.Int(1), row.Text(2)};
      }));
  return found;
}

absl::Status PutRollUps(Database& db, const TrafficBucket& bucket, const RollUps& roll_ups) {
  std::vector<std::string> keys;
  keys.reserve(roll_ups.size());  // The parameters point into the keys.
  std::vector<Parameter> values;
  for (const auto& [scope, roll_up] : roll_ups) {
    values.insert(values.end(), {StepOf(bucket), keys.emplace_back(ScopeKey(scope)), bucket.start,
                                 int{scope.level()}, roll_up.summed, Bytes{roll_up.data}});
  }
  return db.Run(
      absl::StrCat("INSERT INTO traffic VALUES ",
                   absl::StrJoin(std::vector<string_view>(keys.size(), "(?, ?, ?, ?, ?, ?)"), ", "),
                   " ON CONFLICT (step, scope, start) DO UPDATE SET summed = excluded.summed, data "
                   "= excluded.data WHERE traffic.summed < excluded.summed"),
      values);
}

absl::Status VisitRollUps(Database& db, const TrafficBucket& first, const TrafficScope& scope,
                          absl::FunctionRef<void(absl::Time, const std::string&)> visit) {
  return db.Query("SELECT start, data FROM traffic WHERE step = ? AND scope = ? AND start >= ?",
                  {StepOf(first), ScopeKey(scope), first.start},
                  [&](const Row& row) { visit(row.Time(0), row.Text(1)); });
}

absl::Status VisitHostnameRollUps(
    Database& db, const TrafficBucket& first,
    absl::FunctionRef<void(const TrafficScope&, const std::string&)> visit) {
  return db.Query("SELECT scope, data FROM traffic WHERE step = ? AND start >= ? AND level = ?",
                  {StepOf(first), first.start, int{TrafficScope::kHostname}},
                  [&](const Row& row) { visit(ScopeFromKey(row.Text(0)), row.Text(1)); });
}

absl::StatusOr<std::set<absl::Time>> ListReportedBuckets(Database& db, const TrafficBucket& first) {
  std::set<absl::Time> starts;
  RETURN_IF_ERROR(db.Query("SELECT start FROM traffic WHERE step = ? AND scope = ? AND start >= ?",
                           {StepOf(first), ScopeKey({}), first.start},
                           [&](const Row& row) { starts.insert(row.Time(0)); }));
  return starts;
}

absl::Status MarkOverflow(Database& db, const TrafficBucket& bucket, TrafficScope::Level level) {
  return db.Run("INSERT INTO traffic_overflows VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                {StepOf(bucket), int{level}, bucket.start});
}

absl::StatusOr<std::set<absl::Time>> ListOverflows(Database& db, const TrafficBucket& first,
                                                   TrafficScope::Level level) {
  std::set<absl::Time> starts;
  RETURN_IF_ERROR(
      db.Query("SELECT start FROM traffic_overflows WHERE step = ? AND level = ? AND start >= ?",
               {StepOf(first), int{level}, first.start},
               [&](const Row& row) { starts.insert(row.Time(0)); }));
  return starts;
}

absl::StatusOr<bool> DeleteRollUpsBefore(Database& db, const TrafficBucket& first, int limit) {
  RETURN_IF_ERROR(db.Run("DELETE FROM traffic_overflows WHERE step = ? AND start < ?",
                         {StepOf(first), first.start}));
  int deleted = 0;
  RETURN_IF_ERROR(
      db.Query("DELETE FROM traffic WHERE (step, scope, start) IN (SELECT step, scope, start FROM "
               "traffic WHERE step = ? AND start < ? LIMIT ?) RETURNING 1",
               {StepOf(first), first.start, limit}, [&](const Row& /*row*/) { ++deleted; }));
  return deleted == limit;
}

}  // namespace uptier
