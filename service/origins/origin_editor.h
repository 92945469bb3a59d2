// Changes named origins. The API, the origins file, DNS look-ups and failover all go through here:
//
//   const OriginEdit purge = {caller.turn(), "purge", actor, now};
//   RETURN_IF_ERROR(EditOrigins(publisher, purge, [&](OriginEditor& editor) {
//     return editor.Purge(id, paths);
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
  const Plan& plan() const { return plan_; }

  // Returns the stored origin, or NotFound unless the id's zone has the hostname.
  absl::StatusOr<NamedOrigin> Require(const OriginId& id) const;

  // Creates or replaces an origin. If another zone has the hostname, its origin is deleted, so the
  // caller must check ownership first. An origin that was deleted a short while ago, and returns
  // unchanged, goes on as it was, and so keeps its cache.
  absl::Status Register(const Registration& registration, const DnsAnswers& answers);

  // Deletes the origin and its hint. With `hint_returns`, the hint is restored if the origin is.
  absl::Status Unregister(const OriginId& id, bool hint_returns = false);

  // Updates the origin's addresses from new DNS answers.
  absl::Status Resolve(const OriginId& id, const DnsAnswers& answers);

  // Purges each path. An empty one stands for the whole hostname.
  absl::Status Purge(const OriginId& id, std::span<const std::string> paths);

  // Switches the origin to its standby, or back. If it is there already, no switch is counted, and
  // only `by_witnesses` is recorded.
  absl::Status Switch(const OriginId& id, bool to_standby, bool by_witnesses);

  // Lets traffic go to a server that the witnesses have reached.
  absl::Status Admit(const OriginId& id, const std::string& endpoint);

  // Stores an origin as the main service has it, for a contour's own service. This service's own
  // purges and DNS answers are kept.
  absl::Status Mirror(const NamedOrigin& theirs);

  std::vector<OriginId> edited() && { return std::move(edited_); }

 private:
  // Returns the stored origin with this hostname, or nullopt if the hostname is new to the zone.
  // Another zone's origin with the hostname is deleted.
  absl::StatusOr<std::optional<NamedOrigin>> Claim(const Registration& registration);

  // Stores again, and returns, the origin that was lately deleted with this very registration.
  absl::StatusOr<std::optional<NamedOrigin>> Reinstate(const Registration& registration);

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
