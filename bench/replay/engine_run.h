// The service's engine, fed one round at a time.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/replay/recording.h"
#include "store/files/input_files.h"

namespace uptier::replay {

struct Configuration {
  std::string label;
  DeclaredInputs given;
  Stability stability;
  WindowOptions window;
};

class EngineRun {
 public:
  // `recorded` is the inventory that the samples' ids belong to.
  EngineRun(Configuration configuration, const Inventory& recorded);

  // Adds `round`, and returns the plan from this round and those before it. `load` is as
  // Demand::by_origin.
  const Plan& Step(const Round& round, const std::map<OriginId, double>& load);

  const std::string& label() const { return configuration_.label; }
  const Plan& plan() const { return *plan_; }

 private:
  Configuration configuration_;
  std::vector<PopId> own_ids_;  // This configuration's PoP ids, by recorded id.
  SampleWindow window_;
  std::optional<Plan> plan_;
};

}  // namespace uptier::replay
