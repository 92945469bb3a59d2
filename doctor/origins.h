// Tries origins' servers from this node, as its cache would.

#pragma once

#include <string>
#include <vector>

#include "doctor/context.h"
#include "edge/held_plan.h"
#include "edge/render/rendering.h"

namespace uptier::doctor {

// An origin that a check has chosen, with the addresses that it may look into.
struct ChosenOrigin {
  std::string hostname;
  std::string zone;
  std::vector<std::string> addresses;
};

// Sends a GET to each server of the origins that `context` selects, and returns those origins. It
// connects to no address that the address guard refuses, and to no origin that is for upper tiers
// only unless this PoP is one.
std::vector<ChosenOrigin> CheckOrigins(const edge::HeldPlan& plan,
                                       const edge::RenderSettings& settings, const Context& context,
                                       Findings& findings);

// Reports the `hostnames` of `context` that are not `registered`, and the origins that its `limit`
// leaves out.
void CheckSelection(const std::vector<std::string>& registered, size_t left_out,
                    const Context& context, Findings& findings);

}  // namespace uptier::doctor
