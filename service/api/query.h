// A question about one origin, as every API and the command line ask it.

#pragma once

#include "engine/plan/decision.h"
#include "engine/plan/plan.h"
#include "model/inventory.h"

namespace uptier {

struct Query {
  OriginId origin;
  PopId edge = kNoPop;

  // Returns the query with its names looked up in `plan`. `ip` may also be a hostname, and `zone`
  // and `pop` may be empty.
  static absl::StatusOr<Query> Parse(string_view ip, string_view zone, string_view pop,
                                     const Plan& plan);
};

}  // namespace uptier
