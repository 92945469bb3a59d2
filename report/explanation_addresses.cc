// The "Its addresses" section of a named origin's explanation.

#include <string>

#include "absl/strings/str_format.h"
#include "report/explanation_sections.h"
#include "report/phrases.h"

namespace uptier {
namespace {

std::string DescribePlace(const Placement& placement, const Plan& plan) {
  if (placement.declared != kNoRegion)
    return "has a hint for " + Describe(plan.catalogue()[placement.declared]);
  if (placement.nearest) {
    return absl::StrCat("is nearest to ", plan.pops().NameOf(placement.nearest->pop), ", at ",
                        Ms(placement.nearest->cost_ms));
  }
  if (placement.placed()) return "is listed in " + Describe(plan.catalogue()[placement.region()]);
  return placement.facts.hides_its_backend() ? "is a front end that answers from many places"
                                             : "is not placed yet";
}

}  // namespace

Paragraphs Addresses(const Explanation& why, const Plan& plan) {
  double total = 0;
  for (const Placement& placement : why.placements) total += placement.server.weight;

  Paragraphs addresses;
  for (const Placement& placement : why.placements) {
    const Server& server = placement.server;
    std::string text = server.address.ToString();
    if (const std::string& name = why.named->MemberOf(server).name; name != text) {
      absl::StrAppend(&text, " (", name, ")");
    }
    if (why.placements.size() > 1) {
      absl::StrAppendFormat(&text, ", with %.0f%% of the weight,", 100 * server.weight / total);
    }
    absl::StrAppend(&text, " ", DescribePlace(placement, plan), ".");
    if (placement.evidence != server.address) {
      absl::StrAppend(&text, " That was measured at its former address ",
                      placement.evidence.ToString(), ", and nothing shows that it has moved.");
    }
    addresses.push_back(std::move(text));
  }
  return addresses;
}

}  // namespace uptier
