#include "report/ruling_text.h"

#include <map>
#include <vector>

#include "absl/strings/str_join.h"
#include "report/phrases.h"

namespace uptier {
namespace {

constexpr size_t kMostWitnessesNamed = 8;

// "down from FRA and ORD (connection refused); up from SIN".
std::string DescribeOpinions(std::span<const Opinion> opinions) {
  std::map<Sight, std::vector<const Opinion*>, std::greater<>> by_sight;
  for (const Opinion& opinion : opinions) by_sight[opinion.sight].push_back(&opinion);
  std::vector<std::string> parts;
  for (const auto& [sight, holders] : by_sight) {
    std::vector<string_view> names;
    for (const Opinion* holder : holders) names.emplace_back(holder->witness->name);
    const std::string& detail = holders.front()->detail;
    parts.push_back(absl::StrCat(Name(sight), " from ", SomeOf(names, kMostWitnessesNamed),
                                 sight == Sight::kUp || detail.empty() ? "" : " (" + detail + ")"));
  }
  return parts.empty() ? "too few witnesses to ask" : absl::StrJoin(parts, "; ");
}

}  // namespace

std::string DescribeContour(const std::string& contour) {
  return contour.empty() ? "the fleet" : "contour " + contour;
}

RulingText Describe(const Ruling& ruling, const Inventory& pops) {
  using enum Ruling::Kind;
  const std::string pop(pops.NameOf(pops.Find(ruling.subject)));
  const string_view upper_tier = pops.NameOf(pops.Find(ruling.object));
  const std::string evidence = DescribeOpinions(ruling.evidence);
  switch (ruling.kind) {
    case kAlarm: {
      std::vector<string_view> names;
      for (const Opinion& opinion : ruling.evidence) names.emplace_back(opinion.witness->name);
      return {"alarm.raised", DescribeContour(ruling.subject), "freeze the plan",
              "most PoPs look down: " + SomeOf(names, kMostWitnessesNamed)};
    }
    case kCalm:
      return {"alarm.cleared", DescribeContour(ruling.subject), "thaw the plan",
              "at least half of the PoPs look up"};
    case kDown:
      return {"pop.down", pop, "promote its fallbacks", evidence};
    case kUnfit:
      return {"pop.unfit", pop, "promote its fallbacks", "it has lost all its peers"};
    case kRestored:
      return {"pop.restored", pop, "use it again", evidence};
    case kAdmitted:
      return {"pop.admitted", pop, "begin to use it", evidence};
    case kCut:
      return {"link.cut", pop, absl::StrCat("route it around ", upper_tier), evidence};
    case kMended:
      return {"link.mended", pop, absl::StrCat("let it use ", upper_tier, " again"), evidence};
    case kServerAdmitted:
      return {"origin.admitted", ruling.subject, "begin to use " + ruling.object, evidence};
    case kFailover:
      return {"origin.failover", ruling.subject, "switch to its standby", evidence};
    case kFailback:
      return {"origin.failback", ruling.subject, "switch back from its standby", evidence};
    case kStranded:
      return {"origin.stranded", ruling.subject, "nothing, since its standby is not up either",
              evidence};
    case kStandbyDown:
      return {"standby.down", ruling.subject, "raise an alert", evidence};
    case kWitnessed:
    case kUnwitnessed:
    case kGone:
      break;
  }
  return {};
}

}  // namespace uptier
