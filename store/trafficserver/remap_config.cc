#include "store/trafficserver/remap_config.h"

#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "base/endpoint.h"
#include "base/text.h"
#include "edge/trafficserver/agent_protocol.h"

namespace uptier {
namespace {

std::vector<std::string> RemapIncludes(string_view line) {
  const std::vector<std::string> words = WordsOf(line);
  if (words.empty() || words.front() != ".include") return {};
  return {words.begin() + 1, words.end()};
}

// Not libcurl's parser, which refuses the "$1" of a regex_map and schemes such as tunnel.
Destination DestinationOf(string_view url) {
  Destination destination = {.scheme = "http"};
  if (const size_t end = url.find("://"); end != string_view::npos) {
    destination.scheme = absl::AsciiStrToLower(url.substr(0, end));
    url.remove_prefix(end + 3);
  }
  url = url.substr(0, url.find('/'));
  const uint16_t usual = destination.scheme == "https" ? 443 : 80;
  const Endpoint server = Endpoint::Parse(url).value_or(Endpoint{std::string(url), usual});
  destination.host = std::string(absl::StripSuffix(server.host, "."));
  destination.port = server.port;
  return destination;
}

absl::StatusOr<std::optional<RemapRule>> ParseRemapRule(const ConfigLine& line) {
  RemapRule rule = {.where = line.where};
  std::vector<std::string> fields;
  for (const std::string& word : WordsOf(line.text)) {
    if (word.front() == '#') break;
    if (word.front() != '@') fields.push_back(word);
    if (absl::StartsWithIgnoreCase(word, "@strategy=")) {
      rule.strategy = word.substr(word.find('=') + 1);
      std::erase_if(rule.strategy, [](char c) { return c == '"' || c == '\''; });
    }
    if (absl::StartsWithIgnoreCase(word, "@plugin=") && absl::StrContains(word, "parent_select"))
      rule.parent_select = true;
  }
  // The other directives define filters.
  if (!fields.empty() && fields.front().front() == '.') return std::nullopt;
  if (fields.size() < 3) return BadInput("a rule needs a type and two URLs");
  const std::string written = absl::AsciiStrToLower(fields.front());
  string_view type = written;
  rule.regex = absl::ConsumePrefix(&type, "regex_");
  if (type == "reverse_map" || type == "redirect" || type == "redirect_temporary")
    return std::nullopt;
  if (type != "map" && type != "map_with_referer" && type != "map_with_recv_port")
    return BadInput(Quote(written), " is not a type of remap rule");
  const Destination from = DestinationOf(fields[1]);
  if (from.scheme == "ws" || from.scheme == "wss") return std::nullopt;
  if (!rule.regex) rule.hostname = absl::AsciiStrToLower(from.host);
  if (rule.hostname == trafficserver::kSitesHost) return std::nullopt;
  rule.target = DestinationOf(fields[2]);
  return rule;
}

}  // namespace

absl::StatusOr<std::vector<RemapRule>> ReadRemapConfig(TextStream& stream,
                                                       const ConfigFiles& files) {
  ASSIGN_OR_RETURN(const ConfigLines lines, Includes(files, RemapIncludes).Expand(stream));
  std::vector<RemapRule> rules;
  for (size_t next = 0; next < lines.size();) {
    ConfigLine line = lines[next++];
    while (absl::EndsWith(line.text, "\\")) {
      line.text.back() = ' ';
      if (next < lines.size()) line.text += lines[next++].text;
    }
    if (IsBlankOrComment(line.text)) continue;
    ASSIGN_OR_RETURN(std::optional<RemapRule> rule, Annotate(ParseRemapRule(line), line.where));
    if (rule) rules.push_back(*std::move(rule));
  }
  return rules;
}

}  // namespace uptier
