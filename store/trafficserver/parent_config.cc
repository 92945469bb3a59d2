#include "store/trafficserver/parent_config.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/endpoint.h"
#include "base/text.h"

namespace uptier {
namespace {

// A line's values, by their tags in lower case.
using Tags = std::map<std::string, std::string>;

constexpr string_view kDestinationTags[] = {"dest_domain", "dest_host", "dest_ip",
                                            "url_regex",   "url",       "host_regex"};
constexpr string_view kRetryTags[] = {"parent_retry", "simple_server_retry_responses",
                                      "unavailable_server_retry_responses", "max_simple_retries",
                                      "max_unavailable_server_retries"};
// These choose among the nodes of one PoP, which uptier does in its own way.
constexpr string_view kIgnoredTags[] = {"qstring", "secondary_mode", "ignore_self_detect"};
constexpr string_view kFollowedTags[] = {"parent",    "secondary_parent", "round_robin", "scheme",
                                         "go_direct", "parent_is_proxy",  "port"};
// The tags that a row of parents has no column for, and what each depends on.
constexpr std::pair<string_view, string_view> kRefusedTags[] = {
    {"dest_ip", "the origin's address"},
    {"url_regex", "a pattern"},
    {"host_regex", "a pattern"},
    {"url", "the URL"},
    {"prefix", "the path"},
    {"suffix", "the path"},
    {"method", "the method"},
    {"time", "the time of day"},
    {"src_ip", "the client's address"},
    {"iport", "the port that the client connected to"},
    {"tag", "a remap rule's tag"},
    {"internal", "whether a plugin made the request"}};

// Takes a value, bare or in double quotes, off the front of `rest`.
absl::StatusOr<std::string> TakeValue(string_view& rest) {
  const bool quoted = absl::ConsumePrefix(&rest, "\"");
  std::string value;
  while (!rest.empty() && (quoted ? rest.front() != '"' : !absl::ascii_isspace(rest.front()))) {
    if (quoted && rest.front() == '\\' && rest.size() > 1) rest.remove_prefix(1);
    value += rest.front();
    rest.remove_prefix(1);
  }
  if (quoted && !absl::ConsumePrefix(&rest, "\"")) return BadInput("a quote is not closed");
  return value;
}

absl::StatusOr<Tags> ParseTags(string_view rest) {
  Tags tags;
  while (!(rest = Trim(rest)).empty()) {
    if (rest.front() == '#') return BadInput("a comment needs a line of its own");
    const size_t end = rest.find_first_of("= \t");
    if (end == string_view::npos || rest[end] != '=')
      return BadInput(Quote(rest.substr(0, end)), " is not of the form TAG=VALUE");
    std::string tag = absl::AsciiStrToLower(rest.substr(0, end));
    if (tag == "primary_parent") tag = "parent";
    rest.remove_prefix(end + 1);
    ASSIGN_OR_RETURN(std::string value, TakeValue(rest));
    if (value.empty()) return BadInput(Quote(tag), " has no value");
    if (!tags.emplace(tag, std::move(value)).second) return BadInput(Quote(tag), " is given twice");
  }
  return tags;
}

bool IsDestinationTag(string_view tag) { return std::ranges::count(kDestinationTags, tag) > 0; }

bool MatchesEverything(string_view tag, string_view value) {
  return absl::EndsWith(tag, "_regex") && (value == "." || value == ".*" || value == "^.*$");
}

absl::Status CheckTag(const std::string& tag, const std::string& value) {
  for (const auto& [refused, subject] : kRefusedTags) {
    if (tag == refused && !MatchesEverything(tag, value)) {
      return BadInput(tag, "=", Quote(value), " chooses parents by ", subject,
                      ", and uptier chooses them only by hostname and edge",
                      tag == "prefix" ? ". To send a path straight to the origin, use `uptier "
                                        "origin set --bypass`"
                                      : "");
    }
  }
  static const std::vector<std::string> known = [] {
    std::vector<std::string> names;
    for (const auto& list : std::initializer_list<std::span<const string_view>>{
             kDestinationTags, kRetryTags, kIgnoredTags, kFollowedTags}) {
      for (const string_view name : list) names.emplace_back(name);
    }
    return names;
  }();
  if (std::ranges::count(known, tag) > 0) return absl::OkStatus();
  return BadInput(Quote(tag), " is not a tag of parent.config", DidYouMean(tag, known));
}

// Returns the value in lower case, or the first of `choices` if the tag is absent.
absl::StatusOr<std::string> TagChoice(const Tags& tags, const std::string& tag,
                                      const std::vector<std::string>& choices) {
  if (!tags.contains(tag)) return choices.front();
  std::string value = absl::AsciiStrToLower(tags.at(tag));
  if (std::ranges::count(choices, value) > 0) return value;
  return BadInput(tag, " is ", Quote(value), ", and must be one of ", absl::StrJoin(choices, ", "));
}

absl::Status ReadDestination(const Tags& tags, ParentRule& rule) {
  if (std::ranges::count_if(tags, [](const auto& tag) { return IsDestinationTag(tag.first); }) != 1)
    return BadInput("a rule needs exactly one destination, such as dest_domain or dest_host");
  rule.subdomains = !tags.contains("dest_host");
  if (tags.contains("dest_host") || tags.contains("dest_domain")) {
    const std::string& written = tags.at(rule.subdomains ? "dest_domain" : "dest_host");
    rule.name = std::string(absl::StripSuffix(absl::StripPrefix(written, "."), "."));
    const bool plain = std::ranges::all_of(rule.name, [](char c) {
      return absl::ascii_isalnum(c) || c == '.' || c == '-' || c == '_';
    });
    if (!plain || (rule.name.empty() && written != ".") || (rule.name.empty() && !rule.subdomains))
      return BadInput(Quote(written), " is not a hostname or a domain");
  }
  if (tags.contains("scheme")) {
    ASSIGN_OR_RETURN(rule.scheme, TagChoice(tags, "scheme", {"http", "https"}));
  }
  if (!tags.contains("port")) return absl::OkStatus();
  const std::vector<string_view> ends = absl::StrSplit(tags.at("port"), '-');
  if (ends.size() > 2 || !absl::SimpleAtoi(ends.front(), &rule.first_port) ||
      !absl::SimpleAtoi(ends.back(), &rule.last_port) || rule.first_port > rule.last_port ||
      rule.last_port > UINT16_MAX)
    return BadInput(Quote(tags.at("port")), " is not a port or a range of ports");
  return absl::OkStatus();
}

// Parses a list of HOST:PORT[|WEIGHT][&HASH].
absl::StatusOr<std::vector<NextHop>> ParseParentList(string_view list, const std::string& where) {
  std::vector<NextHop> hops;
  for (const string_view item : absl::StrSplit(list, absl::ByAnyChar(",; \t"), absl::SkipEmpty())) {
    const std::vector<string_view> parts =
        absl::StrSplit(item.substr(0, item.find('&')), absl::MaxSplits('|', 1));
    const absl::StatusOr<Endpoint> endpoint = Endpoint::Parse(parts.front());
    if (!endpoint.ok()) return BadInput("the parent ", Quote(item), " is not HOST:PORT");
    NextHop& hop = hops.emplace_back(NextHop{where, endpoint->host, {endpoint->port}});
    if (parts.size() > 1 &&
        !(absl::SimpleAtod(parts[1], &hop.weight) && std::isfinite(hop.weight) && hop.weight >= 0))
      return BadInput("the weight of ", Quote(item), " is not a number of 0 or more");
  }
  if (hops.empty()) return BadInput("a list of parents is empty");
  return hops;
}

absl::Status ReadActions(const Tags& tags, NextHops& hops) {
  ASSIGN_OR_RETURN(const std::string direct, TagChoice(tags, "go_direct", {"true", "false"}));
  ASSIGN_OR_RETURN(const std::string proxy, TagChoice(tags, "parent_is_proxy", {"true", "false"}));
  ASSIGN_OR_RETURN(
      const std::string policy,
      TagChoice(tags, "round_robin", {"false", "latched", "true", "strict", "consistent_hash"}));
  if (proxy == "false") return BadInput(kParentsAreOrigins);
  if (!tags.contains("parent")) {
    if (tags.contains("go_direct") && direct == "true") return absl::OkStatus();
    return BadInput("a rule needs parent=, or go_direct=true");
  }
  if (policy != "false" && policy != "latched") hops.shared_by = "round_robin=" + policy;
  for (const std::string tag : {"parent", "secondary_parent"}) {
    if (!tags.contains(tag)) continue;
    ASSIGN_OR_RETURN(std::vector<NextHop> group, ParseParentList(tags.at(tag), hops.where));
    if (tag == "parent" || policy == "consistent_hash") {
      hops.groups.push_back(std::move(group));
    } else {
      hops.dropped.push_back({hops.where,
                              "secondary_parent is left out, since Traffic Server uses it only "
                              "with round_robin=consistent_hash"});
    }
  }
  if (direct == "false") hops.dropped.push_back({hops.where, kGoDirectEffect});
  if (tags.contains("parent_retry")) hops.dropped.push_back({hops.where, kRetriesEffect});
  return absl::OkStatus();
}

absl::StatusOr<ParentRule> ParseParentRule(const ConfigLine& line) {
  ASSIGN_OR_RETURN(const Tags tags, ParseTags(line.text));
  for (const auto& [tag, value] : tags) RETURN_IF_ERROR(CheckTag(tag, value));
  ParentRule rule = {.hops = {.where = line.where}};
  RETURN_IF_ERROR(ReadDestination(tags, rule));
  RETURN_IF_ERROR(ReadActions(tags, rule.hops));
  return rule;
}

}  // namespace

absl::StatusOr<ParentConfig> ParentConfig::Read(TextStream& stream) {
  ASSIGN_OR_RETURN(const ConfigLines lines, ReadLines(stream));
  ParentConfig config;
  for (const ConfigLine& line : lines) {
    if (IsBlankOrComment(line.text)) continue;
    ASSIGN_OR_RETURN(ParentRule rule, Annotate(ParseParentRule(line), line.where));
    config.by_name_.emplace(rule.name, config.rules_.size());
    config.rules_.push_back(std::move(rule));
  }
  return config;
}

void ParentConfig::FoldNames() {
  by_name_.clear();
  for (ParentRule& rule : rules_) {
    absl::AsciiStrToLower(&rule.name);
    by_name_.emplace(rule.name, by_name_.size());
  }
}

std::vector<const ParentRule*> ParentConfig::Matching(const Destination& destination) const {
  std::vector<const ParentRule*> matching;
  for (std::string name = destination.host;;) {
    for (auto [found, end] = by_name_.equal_range(name); found != end; ++found) {
      const ParentRule& rule = rules_[found->second];
      if ((rule.subdomains || name == destination.host) &&
          (rule.scheme.empty() || rule.scheme == destination.scheme) &&
          rule.first_port <= destination.port && destination.port <= rule.last_port)
        matching.push_back(&rule);
    }
    if (name.empty()) return matching;
    const size_t dot = name.find('.');
    name.erase(0, dot == std::string::npos ? dot : dot + 1);
  }
}

bool LooksLikeParentRule(string_view line) {
  return !IsBlankOrComment(line) && std::ranges::any_of(WordsOf(line), [](const std::string& word) {
    const size_t equals = word.find('=');
    return equals != std::string::npos &&
           IsDestinationTag(absl::AsciiStrToLower(word.substr(0, equals)));
  });
}

}  // namespace uptier
