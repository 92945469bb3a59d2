// The *live entries* are the origins, hints, nodes, pins and drains that the service has, in a
// manifest's terms. An entry's *owner* is whatever else keeps it in step, and would undo or
// contradict a manifest: the origins, hints or nodes file, or the main service of a contour's.

#pragma once

#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "engine/plan/operator_state.h"
#include "service/config/setup.h"
#include "service/manifest/manifest.h"

namespace uptier {

// A view of one plan version, which copies nothing, and must not outlive its arguments. It reads
// the operator state and not the plan's copy, which lacks the PoPs that have left the inventory.
class LiveEntries {
 public:
  LiveEntries(const Overrides& overrides, const OperatorState& operator_state, const Setup& setup)
      : overrides_(overrides), operator_state_(operator_state), setup_(setup) {}

  std::optional<ManifestEntry> Find(const EntryKey& key) const;

  // Returns the zone that has registered `hostname`, or the empty zone.
  Zone ZoneOf(const std::string& hostname) const;

  // Calls `visit` on each entry in `scope`, in order of type and then of name.
  void ForEach(const ManifestScope& scope,
               absl::FunctionRef<void(const ManifestEntry&)> visit) const;

  // Returns the owner, such as "the nodes file", or "" if a manifest may edit the entry. The entry
  // need not exist.
  std::string OwnerOf(const EntryKey& key) const;

 private:
  const Overrides& overrides_;
  const OperatorState& operator_state_;
  const Setup& setup_;
};

}  // namespace uptier
