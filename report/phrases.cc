#include "report/phrases.h"

#include <cmath>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/text.h"

namespace uptier {

std::string Ms(double milliseconds) {
  return absl::StrFormat("%.*f ms", milliseconds < 1 ? 2 : 1, milliseconds);
}

std::string Km(double kilometres) { return WithCommas(std::llround(kilometres)) + " km"; }

std::string Describe(const Region& region) {
  return region.city.empty() ? region.name : absl::StrCat(region.name, " (", region.city, ")");
}

string_view Describe(Ineligibility ineligibility) {
  switch (ineligibility) {
    case Ineligibility::kNone:
      return "";
    case Ineligibility::kTier3:
      return "is tier 3";
    case Ineligibility::kDown:
      return "is drained";
    case Ineligibility::kNoNode:
      return "has no node in use";
    case Ineligibility::kOtherContour:
      return "is across a contour's border";
    case Ineligibility::kUnproven:
      return "is new, and has yet to be reached";
    case Ineligibility::kOut:
      return "cannot be reached";
    case Ineligibility::kNoIpv6:
      return "has no IPv6";
    case Ineligibility::kNoAnswer:
      return "gets no answer";
  }
  return "";
}

std::string Describe(const Conflict& conflict, string_view target, const Inventory& pops) {
  std::string text =
      absl::StrCat(pops.NameOf(conflict.a), " reaches ", target, " in ", Ms(conflict.a_ms));
  if (conflict.b_ms > 0) {
    absl::StrAppend(&text, " and ", pops.NameOf(conflict.b), " in ", Ms(conflict.b_ms));
  }
  absl::StrAppend(&text, ". The two are ", Km(conflict.distance_km),
                  " apart, and light in fibre covers ", Km(conflict.reach_km()),
                  " in that time: ", Km(conflict.gap_km()), " too little.");
  return text;
}

std::string Describe(const Suspect& suspect, const Inventory& pops) {
  const std::string target =
      suspect.target ? suspect.target->ToString() : pops[suspect.evidence.b].name;
  return absl::StrCat(pops.NameOf(suspect.pop),
                      " may not be where the inventory says, so it gives no anycast evidence",
                      suspect.mislocated ? " and wins nothing by geography. " : ". ",
                      Describe(suspect.evidence, target, pops));
}

std::vector<string_view> Names(std::span<const PopId> ids, const Inventory& pops) {
  std::vector<string_view> names;
  names.reserve(ids.size());
  for (const PopId id : ids) names.push_back(pops.NameOf(id));
  return names;
}

std::string JoinWithAnd(std::span<const string_view> items) {
  if (items.size() < 2) return absl::StrJoin(items, "");
  return absl::StrCat(absl::StrJoin(items.first(items.size() - 1), ", "), " and ", items.back());
}

std::string SomeOf(std::vector<string_view> items, size_t most) {
  if (items.size() <= most) return JoinWithAnd(items);
  const std::string rest = Count(items.size() - most, "other");
  items.resize(most);
  items.emplace_back(rest);
  return JoinWithAnd(items);
}

}  // namespace uptier
