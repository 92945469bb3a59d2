// Works out, from what the table said before an update, who held the objects that this node has
// taken over. edge/table/warm_up.h describes what the cache does with that.

#pragma once

#include <span>
#include <string>

#include "absl/time/time.h"
#include "edge/table/records.h"
#include "edge/table/warm_up_rule.h"

namespace uptier::edge {

inline constexpr absl::Duration kLongestWarmUp = absl::Seconds(table::kLongestWarmUpSeconds);

// Sets the site's `former` and `former_until`. The former holder is the PoP that this one asked
// until it became the last tier itself. The result may point into `before`.
void NoteFormerPop(const table::SiteRecord& before, absl::Time now, table::SiteRecord& site);

// The servers of this node's PoP, itself among them unless it is drained.
struct RingChange {
  std::span<const table::Server> before;
  std::span<const table::Server> after;
  std::span<const table::Address> reachable;  // The PoP's nodes that are enrolled, and are not out.
};

// Returns the encoded FormerRingRecord that follows `held`, which may be empty.
std::string NextFormerRing(std::string_view held, const RingChange& change, absl::Time now);

}  // namespace uptier::edge
