// Which regions' moves are worth recording. The catalogue has some two hundred regions, and a drain
// moves most of them, though few hold an origin.

#pragma once

#include <set>
#include <string>

#include "engine/plan/plan.h"

namespace uptier {

// Returns the names of the regions that are pinned in either plan, and of those in which a hint, a
// bucket or a range file puts one of `after`'s origins. It looks up every probed address.
std::set<std::string> RegionsInUse(const Plan& before, const Plan& after);

}  // namespace uptier
