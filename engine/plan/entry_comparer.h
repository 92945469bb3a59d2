// Compares one entry (see Plan::Entries) of two plans, as every edge sees it.
//
// Deciding at each edge would cost hundreds of decisions for an entry. The comparer instead takes
// the decisions for no edge, and adds each way in which an edge's own may depart from them. When in
// doubt, it finds a difference. It does not look for edits of the entry: see EntriesAffectedBy.

#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "engine/plan/plan.h"

namespace uptier {

// Must not outlive the plans, which are of one contour. Not thread-safe, so each thread takes a
// copy.
class EntryComparer {
 public:
  EntryComparer(const Plan& before, const Plan& after);

  // These take the entry's DecideAt(kNoPop) in each plan.
  bool HasMoved(const Decision& was, const Decision& is) const;
  bool MayDiffer(const OriginId& entry, const Decision& was, const Decision& is);

 private:
  bool DecisionsMayDiffer(const Decision& was, const Decision& is);
  // The members of a spread can stay the same while an edge's nearest two change.
  bool SpreadRoutesDiffer(const UpperTiers& was, const UpperTiers& is);

  // These concern named origins only.
  bool CutoverMayDiffer(const OriginId& origin, const Decision& is);
  bool SteeringMayDiffer(const Decision& is) const;
  bool HubsMayDiffer(const Decision& is) const;
  bool AccessDiffers(const OriginId& origin);

  const Plan& before_;
  const Plan& after_;
  bool every_site_may_differ_;
  bool outages_differ_;  // A change of nodes can also leave a PoP with only sick ones.
  bool parents_may_differ_;
  bool samplers_may_differ_;
  bool some_pop_is_enabled_ = false;
  bool some_pop_is_disabled_ = false;
  // The PoPs that either cut-over names. Empty if the two are equal.
  std::set<std::string> pops_of_a_step_;
  std::map<std::vector<PopId>, bool> spread_routes_differ_;
};

}  // namespace uptier
