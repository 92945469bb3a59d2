// Changes named origins. The API, the origins file, DNS look-ups and failover all go through here:
//
//   const OriginEdit purge = {caller.turn(), "purge", actor, now};
//   RETURN_IF_ERROR(EditOrigins(publisher, purge, [&](OriginEditor& editor) {
//     return editor.Purge(id, targets);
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
        origins_(plan.overrides().origins),
        actor_(std::move(actor)),
        now_(now) {}

  const AddressGuard& guard() const { return guard_; }
  Database& db() const { return db_; }
  const Plan& plan() const { return plan_; }

  // Returns the named origins, with the edits made so far.
  const Registry& origins() const { return origins_; }

  // Returns the stored origin, or NotFound unless the id's zone has the hostname.
  absl::StatusOr<NamedOrigin> Require(const OriginId& id) const;

  // Creates or replaces an origin. If another zone has the hostname, its origin is deleted, so the
  // caller must check ownership first. An origin that was deleted a short while ago, and returns
  // unchanged, goes on as it was, and so keeps its cache. Returns AlreadyExists, and changes
  // nothing, if another zone has a wildcard over the hostname, or a name under it.
  absl::Status Register(const Registration& registration, const DnsAnswers& answers);

  // Deletes the origin and its hint. With `hint_returns`, the hint is restored if the origin is.
  // A wildcard that takes over the hostname has it purged.
  absl::Status Unregister(const OriginId& id, bool hint_returns = false);

  // Updates the origin's addresses from new DNS answers.
  absl::Status Resolve(const OriginId& id, const DnsAnswers& answers);

  // Purges each target from the origin. The caller audits them, since one may cover many origins.
  absl::Status Purge(const OriginId& id, std::span<const PurgeTarget> targets);

  // Switches the origin to its standby, or back. If it is there already, no switch is counted, and
  // only `by_witnesses` is recorded.
  absl::Status Switch(const OriginId& id, bool to_standby, bool by_witnesses);

  // Lets traffic go to a server that the witnesses have reached.
  absl::Status Admit(const OriginId& id, const std::string& endpoint);

  // Stores an origin as the main service has it, for a contour's own service. This service's own
  // purges and DNS answers are kept.
  absl::Status Mirror(const NamedOrigin& theirs);

  absl::Status Audit(const Zone& zone, const std::string& action, const std::string& detail) const;

  std::vector<OriginId> edited() && { return std::move(edited_); }

 private:
  // Returns the stored origin with this hostname, or nullopt if the hostname is new to the zone.
  // Another zone's origin with the hostname is deleted. Fails as Register says.
  absl::StatusOr<std::optional<NamedOrigin>> Claim(const Registration& registration);

  // Stores again, and returns, the origin that was lately deleted with this very registration.
  absl::StatusOr<std::optional<NamedOrigin>> Reinstate(const Registration& registration);

  // Purges all of an origin that is not registered yet, if caches may hold objects under its names
  // that another origin served. `is_reinstated` means that its own former objects may stay.
  absl::Status PurgeLeftovers(NamedOrigin& origin, bool is_reinstated) const;

  // Stores `after` if it differs from `before`, and then audits `action` unless that is empty.
  absl::Status Save(const NamedOrigin& before, NamedOrigin after, const std::string& action,
                    const std::string& detail);

  // Writes `after` in place of `before`, which is empty for a new origin.
  absl::Status Write(const NamedOrigin& before, NamedOrigin after);

  // Drops the oldest entries of the zone's longest purge logs, until the zone is within its limit.
  absl::Status TrimPurgeLogs(const Zone& zone);

  Database& db_;
  const Plan& plan_;
  const AddressGuard guard_;
  Registry origins_;
  const std::string actor_;
  const absl::Time now_;
  std::vector<OriginId> edited_;
};

// Who edits named origins, and why.
struct OriginEdit {
  Turn turn;
  std::string cause;
  std::string actor;
  absl::Time now;
  Author author = Author::kAnyReplica;
};

// Runs `edit` in a transaction, and publishes what it changes as one version.
absl::Status EditOrigins(Publisher& publisher, const OriginEdit& about,
                         absl::FunctionRef<absl::Status(OriginEditor&)> edit);

// Calls `edit` with each number below `count`. That makes one version, unless the list is long or
// others are waiting: it then takes several turns, and a failure leaves the earlier ones done.
absl::Status EditEachOrigin(Publisher& publisher, const OriginEdit& about, size_t count,
                            absl::FunctionRef<absl::Status(OriginEditor&, size_t)> edit);

}  // namespace uptier
