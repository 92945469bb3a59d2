#include "bench/replay/engine_run.h"

#include "engine/stability/hysteresis.h"

namespace uptier::replay {

EngineRun::EngineRun(Configuration configuration, const Inventory& recorded)
    : configuration_(std::move(configuration)), window_(configuration_.window) {
  for (PopId pop = 0; pop < recorded.size(); ++pop)
    own_ids_.push_back(configuration_.given.pops->Find(recorded[pop].name));
}

const Plan& EngineRun::Step(const Round& round, const std::map<OriginId, double>& load) {
  for (Sample sample : round.samples) {
    sample.pop = own_ids_[sample.pop];
    PopId* target = std::get_if<PopId>(&sample.target);
    if (target != nullptr) *target = own_ids_[*target];
    if (sample.pop != kNoPop && (target == nullptr || *target != kNoPop)) window_.Add(sample);
  }
  DeclaredInputs& given = configuration_.given;
  const auto measurements =
      std::make_shared<const Measurements>(given.pops, given.ranges, window_.Summarize(round.time));
  if (!load.empty() && given.pops->AnyHasCapacity()) {
    auto choices = std::make_shared<StickyChoices>(*given.overrides.choices);
    choices->demand.by_origin = load;
    given.overrides.choices = std::move(choices);
  }
  plan_ = PlanRound(measurements, given.overrides, configuration_.stability, given.weights);
  given.overrides.choices = plan_->overrides().choices;
  return *plan_;
}

}  // namespace uptier::replay
