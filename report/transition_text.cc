#include "report/transition_text.h"

#include <map>
#include <vector>

#include "absl/strings/str_join.h"
#include "report/phrases.h"

namespace uptier {
namespace {

constexpr size_t kMostWitnessesNamed = 8;

// Returns text such as "down from FRA and ORD (connection refused); up from SIN".
std::string DescribeResults(std::span<const MergedResult> merged_results) {
  std::map<CheckStatus, std::vector<const MergedResult*>, std::greater<>> by_status;
  for (const MergedResult& merged : merged_results) by_status[merged.status].push_back(&merged);
  std::vector<std::string> parts;
  for (const auto& [status, holders] : by_status) {
    std::vector<string_view> names;
    for (const MergedResult* holder : holders) names.emplace_back(holder->witness->name);
    const std::string& detail = holders.front()->detail;
    parts.push_back(
        absl::StrCat(Name(status), " from ", SomeOf(names, kMostWitnessesNamed),
                     status == CheckStatus::kUp || detail.empty() ? "" : " (" + detail + ")"));
  }
  return parts.empty() ? "too few witnesses to ask" : absl::StrJoin(parts, "; ");
}

}  // namespace

std::string DescribeContour(const std::string& contour) {
  return contour.empty() ? "the fleet" : "contour " + contour;
}

TransitionText Describe(const HealthTransition& transition, const Inventory& pops) {
  using enum HealthTransition::Kind;
  const std::string pop(pops.NameOf(pops.Find(transition.subject)));
  const string_view upper_tier = pops.NameOf(pops.Find(transition.object));
  const std::string evidence = DescribeResults(transition.evidence);
  switch (transition.kind) {
    case kAlarm: {
      std::vector<string_view> names;
      for (const MergedResult& merged : transition.evidence)
        names.emplace_back(merged.witness->name);
      return {"alarm.raised", DescribeContour(transition.subject), "freeze the plan",
              "most PoPs look down: " + SomeOf(names, kMostWitnessesNamed)};
    }
    case kAlarmCleared:
      return {"alarm.cleared", DescribeContour(transition.subject), "thaw the plan",
              "at least half of the PoPs look up"};
    case kDown:
      return {"pop.down", pop, "promote its fallbacks", evidence};
    case kIsolated:
      return {"pop.unfit", pop, "promote its fallbacks", "it has lost all its peers"};
    case kRestored:
      return {"pop.restored", pop, "use it again", evidence};
    case kNotYetInUse:
      return {"pop.waiting", pop, "leave it out until it listens for peers", evidence};
    case kAdmitted:
      return {"pop.admitted", pop, "begin to use it", evidence};
    case kCut:
      return {"link.cut", pop, absl::StrCat("route it around ", upper_tier), evidence};
    case kCutCleared:
      return {"link.mended", pop, absl::StrCat("let it use ", upper_tier, " again"), evidence};
    case kNodeSick:
      return {"node.sick", transition.subject, "send it no misses", transition.object};
    case kNodeWell:
      return {"node.restored", transition.subject, "use it again", "its cache passes its checks"};
    case kServerAdmitted:
      return {"origin.admitted", transition.subject, "begin to use " + transition.object, evidence};
    case kFailover:
      return {"origin.failover", transition.subject, "switch to its standby", evidence};
    case kFailback:
      return {"origin.failback", transition.subject, "switch back from its standby", evidence};
    case kMainAndStandbyDown:
      return {"origin.stranded", transition.subject, "nothing, since its standby is not up either",
              evidence};
    case kStandbyDown:
      return {"standby.down", transition.subject, "raise an alert", evidence};
    case kWitnessed:
    case kUnwitnessed:
    case kReached:
    case kGone:
    case kNodeGone:
      break;
  }
  return {};
}

}  // namespace uptier
