// A *warm-up* is the time after a node has taken over objects, in which it asks their *former
// holder* for a copy before it asks the origin. It ends at the time that the table gives, or for
// one site as soon as the copies no longer repay the asking.

#pragma once

#include <cstdint>
#include <vector>

#include "edge/table/stages.h"

namespace uptier::table {

// Returns the former holders of the site's objects whose time has not run out.
std::vector<Stage> FormerHolders(const Request& request, const Snapshot& table);

bool StillPays(const Request& request, const Stage& former, const Snapshot& table);

enum class CopyResult : uint8_t { kHeld, kNotHeld, kNoAnswer };

void NoteCopyResult(const Request& request, const Stage& former, CopyResult result);

}  // namespace uptier::table
