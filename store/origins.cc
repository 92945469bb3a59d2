#include "store/origins.h"

#include "proto/convert/model/message_fields.h"
#include "store/codec/codec.h"
#include "store/purges.h"
#include "stored.pb.h"

namespace uptier {
namespace {

std::string Serialize(const NamedOrigin& origin) {
  stored::NamedOrigin message;
  WriteRegistrationFields(origin.registration, message);
  WriteStateFields(origin, message);
  message.set_resolve_error(origin.resolve_error);
  for (const IpAddress address : origin.former) message.add_former_ips(address.ToString());
  message.set_switched_by_witnesses(origin.switched_by_witnesses);
  message.set_switches(origin.switch_count);
  message.mutable_unproven()->Add(origin.unproven.begin(), origin.unproven.end());
  for (const Member& member : origin.outgoing) WriteMemberFields(member, *message.add_outgoing());
  stored::NamedOrigin::PurgeLog& log = *message.mutable_purge_log();
  log.set_generation(origin.purge_log.generation());
  log.set_horizon(origin.purge_log.horizon());
  log.set_mirrored_serial(origin.mirrored_serial);
  return message.SerializeAsString();
}

absl::StatusOr<NamedOrigin> Deserialize(string_view zone, const std::string& record) {
  stored::NamedOrigin message;
  if (!message.ParseFromString(record) || message.members().empty() ||
      std::max(message.members_size(), message.outgoing_size()) > int{Registration::kMaxMembers}) {
    return Undecodable();
  }
  NamedOrigin origin = {.registration = ReadRegistrationFields(message),
                        .resolve_error = message.resolve_error(),
                        .switched_by_witnesses = message.switched_by_witnesses(),
                        .switch_count = message.switches(),
                        .unproven = {message.unproven().begin(), message.unproven().end()}};
  for (const stored::NamedOrigin::Member& member : message.outgoing())
    origin.outgoing.push_back(ReadMemberFields(member));
  ASSIGN_OR_RETURN(origin.registration.zone, Zone::Parse(zone));
  ASSIGN_OR_RETURN(origin.former, ParseEach(message.former_ips(), IpAddress::Parse));
  RETURN_IF_ERROR(ReadStateFields(message, origin));
  if (message.has_purge_log()) {
    origin.purge_log = {message.purge_log().generation(), message.purge_log().horizon()};
    origin.mirrored_serial = message.purge_log().mirrored_serial();
  } else {
    origin.purge_log = PurgeLog::Covering(origin.purges);
    origin.mirrored_serial = origin.purges.all;
  }
  return origin;
}

// `sql` selects zone and record.
absl::StatusOr<std::vector<NamedOrigin>> Select(Database& db, string_view sql,
                                                Parameters parameters) {
  std::vector<NamedOrigin> origins;
  bool damaged = false;
  RETURN_IF_ERROR(db.Query(sql, parameters, [&](const Row& row) {
    absl::StatusOr<NamedOrigin> origin = Deserialize(row.Text(0), row.Text(1));
    damaged |= !origin.ok();
    if (origin.ok()) origins.push_back(*std::move(origin));
  }));
  if (damaged) return Undecodable();
  return origins;
}

absl::Status Put(Database& db, string_view table, const NamedOrigin& origin) {
  return db.Run(
      absl::StrCat(
          "INSERT INTO ", table,
          " VALUES (?1, ?2, ?3) ON CONFLICT (hostname) DO UPDATE SET zone = ?2, record = ?3"),
      {origin.registration.hostname, origin.registration.zone.name(), Bytes{Serialize(origin)}});
}

}  // namespace

absl::StatusOr<std::vector<NamedOrigin>> ListOrigins(Database& db, const Zone& zone) {
  if (zone.empty()) return Select(db, "SELECT zone, record FROM origins", {});
  return Select(db, "SELECT zone, record FROM origins WHERE zone = ?", {zone.name()});
}

absl::StatusOr<std::optional<NamedOrigin>> FindOrigin(Database& db, string_view hostname) {
  ASSIGN_OR_RETURN(std::vector<NamedOrigin> found,
                   Select(db, "SELECT zone, record FROM origins WHERE hostname = ?", {hostname}));
  if (found.empty()) return std::nullopt;
  return std::move(found.front());
}

absl::StatusOr<int64_t> CountOrigins(Database& db, const Zone& zone) {
  return db.QueryInt("SELECT count(*) FROM origins WHERE zone = ?", {zone.name()});
}

absl::Status PutOrigin(Database& db, const NamedOrigin& origin) {
  return Put(db, "origins", origin);
}

absl::Status RetireOrigin(Database& db, const DeletedOrigin& deleted, absl::Time now) {
  NamedOrigin origin = deleted.origin;
  origin.purge_log = {origin.purge_log.generation(), origin.purges.newest()};
  const std::string& hostname = origin.registration.hostname;
  RETURN_IF_ERROR(DeletePurgeRows(db, hostname));
  RETURN_IF_ERROR(db.Run("DELETE FROM origins WHERE hostname = ?", {hostname}));
  RETURN_IF_ERROR(
      db.Run("INSERT INTO deleted_origins VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT "
             "(hostname) DO UPDATE SET zone = ?2, record = ?3, region = ?4, time = ?5",
             {hostname, origin.registration.zone.name(), Bytes{Serialize(origin)},
              deleted.hinted_region, now}));
  return db.Run(
      "INSERT INTO retired_hostnames VALUES (?1, ?2, ?3) ON CONFLICT (hostname) DO UPDATE SET "
      "generation = ?2, time = ?3",
      {hostname, origin.purges.newest() + 1, now});
}

absl::StatusOr<std::optional<DeletedOrigin>> TakeDeletedOrigin(Database& db, string_view hostname,
                                                               absl::Time now) {
  std::optional<DeletedOrigin> deleted;
  RETURN_IF_ERROR(db.Query(
      "DELETE FROM deleted_origins WHERE hostname = ? RETURNING zone, record, region, time",
      {hostname}, [&](const Row& row) {
        absl::StatusOr<NamedOrigin> origin = Deserialize(row.Text(0), row.Text(1));
        if (origin.ok() && now - row.Time(3) < kDeletedOriginsKept)
          deleted = {*std::move(origin), row.Text(2)};
      }));
  return deleted;
}

absl::StatusOr<int64_t> GenerationAfterRetiring(Database& db, string_view hostname) {
  return db.QueryInt("SELECT generation FROM retired_hostnames WHERE hostname = ?", {hostname});
}

absl::StatusOr<std::map<std::string, absl::Time>> HostnamesRetiredSince(Database& db,
                                                                        absl::Time since) {
  std::map<std::string, absl::Time> times;
  RETURN_IF_ERROR(db.Query("SELECT hostname, time FROM retired_hostnames WHERE time >= ?", {since},
                           [&](const Row& row) { times[row.Text(0)] = row.Time(1); }));
  return times;
}

absl::StatusOr<std::vector<NamedOrigin>> ListFileOrigins(Database& db) {
  return Select(db, "SELECT zone, record FROM file_origins", {});
}

absl::Status SetFileOrigin(Database& db, string_view hostname,
                           const Registration* registration_or_null) {
  if (registration_or_null != nullptr) return Put(db, "file_origins", {*registration_or_null});
  return db.Run("DELETE FROM file_origins WHERE hostname = ?", {hostname});
}

}  // namespace uptier
