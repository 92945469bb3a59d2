// What an operator should know about a plan, beyond what it says.

#pragma once

#include <string>
#include <vector>

#include "base/warnings.h"
#include "engine/plan/plan.h"

namespace uptier {

// A sentence for each weakness of one decision. Usually there is none.
std::vector<std::string> Caveats(const Decision& decision, const Plan& plan);

// Warns of suspect PoPs, and of the first few caveats among the decisions that it is shown.
class CaveatCollector {
 public:
  CaveatCollector(const Plan& plan, Warnings& warnings) : plan_(plan), warnings_(warnings) {}

  void Observe(const Decision& decision);
  void Finish();

 private:
  const Plan& plan_;
  Warnings& warnings_;
  size_t caveats_ = 0;
};

}  // namespace uptier
