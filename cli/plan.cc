#include <sys/mman.h>

#include <cstdlib>
#include <iostream>

#include "cli/common_flags.h"
#include "report/plan_output.h"

namespace uptier {
namespace {

// A large recording touches a hundred megabytes once, and the faults of small pages would take a
// tenth of the run. The allocator keeps this block once it is freed, and so hands out huge pages
// from it.
void PreferHugePages() {
  constexpr size_t kHugePageBytes = size_t{2} << 20;
  constexpr size_t kBytes = size_t{256} << 20;
  void* const block = std::aligned_alloc(kHugePageBytes, kBytes);
  if (block != nullptr) madvise(block, kBytes, MADV_HUGEPAGE);
  std::free(block);
}

struct PlanOptions {
  PlanFlags inputs;
  FormatFlag format;

  std::vector<Flag> Flags() { return inputs.Flags() + format.Flags(); }

  absl::Status Run(Warnings& warnings) const {
    PreferHugePages();
    // The plan is never freed, since freeing a large one would take a tenth of the run.
    static const absl::StatusOr<Plan>* const kLoaded = new absl::StatusOr(inputs.Load(warnings));
    RETURN_IF_ERROR(kLoaded->status());
    const Plan& plan = **kLoaded;
    PopId edge = kNoPop;
    if (!inputs.from.empty()) {
      ASSIGN_OR_RETURN(edge, Annotate(plan.pops().Require(inputs.from), "--from"));
    }
    PrintPlan(plan, edge, format.value(), std::cout, warnings);
    return absl::OkStatus();
  }
};

}  // namespace

Command PlanCommand() {
  return MakeCommand<PlanOptions>("plan",
                                  "Choose upper tiers for every origin and region, from files");
}

}  // namespace uptier
