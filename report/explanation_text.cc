#include "report/explanation_text.h"

#include <sstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "engine/plan/hubs.h"
#include "engine/plan/route.h"
#include "report/explanation_sections.h"
#include "report/phrases.h"
#include "report/table.h"

namespace uptier {
namespace {

constexpr size_t kLineWidth = 96;
constexpr size_t kLatenciesShown = 5;

void AppendWrapped(string_view paragraph, string_view bullet, std::string& out) {
  std::string line(bullet);
  for (const string_view word : absl::StrSplit(paragraph, ' ')) {
    if (line.size() > bullet.size() && line.size() + 1 + word.size() > kLineWidth) {
      absl::StrAppend(&out, line, "\n");
      line.assign(bullet.size(), ' ');
    }
    absl::StrAppend(&line, line.size() > bullet.size() ? " " : "", word);
  }
  absl::StrAppend(&out, line, "\n");
}

void AppendSection(string_view title, const Paragraphs& paragraphs, std::string& out) {
  if (paragraphs.empty()) return;
  absl::StrAppend(&out, "\n", title, "\n");
  for (const std::string& paragraph : paragraphs) AppendWrapped(paragraph, "  - ", out);
}

std::string Headline(const Decision& decision, const Inventory& pops) {
  const UpperTiers& tiers = decision.tiers;
  std::string text = absl::StrCat("Misses for ", decision.origin.name());
  if (!decision.origin.zone.empty()) {
    absl::StrAppend(&text, " in zone ", decision.origin.zone.name());
  }
  if (decision.basis == Basis::kRefused) {
    absl::StrAppend(&text, " are refused");
  } else if (tiers.none()) {
    absl::StrAppend(&text, " go straight to the origin");
  } else if (tiers.spread.size() == 1) {
    absl::StrAppend(&text, " go through ", pops.NameOf(tiers.spread.front()), ", with no fallback");
  } else if (tiers.primary == kNoPop) {
    absl::StrAppend(&text, " are spread over ", JoinWithAnd(Names(tiers.spread, pops)),
                    ", each edge using its nearest");
  } else {
    absl::StrAppend(
        &text, " go through ", pops.NameOf(tiers.primary), ", with ",
        tiers.fallback == kNoPop ? "no" : absl::StrCat(pops.NameOf(tiers.fallback), " as the"),
        " fallback");
  }
  return absl::StrCat(text, " (basis: ", Name(decision.basis), ").");
}

string_view Role(const PopLatency& latency, const UpperTiers& tiers) {
  if (latency.summary.pop == tiers.primary) return "primary";
  if (latency.summary.pop == tiers.fallback) return "fallback";
  return Describe(latency.ineligibility);
}

// Appends a table of the fastest few PoPs, and of the primary and the fallback wherever they rank.
void AppendLatencies(const Explanation& why, const Inventory& pops, std::string& out) {
  if (why.latencies.empty()) return;
  const UpperTiers& tiers = why.in_effect.tiers;
  std::ostringstream rows;
  Table table(rows, Format::kTable, {"pop", "typical", "least", "loss", "samples", "age", "note"});
  for (size_t place = 0; place < why.latencies.size(); ++place) {
    const ProbeSummary& summary = why.latencies[place].summary;
    if (place >= kLatenciesShown && summary.pop != tiers.primary && summary.pop != tiers.fallback)
      continue;
    table.Add({pops.NameOf(summary.pop), summary.answered() ? Ms(summary.typical_ms) : "",
               summary.answered() ? Ms(summary.least_ms) : "",
               absl::StrFormat("%.0f%%", 100 * summary.loss), absl::StrCat(summary.samples),
               FormatAge(summary.age()), Role(why.latencies[place], tiers)});
  }
  table.Finish();
  absl::StrAppend(&out, "\nRound trips from ", Count(why.latencies.size(), "PoP"),
                  why.named != nullptr ? " to " + why.decision.evidence.ToString() : "",
                  ", best first\n");
  for (const string_view row : absl::StrSplit(rows.str(), '\n', absl::SkipEmpty())) {
    absl::StrAppend(&out, "  ", row, "\n");
  }
}

}  // namespace

std::string ExplanationText(const Explanation& why, const Plan& plan, PopId edge) {
  if (const Plan& own = plan.For(edge); &own != &plan) return ExplanationText(why, own, edge);
  std::string text;
  AppendWrapped(Headline(why.in_effect, plan.pops()), "", text);
  if (why.decision.basis == Basis::kRefused) {
    AppendSection("Why", Reasons(why, plan), text);
    return text;
  }
  if (edge != kNoPop) {
    const Route route = RouteFrom(edge, why.in_effect.tiers, plan.measurements());
    absl::StrAppend(
        &text, "An edge in ", plan.pops().NameOf(edge), " tries: ",
        absl::StrJoin(HopNames(route, plan.pops(), HubsOf(edge, why.in_effect, plan).via),
                      ", then "),
        ".\n");
  }
  AppendSection("Its addresses", Addresses(why, plan), text);
  AppendSection("Why", Reasons(why, plan), text);
  AppendSection("Hubs", HubReasons(why, plan, edge), text);
  AppendSection("What came second", Alternatives(why, plan), text);
  AppendSection("What you can do", Advice(why, plan), text);
  AppendLatencies(why, plan.pops(), text);
  return text;
}

}  // namespace uptier
