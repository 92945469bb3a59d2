// Changes named origins, within one transaction. The API, the origins file and the re-resolving of
// names all go through here.

#pragma once

#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/net/resolver.h"
#include "service/planning/publisher.h"

namespace uptier {

class OriginEditor {
 public:
  // `plan` is the current one.
  OriginEditor(Database& db, const Plan& plan, std::string actor, absl::Time now)
      : db_(db),
        plan_(plan),
        guard_(plan.deployment().Guard()),
        actor_(std::move(actor)),
        now_(now) {}

  const AddressGuard& guard() const { return guard_; }
  Database& db() const { return db_; }

  // NotFound unless the id's zone has the hostname.
  absl::StatusOr<NamedOrigin> Require(const OriginId& id) const;

  // Creates or replaces. It takes the hostname from any other zone, so the caller checks that.
  absl::Status Register(const Registration& registration, const DnsAnswers& answers);

  // Its hint goes with it.
  absl::Status Unregister(const OriginId& id);

  absl::Status Resolve(const OriginId& id, const DnsAnswers& answers);

  // With an empty `path`, the whole hostname.
  absl::Status Purge(const OriginId& id, const std::string& path);

  // To its standby, or back. Nothing changes if it is there already.
  absl::Status Switch(const OriginId& id, bool to_standby, bool by_witnesses);

  // Lets traffic go to a server that the witnesses have reached.
  absl::Status Admit(const OriginId& id, const std::string& endpoint);

  // Takes the origin as the main service has it. Purges and DNS answers of our own are kept.
  absl::Status Mirror(const NamedOrigin& theirs);

  std::vector<OriginId> affected() && { return std::move(affected_); }

 private:
  // Nothing if the hostname is new, or has just been taken from another zone.
  absl::StatusOr<std::optional<NamedOrigin>> Claim(const Registration& registration);

  // Stores `after` if it differs, and audits `action` unless that is empty.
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

// Publishes what `edit` changes, as one version. With no zone, it may touch any.
absl::Status EditOrigins(Publisher& publisher, const Zone& zone, const std::string& cause,
                         const std::string& actor, absl::Time now,
                         absl::FunctionRef<absl::Status(OriginEditor&)> edit);

// The same, for a job that only the leader runs.
absl::Status EditOriginsAsLeader(Publisher& publisher, const Zone& zone, const std::string& cause,
                                 const std::string& actor, absl::Time now,
                                 absl::FunctionRef<absl::Status(OriginEditor&)> edit);

}  // namespace uptier
