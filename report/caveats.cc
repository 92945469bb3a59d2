#include "report/caveats.h"

#include <algorithm>

#include "base/text.h"
#include "report/move_text.h"
#include "report/phrases.h"

namespace uptier {

namespace {

void AddStateOf(const NamedOrigin& origin, const Plan& plan, std::vector<std::string>& caveats) {
  if (origin.GroupFor(plan.contour_name()).standby)
    caveats.emplace_back("It is on its standby, until `uptier failback`.");
  if (origin.registration.upper_tiers_only &&
      plan.overrides().origin_pins.Of(origin.id()).empty()) {
    caveats.emplace_back(
        "Only its upper tiers connect to it, and they can change. A pin on the hostname fixes the "
        "addresses to allow.");
  }
  if (origin.registration.upper_tiers_only && origin.registration.has_standby()) {
    caveats.emplace_back(
        "Only its upper tiers check it, so it fails over by itself only if they are in two "
        "networks.");
  }
  if (!origin.unproven.empty()) {
    caveats.push_back(absl::StrCat("No traffic goes to ",
                                   SomeOf({origin.unproven.begin(), origin.unproven.end()}, 3),
                                   " until witnesses in two networks get through."));
  }
}

std::string WhyFailedOver(const Decision& decision, const Plan& plan) {
  std::vector<std::string> causes;
  for (PopId pop = 0; pop < plan.pops().size(); ++pop) {
    if (!decision.usual->Has(pop) || decision.tiers.Has(pop)) continue;
    const auto outage = plan.health().pops.find(FoldCase(plan.pops()[pop].name));
    std::string cause =
        plan.IsSick(pop) ? " has only sick nodes" : " cannot be reached from this edge";
    if (outage != plan.health().pops.end()) cause = absl::StrCat(" is ", Name(outage->second));
    causes.push_back(absl::StrCat(plan.pops().NameOf(pop), cause));
  }
  return absl::StrCat("It has failed over, since ",
                      JoinWithAnd(std::vector<string_view>(causes.begin(), causes.end())),
                      ". Usually: ", Describe(NamedTiers::Of(*decision.usual, plan.pops())), ".");
}

}  // namespace

std::vector<std::string> Caveats(const Decision& decision, const Plan& plan) {
  std::vector<std::string> caveats;
  const NamedOrigin* named = plan.overrides().origins.Find(decision.origin);
  if (named != nullptr) {
    caveats = RegistrationWarnings(named->registration, plan.catalogue());
    if (!named->resolve_error.empty()) caveats.push_back(named->resolve_error + ".");
    AddStateOf(*named, plan, caveats);
  }
  if (decision.usual) caveats.push_back(WhyFailedOver(decision, plan));
  const bool as_asked = decision.basis == Basis::kDirect || decision.basis == Basis::kParent ||
                        decision.basis == Basis::kRefused;
  if (decision.hint_contradicted) {
    caveats.push_back(absl::StrCat("The probes contradict the hint ",
                                   plan.catalogue().NameOf(decision.region),
                                   ", which is followed all the same."));
  }
  if (decision.tiers.none() && named != nullptr && named->registration.upper_tiers_only) {
    caveats.emplace_back("It has no upper tier in use, so requests fail unless it is pinned.");
  } else if (decision.tiers.none() && !as_asked) {
    caveats.emplace_back("No PoP can be its upper tier, so edges go straight to the origin.");
  }
  if (decision.tiers.lacks_fallback() && !as_asked) {
    caveats.emplace_back(
        "There is no fallback, since no tier 1 PoP in another facility can serve it.");
  }
  return caveats;
}

void CaveatCollector::Observe(const Decision& decision) {
  for (const std::string& caveat : Caveats(decision, plan_)) {
    if (++caveats_ > Warnings::kExamplesPerKind) return;
    warnings_.Add(absl::StrCat(decision.origin.ToString(), ": ", caveat));
  }
}

void CaveatCollector::Finish() {
  if (caveats_ > Warnings::kExamplesPerKind) {
    warnings_.Add(absl::StrCat("and ", Count(caveats_ - Warnings::kExamplesPerKind, "more origin"),
                               " with warnings, which --format json lists"));
  }
  const std::vector<Suspect>& suspects = plan_.measurements().vetting().suspects;
  for (size_t i = 0; i < std::min(suspects.size(), Warnings::kExamplesPerKind); ++i) {
    warnings_.Add(Describe(suspects[i], plan_.pops()));
  }
  if (suspects.size() > Warnings::kExamplesPerKind) {
    warnings_.Add(absl::StrCat(
        "and ", Count(suspects.size() - Warnings::kExamplesPerKind, "more suspect PoP")));
  }
}

}  // namespace uptier
