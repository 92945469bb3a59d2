#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/timestamp.h"
#include "bench/replay/report_tables.h"

namespace uptier::replay {
namespace {

constexpr string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>uptier replay</title>
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
body { max-width: 46rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .5rem; text-align: right; border-bottom: 1px solid #8884 }
th:first-child, td:first-child { text-align: left }
p { opacity: .75 }
svg { width: 100%; font-size: 12px }
text { fill: currentColor }
</style>
<h1>uptier replay</h1>
)";

// Okabe and Ito's palette, whose colours colour-blind readers can tell apart.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00"};

constexpr double kLeft = 55;
constexpr double kWidth = 480;
constexpr double kTop = 10;
constexpr double kHeight = 220;

std::string Escaped(string_view text) {
  return absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

std::string Text(double x, double y, string_view anchor, string_view text) {
  return absl::StrFormat(R"(<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>)", x, y, anchor,
                         Escaped(text));
}

// Returns the y coordinate of `ms`. The scale is log1p, since regret spans orders of magnitude and
// is often 0.
double HeightOf(double ms, double most_ms) {
  return kTop + kHeight * (1 - std::log1p(std::max(0.0, ms)) / std::log1p(most_ms));
}

// Returns a titled SVG plot. `regret_at` returns a strategy's regret at each of `steps` points
// along the bottom.
std::string Plot(const Report& report, string_view title, const std::array<std::string, 3>& bottom,
                 size_t steps,
                 absl::FunctionRef<std::optional<double>(const Score&, size_t step)> regret_at) {
  double most_ms = 1;
  for (const Score& score : report.scores) {
    for (size_t step = 0; step < steps; ++step)
      most_ms = std::max(most_ms, regret_at(score, step).value_or(0));
  }
  std::string svg = absl::StrCat(
      "<h2>", title, R"(</h2><svg viewBox="0 0 720 260" role="img" aria-label=")", title, "\">");
  for (const double ms : {0, 1, 3, 10, 30, 100, 300, 1000}) {
    if (ms > most_ms) break;
    const double y = HeightOf(ms, most_ms);
    absl::StrAppendFormat(&svg, R"(<path d="M%.0f %.1fh%.0f" stroke="#8884"/>)", kLeft, y, kWidth);
    svg += Text(kLeft - 6, y + 4, "end", absl::StrCat(ms, " ms"));
  }
  const double below = kTop + kHeight + 20;
  absl::StrAppend(&svg, Text(kLeft, below, "start", bottom[0]),
                  Text(kLeft + kWidth / 2, below, "middle", bottom[1]),
                  Text(kLeft + kWidth, below, "end", bottom[2]));

  for (size_t i = 0; i < report.scores.size(); ++i) {
    std::string points;
    for (size_t step = 0; step < steps; ++step) {
      if (const std::optional<double> ms = regret_at(report.scores[i], step)) {
        absl::StrAppendFormat(
            &points, "%.1f,%.1f ",
            kLeft + kWidth * static_cast<double>(step) / static_cast<double>(steps - 1),
            HeightOf(*ms, most_ms));
      }
    }
    const double y = kTop + 10 + 20 * static_cast<double>(i);
    absl::StrAppendFormat(
        &svg,
        R"(<g fill="none" stroke="%s" stroke-width="%d" stroke-dasharray="%s"><polyline points="%s"/><path d="M%.0f %.0fh20"/></g>)",
        kColours[i % kColours.size()], i == 0 ? 3 : 2, i % 2 == 0 ? "none" : "6 3", points,
        kLeft + kWidth + 12, y);
    svg += Text(kLeft + kWidth + 38, y + 4, "start", report.scores[i].strategy);
  }
  return svg + "</svg>\n";
}

std::string Plots(const Report& report) {
  constexpr size_t kQuantiles = 101;
  if (report.scores.front().regrets_ms.empty()) return "";
  std::string html =
      Plot(report, "Regret, from the best choice to the worst", {"least", "median", "most"},
           kQuantiles, [](const Score& score, size_t step) {
             return score.RegretAtQuantile(static_cast<double>(step) / (kQuantiles - 1));
           });
  if (report.rounds.size() <= 2) return html;
  return html +
         Plot(report, "Mean regret in each round",
              {FormatTimestamp(report.rounds.front()), "", FormatTimestamp(report.rounds.back())},
              report.rounds.size(),
              [](const Score& score, size_t step) { return score.regret_by_round[step].value(); });
}

std::string Row(const std::vector<std::string>& cells, string_view tag) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) {
    const std::string text = tag == "th" ? absl::StrReplaceAll(cell, {{"_", " "}}) : cell;
    absl::StrAppend(&html, "<", tag, ">", text.empty() ? "–" : Escaped(text), "</", tag, ">");
  }
  return html + "</tr>\n";
}

}  // namespace

std::string ReportHtml(const Report& report) {
  std::string html = absl::StrCat(kHead, "<p>", Summary(report), "</p>\n");
  std::string plots = Plots(report);
  for (const Section& section : Sections(report)) {
    absl::StrAppend(&html, "<h2>", section.title, "</h2>\n<table>\n", Row(section.header, "th"));
    for (const std::vector<std::string>& row : section.rows) html += Row(row, "td");
    absl::StrAppend(&html, "</table>\n<p>", Escaped(section.note), "</p>\n",
                    std::exchange(plots, ""));
  }
  return html + "</html>\n";
}

}  // namespace uptier::replay
