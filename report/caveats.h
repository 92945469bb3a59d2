// A *caveat* is a weakness of a decision that the operator should know about, such as a missing
// fallback.

#pragma once

#include <string>
#include <vector>

#include "base/warnings.h"
#include "engine/plan/plan.h"

namespace uptier {

// Returns a sentence for each caveat of `decision`. Usually there is none.
std::vector<std::string> Caveats(const Decision& decision, const Plan& plan);

// Adds a plan's warnings to `warnings`: the first few caveats among the decisions that it observes,
// and the suspect PoPs.
class CaveatCollector {
 public:
  CaveatCollector(const Plan& plan, Warnings& warnings) : plan_(plan), warnings_(warnings) {}

  void Observe(const Decision& decision);
  // Adds the number of caveats that were left out, and the suspects. Call it once, at the end.
  void Finish();

 private:
  const Plan& plan_;
  Warnings& warnings_;
  size_t caveats_ = 0;
};

}  // namespace uptier
