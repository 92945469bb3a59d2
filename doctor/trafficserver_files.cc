#include "doctor/trafficserver_files.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/web_names.h"
#include "store/trafficserver/installation.h"
#include "store/trafficserver/remap_config.h"

namespace uptier::doctor {
namespace {

absl::StatusOr<std::vector<RemapRule>> RemapRulesIn(const Path& folder) {
  const ConfigFiles files = ConfigFiles::OnDisk();
  ASSIGN_OR_RETURN(TextStream stream, files.open(folder / "remap.config"));
  return ReadRemapConfig(stream, files);
}

// Returns the lines that are not comments. Traffic Server takes a missing file for an empty one.
ConfigLines RulesOfFile(const Path& file) {
  absl::StatusOr<TextStream> stream = ConfigFiles::OnDisk().open(file);
  ConfigLines lines = stream.ok() ? ReadLines(*stream).value_or(ConfigLines()) : ConfigLines();
  std::erase_if(lines, [](const ConfigLine& line) { return IsBlankOrComment(line.text); });
  return lines;
}

void CheckMappedNames(const std::vector<RemapRule>& rules, const edge::HeldPlan& plan,
                      Findings& findings) {
  const auto registered = [&](const std::string& site) { return plan.sites.contains(site); };
  std::set<std::string> mapped;
  for (const RemapRule& rule : rules) {
    if (!mapped.insert(rule.hostname).second || !ParseHostname(rule.hostname).ok()) continue;
    const std::vector<std::string> wildcards = WildcardsOver(rule.hostname);
    mapped.insert(wildcards.begin(), wildcards.end());
    if (registered(rule.hostname) || std::ranges::any_of(wildcards, registered)) continue;
    findings.Warn(
        Check::kNames, rule.hostname,
        "it is mapped but not registered, so its requests keep their old path (" + rule.where + ")",
        "Register it with `uptier origin set` when it is to use upper tiers.");
  }
  // A pattern, or a rule for every host, may take any name.
  if (mapped.contains("")) return;
  for (const auto& [hostname, site] : plan.sites) {
    if (mapped.contains(hostname)) continue;
    const bool peers_ask = site->upper_tier() || site->is_hub();
    findings.Add({Check::kNames, peers_ask ? Severity::kFault : Severity::kWarning, hostname,
                  absl::StrCat("it is registered, but remap.config has no rule for it",
                               peers_ask ? ", and peers ask this PoP for it" : ""),
                  "Give every node a map rule for it, as docs/trafficserver.md shows."});
  }
}

void CheckStoring(const Path& folder, Findings& findings) {
  constexpr char kCaching[] = "proxy.config.http.cache.http";
  if (RecordOf(ReadFile(folder / "records.config").value_or(""), kCaching) == "0") {
    findings.Warn(Check::kTiering, "", absl::StrCat(kCaching, " is 0, so this node keeps no copy"),
                  "Set it to 1 in records.config.");
  }
  for (const ConfigLine& line : RulesOfFile(folder / "cache.config")) {
    const std::vector<std::string> words = WordsOf(FoldCase(line.text));
    if (std::set(words.begin(), words.end()) ==
        std::set<std::string>{"dest_domain=.", "action=never-cache"}) {
      findings.Warn(Check::kTiering, "",
                    "never-cache holds for every request, so none is a hit (" + line.where + ")",
                    "Remove that line, or narrow it.");
    }
  }
}

void CheckPluginOrder(const Path& folder, Findings& findings) {
  const ConfigLines lines = RulesOfFile(folder / "plugin.config");
  const auto own = std::ranges::find_if(lines, [](const ConfigLine& line) {
    return Path(WordsOf(line.text).front()).filename() == kPluginFile;
  });
  if (own == lines.end()) {
    findings.Fault(Check::kCache, "", "plugin.config does not load uptier.so",
                   "Add it, as docs/trafficserver.md shows, and restart Traffic Server.");
  } else if (own != lines.begin()) {
    findings.Warn(Check::kCache, "",
                  "another plugin sees requests before uptier.so (" + lines.front().where + ")",
                  "Move uptier.so to the top of plugin.config, and restart Traffic Server.");
  }
}

}  // namespace

void CheckTrafficServerFiles(const Path& folder, const edge::HeldPlan& plan,
                             const edge::RenderSettings& settings, Findings& findings) {
  const absl::StatusOr<std::vector<RemapRule>> rules = RemapRulesIn(folder);
  if (!rules.ok()) {
    findings.Warn(Check::kNames, "", absl::StrCat("not checked: ", rules.status().message()),
                  "Mend remap.config, or run this as root.");
    return;
  }
  if (!settings.whole_sites()) CheckMappedNames(*rules, plan, findings);
  CheckStoring(folder, findings);
  CheckPluginOrder(folder, findings);
  findings.Pass(Check::kNames, settings.whole_sites()
                                   ? "the plugin serves every registered name"
                                   : "the mapped names and the registered ones agree");
  findings.Pass(Check::kTiering, "nothing in Traffic Server's files keeps every reply uncached");
}

}  // namespace uptier::doctor
