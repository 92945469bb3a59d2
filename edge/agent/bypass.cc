#include "edge/agent/bypass.h"

#include "base/os/clock.h"
#include "edge/agent/installer.h"
#include "edge/held_plan.h"

namespace uptier::edge {

absl::Status SetBypass(const AgentConfig& config, bool bypassed, Warnings& warnings) {
  // The mark comes first, so that a running agent obeys it even if the rest of this fails.
  if (std::error_code error; bypassed) {
    RETURN_IF_ERROR(
        WriteFile(config.bypass_mark(), "`uptier bypass off` removes this.\n", Access::kEveryone));
  } else if (std::filesystem::remove(config.bypass_mark(), error); error) {
    return absl::PermissionDeniedError(
        absl::StrCat("cannot remove ", config.bypass_mark().string(), ": ", error.message()));
  }
  ASSIGN_OR_RETURN(const HeldPlan plan, LoadSavedPlan(config.saved_plan(), config.pop));
  Installer installer(config, Clock::Real());
  installer.FindModules();
  return installer.Install(plan, warnings).status();
}

}  // namespace uptier::edge
