// Changes named origins. The API, the origins file, DNS look-ups and failover all go through here:
//
//   RETURN_IF_ERROR(EditOrigins(publisher, zone, "purge", actor, now, [&](OriginEditor& editor) {
//     return editor.Purge(id, "/logo.png");
//   }));

#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/net/resolver.h"
#include "service/planning/publisher.h"

namespace uptier {

// Edits named origins within one transaction, and collects the ids of those that change. Not
// thread-safe.
class OriginEditor {
 public:
  // `plan` must be the current plan.
  OriginEditor(Database& db, const Plan& plan, std::string actor, absl::Time now)
      : db_(db),
        plan_(plan),
        guard_(plan.deployment().Guard()),
        actor_(std::move(actor)),
        now_(now) {}

  const AddressGuard& guard() const { return guard_; }
  Database& db() const { return db_; }

  // Returns the stored origin, or NotFound unless the id's zone has the hostname.
  absl::StatusOr<NamedOrigin> Require(const OriginId& id) const;

  // Creates or replaces an origin. If another zone has the hostname, its origin is deleted, so the
  // caller must check ownership first.
  absl::Status Register(const Registration& registration, const DnsAnswers& answers);

  // Deletes the origin and its hint.
  absl::Status Unregister(const OriginId& id);

  // Updates the origin's addresses from new DNS answers.
  absl::Status Resolve(const OriginId& id, const DnsAnswers& answers);

  // Purges one path, or the whole hostname if `path` is empty.
  absl::Status Purge(const OriginId& id, const std::string& path);

  // Switches the origin to its standby, or back. If it is there already, no switch is counted, and
  // only `by_witnesses` is recorded.
  absl::Status Switch(const OriginId& id, bool to_standby, bool by_witnesses);

  // Lets traffic go to a server that the witnesses have reached.
  absl::Status Admit(const OriginId& id, const std::string& endpoint);

  // Stores an origin as the main service has it, for a contour's own service. This service's own
  // purges and DNS answers are kept.
  absl::Status Mirror(const NamedOrigin& theirs);

  std::vector<OriginId> affected() && { return std::move(affected_); }

 private:
  // Returns the stored origin with this hostname, or nullopt if the hostname is new to the zone.
  // Another zone's origin with the hostname is deleted.
  absl::StatusOr<std::optional<NamedOrigin>> Claim(const Registration& registration);

  // Stores `after` if it differs from `before`, and then audits `action` unless that is empty.
  absl::Status Save(const NamedOrigin& before, NamedOrigin after, const std::string& action,
                    const std::string& detail);
  absl::Status Audit(const OriginId& id, const std::string& action,
                     const std::string& detail) const;

  Database& db_;
  const Plan& plan_;
  const AddressGuard guard_;
  const std::string actor_;
  const absl::Time now_;
  std::vector<OriginId> affected_;
};

// Runs `edit` in a transaction, and publishes what it changes as one version. If `zone` is empty,
// the edit may touch any zone.
absl::Status EditOrigins(Publisher& publisher, const Zone& zone, const std::string& cause,
                         const std::string& actor, absl::Time now,
                         absl::FunctionRef<absl::Status(OriginEditor&)> edit);

// Like EditOrigins, but returns Unavailable unless this replica leads.
absl::Status EditOriginsAsLeader(Publisher& publisher, const Zone& zone, const std::string& cause,
                                 const std::string& actor, absl::Time now,
                                 absl::FunctionRef<absl::Status(OriginEditor&)> edit);

}  // namespace uptier
