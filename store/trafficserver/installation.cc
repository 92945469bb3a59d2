#include "store/trafficserver/installation.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/os/subprocess.h"
#include "base/text.h"
#include "edge/trafficserver/agent_protocol.h"
#include "store/trafficserver/config_lines.h"

namespace uptier {
namespace {

using LineWords = std::vector<std::string>;

// Returns the words of each line that is not a comment.
std::vector<LineWords> WordsOfLines(string_view text) {
  std::vector<LineWords> lines;
  for (const string_view line : absl::StrSplit(text, '\n')) {
    if (!IsBlankOrComment(line)) lines.push_back(WordsOf(Trim(line)));
  }
  return lines;
}

std::string PortsOf(string_view records) {
  return RecordOf(records, kPortsRecord).value_or("8080 8080:ipv6");
}

// Returns the options of each listener, such as {"443", "ssl"}.
std::vector<LineWords> ListenersOf(string_view ports) {
  std::vector<LineWords> listeners;
  for (const string_view listener : absl::StrSplit(ports, absl::ByAnyChar(" ,"), absl::SkipEmpty()))
    listeners.push_back(absl::StrSplit(listener, ':'));
  return listeners;
}

absl::StatusOr<std::string> WithPlugin(const std::string& text, const std::string& state) {
  const std::string wanted = absl::StrCat(kPluginFile, " ", state);
  for (const LineWords& words : WordsOfLines(text)) {
    if (Path(words.front()).filename() != kPluginFile) continue;
    if (words.size() == 2 && words.back() == state) return text;
    return BadInput("plugin.config loads ", kPluginFile, ", but not as `", wanted, "`");
  }
  return absl::StrCat(wanted, "\n", text);
}

std::string WithSitesRule(const std::string& text) {
  const std::string url = absl::StrCat("http://", trafficserver::kSitesHost, "/");
  const LineWords rule = {"map", url, url};
  if (std::ranges::count(WordsOfLines(text), rule) > 0) return text;
  return absl::StrCat(absl::StrJoin(rule, " "), "\n", text);
}

absl::StatusOr<std::string> WithTierPort(const std::string& text, uint16_t port) {
  const std::string ports = PortsOf(text);
  for (const LineWords& options : ListenersOf(ports)) {
    if (std::ranges::count(options, absl::StrCat(port)) == 0) continue;
    if (std::ranges::count(options, "ssl") > 0) return text;
    return BadInput("records.config has the tier port, ", port, ", with no :ssl");
  }
  std::string wanted = absl::StrCat("CONFIG ", kPortsRecord, " STRING ", ports, " ", port, ":ssl");
  // A listener serves one family, and the node may be enrolled at an IPv6 address.
  if (absl::StrContains(ports, "ipv6")) absl::StrAppend(&wanted, " ", port, ":ipv6:ssl");
  std::vector<string_view> lines = absl::StrSplit(text, '\n');
  const auto last = std::find_if(lines.rbegin(), lines.rend(), [](string_view line) {
    return RecordOf(line, kPortsRecord).has_value();
  });
  if (last == lines.rend()) return absl::StrCat(wanted, "\n", text);
  *last = wanted;
  return absl::StrJoin(lines, "\n");
}

}  // namespace

absl::StatusOr<TrafficServerFolders> TrafficServerFolders::Find() {
  ASSIGN_OR_RETURN(const std::string layout,
                   RunProgram({"traffic_layout", "info"}, absl::Seconds(30)));
  TrafficServerFolders folders;
  for (string_view line : absl::StrSplit(layout, '\n')) {
    if (absl::ConsumePrefix(&line, "SYSCONFDIR: ")) folders.config = std::string(line);
    if (absl::ConsumePrefix(&line, "PLUGINDIR: ")) folders.plugins = std::string(line);
  }
  if (folders.config.empty()) return absl::NotFoundError("traffic_layout names no SYSCONFDIR");
  return folders;
}

std::optional<std::string> RecordOf(string_view records, string_view name) {
  constexpr size_t kWordsBeforeValue = 3;  // As in "CONFIG NAME INT".
  std::optional<std::string> value;
  for (const LineWords& words : WordsOfLines(records)) {
    if (words.size() > kWordsBeforeValue && words[1] == name)
      value = absl::StrJoin(words.begin() + kWordsBeforeValue, words.end(), " ");
  }
  return value;
}

std::optional<Endpoint> PlainListenerOf(string_view records) {
  for (const LineWords& options : ListenersOf(PortsOf(records))) {
    Endpoint listener = {"127.0.0.1"};
    bool plain = true;
    for (string_view option : options) {
      if (uint32_t port = 0; absl::SimpleAtoi(option, &port) && port <= UINT16_MAX) {
        listener.port = static_cast<uint16_t>(port);
      } else if (absl::ConsumePrefix(&option, "ip-in=") && option != "0.0.0.0") {
        listener.host = std::string(option);
      }
      plain = plain && option != "ssl" && option != "quic" && option != "ipv6" &&
              option != "blind" && option != "pp" && !absl::StartsWith(option, "tr-") &&
              !absl::StrContains(option, '[');
    }
    if (plain && listener.port != 0) return listener;
  }
  return std::nullopt;
}

absl::StatusOr<TrafficServerTexts> WithUptiersLines(TrafficServerTexts texts,
                                                    const std::string& state, uint16_t tier_port) {
  TrafficServerTexts changed;
  ASSIGN_OR_RETURN(changed["plugin.config"], WithPlugin(texts["plugin.config"], state));
  ASSIGN_OR_RETURN(changed["records.config"], WithTierPort(texts["records.config"], tier_port));
  changed["remap.config"] = WithSitesRule(texts["remap.config"]);
  std::erase_if(changed, [&](const auto& file) { return file.second == texts[file.first]; });
  return changed;
}

}  // namespace uptier
