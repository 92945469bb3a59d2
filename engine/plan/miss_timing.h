// Which PoPs time their fetches from a named origin, so that those timings can place its backend.
//
// While the origin is spread, the members fetch from it anyway. Once it is placed, only the primary
// does, so the PoPs that would share it send a sample of their misses straight to it.

#pragma once

#include <cstdint>

#include "engine/plan/plan.h"

namespace uptier {

enum class MissTiming : uint8_t { kNone, kTimesFetches, kAlsoSamples };

// `decision` is the origin's at `edge`.
MissTiming MissTimingOf(PopId edge, const NamedOrigin& origin, const Decision& decision,
                        const Plan& plan);

}  // namespace uptier
