// Helpers for the handlers of calls that agents make.

#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "engine/health/witness.h"
#include "engine/plan/plan.h"
#include "service/api/caller.h"

namespace uptier::api {

// Returns the node called `name`, if the caller may act for it: the operator, or the node's PoP.
inline absl::StatusOr<const Node*> OwnNode(const Caller& caller, const Plan& plan,
                                           const std::string& name) {
  RETURN_IF_ERROR(caller.RequireReporter());
  ASSIGN_OR_RETURN(const Node* node, RequireNode(name, plan.deployment().nodes));
  if (caller.role == Role::kPop && FoldCase(node->pop) != FoldCase(caller.subject)) {
    return caller.Refuse(absl::StrCat("PoP ", node->pop, " or of an operator"));
  }
  return node;
}

// Returns text from an agent, truncated and made safe to print on a terminal.
inline std::string Printable(const std::string& message, size_t longest = 1000) {
  std::string text = message.substr(0, longest);
  std::ranges::replace_if(text, std::not_fn(absl::ascii_isprint), '?');
  return text;
}

void DescribeWitness(const Witness& witness, auto& message) {
  message.set_witness(witness.name);
  message.set_facility(witness.facility == FoldCase(witness.name) ? witness.name
                                                                  : witness.facility);
  message.set_asn(witness.asn);
  message.set_contour(witness.contour);
}

}  // namespace uptier::api
