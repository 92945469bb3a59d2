#include "doctor/findings.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "base/format/json_writer.h"
#include "base/text.h"
#include "report/phrases.h"

namespace uptier::doctor {
namespace {

constexpr size_t kMostSubjectsNamed = 5;

string_view NameOf(Check check) {
  constexpr string_view kNames[] = {"service", "clock",   "certificates", "agent",   "cache",
                                    "names",   "tiering", "peers",        "origins", "probes"};
  return kNames[static_cast<size_t>(check)];
}

string_view NameOf(Severity severity) {
  return severity == Severity::kOk ? "ok" : severity == Severity::kWarning ? "warning" : "fault";
}

auto AllButSubject(const Finding& finding) {
  return std::tuple(finding.check, -static_cast<int>(finding.severity), string_view(finding.text),
                    string_view(finding.remedy));
}

void PrintColumns(string_view severity, string_view check, string_view text, std::ostream& out) {
  constexpr size_t kIndent = 23;
  out << absl::StrFormat(
      "%-9s%-14s%s\n", severity, check,
      absl::StrReplaceAll(Trim(text), {{"\n", "\n" + std::string(kIndent, ' ')}}));
}

void PrintForPeople(const std::vector<Finding>& list, std::ostream& out) {
  for (auto next = list.begin(); next != list.end();) {
    const Finding& first = *next;
    std::vector<string_view> subjects;
    for (; next != list.end() && AllButSubject(*next) == AllButSubject(first); ++next) {
      if (!next->subject.empty()) subjects.emplace_back(next->subject);
    }
    const std::string about = subjects.empty() ? "" : SomeOf(subjects, kMostSubjectsNamed) + ": ";
    PrintColumns(NameOf(first.severity), NameOf(first.check), about + first.text, out);
    if (!first.remedy.empty()) PrintColumns("", "", "Remedy: " + first.remedy, out);
  }
}

void PrintAsJson(const Findings& findings, std::ostream& out) {
  JsonWriter json;
  json.Object([&] {
    json.Field("version", 1);
    json.Field("faults", findings.CountOf(Severity::kFault));
    json.Field("warnings", findings.CountOf(Severity::kWarning));
    json.Array("findings", [&] {
      for (const Finding& finding : findings.List()) {
        json.Object([&] {
          json.Field("severity", NameOf(finding.severity));
          json.Field("check", NameOf(finding.check));
          json.Field("subject", finding.subject);
          json.Field("text", finding.text);
          json.Field("remedy", finding.remedy);
        });
      }
    });
  });
  out << json.text() << '\n';
}

}  // namespace

void Findings::Fault(Check check, string_view subject, string_view text, string_view remedy) {
  Add({check, Severity::kFault, std::string(subject), std::string(text), std::string(remedy)});
}

void Findings::Warn(Check check, string_view subject, string_view text, string_view remedy) {
  Add({check, Severity::kWarning, std::string(subject), std::string(text), std::string(remedy)});
}

void Findings::Pass(Check check, string_view text) {
  Add({check, Severity::kOk, "", std::string(text), ""});
}

std::vector<Finding> Findings::List() const {
  std::set<Check> troubled;
  for (const Finding& finding : findings_) {
    if (finding.severity != Severity::kOk) troubled.insert(finding.check);
  }
  std::vector<Finding> list = findings_;
  std::erase_if(list, [&](const Finding& finding) {
    return finding.severity == Severity::kOk && troubled.contains(finding.check);
  });
  std::ranges::sort(list, [](const Finding& a, const Finding& b) {
    return AllButSubject(a) == AllButSubject(b) ? a.subject < b.subject
                                                : AllButSubject(a) < AllButSubject(b);
  });
  list.erase(std::unique(list.begin(), list.end()), list.end());
  return list;
}

size_t Findings::CountOf(Severity severity) const {
  return std::ranges::count(List(), severity, &Finding::severity);
}

void Findings::Print(Format format, std::ostream& out) const {
  if (format == Format::kJson) return PrintAsJson(*this, out);
  if (format == Format::kTable) return PrintForPeople(List(), out);
  Table table(out, format, {"severity", "check", "subject", "text", "remedy"});
  for (const Finding& finding : List()) {
    table.Add({NameOf(finding.severity), NameOf(finding.check), finding.subject, finding.text,
               finding.remedy});
  }
  table.Finish();
}

}  // namespace uptier::doctor
