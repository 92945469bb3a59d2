// Checks and writes the changes of a manifest, by the rules of the calls that make one change each,
// and under their names in the audit log.

#pragma once

#include <span>
#include <string>

#include "service/config/setup.h"
#include "service/manifest/drift.h"
#include "service/planning/publisher.h"

namespace uptier::api {

// Who applies a manifest, and with what.
struct ManifestEdit {
  const Setup& setup;
  const DnsAnswers& answers;  // For the origins that change.
  std::string source;
  std::string actor;
  absl::Time now;
};

// Writes `changes` to `db` and to `revision`, and returns the plan that follows. They must have
// been found against `plan`, the current plan. After an error, which names the lines of the bad
// entries, the transaction must not commit.
absl::StatusOr<Plan> WriteChanges(std::span<const EntryChange> changes, const ManifestEdit& edit,
                                  Database& db, const Plan& plan, Publisher::Revision& revision);

// Returns what WriteChanges would, and needs no transaction. `inputs` must be those of `plan`.
absl::StatusOr<Plan> PreviewChanges(std::span<const EntryChange> changes, const ManifestEdit& edit,
                                    const Plan& plan, const PlanInputs& inputs);

}  // namespace uptier::api
