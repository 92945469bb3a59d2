#include "store/trafficserver/strategies_yaml.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/text.h"

namespace uptier {
namespace {

// Aliases let a small file stand for a huge or endless one, so the work on a file is bounded.
constexpr size_t kMaxYamlSteps = 5'000'000;
constexpr size_t kBytesInAStep = 32;
constexpr int kMaxMergeDepth = 16;

// A mapping's values by key, with those of its merge keys.
using YamlFields = std::map<std::string, YAML::Node>;

std::vector<std::string> YamlIncludes(string_view line) {
  if (!absl::StartsWith(line, "#include")) return {};
  const std::vector<std::string> words = WordsOf(line);
  if (words.size() < 2 || words.front() != "#include") return {};
  return {words[1]};
}

class StrategiesReader {
 public:
  explicit StrategiesReader(ConfigLines lines) : lines_(std::move(lines)) {}

  absl::StatusOr<std::vector<Strategy>> Read() {
    std::string document;
    for (const ConfigLine& line : lines_) absl::StrAppend(&document, line.text, "\n");
    try {
      return ReadDocument(YAML::Load(document));
    } catch (const YAML::Exception& error) {
      return BadInput(Where(error.mark), ": this is not valid YAML: ", Quote(error.msg),
                      OddSpaceNear(error.mark));
    }
  }

 private:
  const ConfigLine& LineAt(int index) const {
    return lines_[std::min<size_t>(std::max(index, 0), lines_.size() - 1)];
  }

  const std::string& Where(const YAML::Mark& mark) const { return LineAt(mark.line).where; }

  // Names the usual causes of a syntax error that an editor does not show. The parser may notice
  // one only on the next line.
  std::string OddSpaceNear(const YAML::Mark& mark) const {
    for (const ConfigLine* line : {&LineAt(mark.line), &LineAt(mark.line - 1)}) {
      if (absl::StrContains(line->text, '\t')) return ". " + line->where + " has a tab";
      if (absl::StrContains(line->text, "\u00a0"))
        return ". " + line->where + " has a no-break space";
    }
    return "";
  }

  template <typename... Parts>
  absl::Status Refuse(const YAML::Node& node, const Parts&... parts) const {
    return BadInput(Where(node.Mark()), ": ", parts...);
  }

  absl::Status Spend(const YAML::Node& node) {
    steps_ += 1 + node.size();
    if (steps_ <= kMaxYamlSteps) return absl::OkStatus();
    return Refuse(node, "the file is too large once its aliases are expanded");
  }

  // Adds the keys that `fields` lacks: a mapping's own win over those that it merges.
  absl::Status Merge(const YAML::Node& node, string_view what, int depth, YamlFields& fields) {
    if (!node.IsMap()) return Refuse(node, what, " must be a mapping");
    if (depth > kMaxMergeDepth) return Refuse(node, "merge keys are nested too deeply");
    RETURN_IF_ERROR(Spend(node));
    std::set<std::string> own;
    std::vector<YAML::Node> merged;
    for (const auto& entry : node) {
      const std::string& key = entry.first.Scalar();
      steps_ += (key.size() + entry.second.Scalar().size()) / kBytesInAStep;
      if (key != "<<") {
        if (!own.insert(key).second) return Refuse(entry.first, Quote(key), " is given twice");
        // The mark of an empty value is on the line after its key.
        if (!entry.second.IsNull()) fields.emplace(key, entry.second);
      } else if (entry.second.IsSequence()) {
        for (const auto& one : entry.second) merged.push_back(one);
      } else {
        merged.push_back(entry.second);
      }
    }
    for (const YAML::Node& one : merged) RETURN_IF_ERROR(Merge(one, "<<", depth + 1, fields));
    return absl::OkStatus();
  }

  // An empty `known` allows any key.
  absl::StatusOr<YamlFields> FieldsOf(const YAML::Node& node, string_view what,
                                      const std::vector<std::string>& known) {
    YamlFields fields;
    RETURN_IF_ERROR(Merge(node, what, 0, fields));
    for (const auto& [key, value] : fields) {
      if (!known.empty() && std::ranges::count(known, key) == 0)
        return Refuse(value, Quote(key), " is not a key of ", what, DidYouMean(key, known));
    }
    return fields;
  }

  absl::StatusOr<std::vector<YAML::Node>> ItemsOf(const YAML::Node& node, string_view what) {
    if (!node.IsSequence() || node.size() == 0)
      return Refuse(node, what, " must be a list that is not empty");
    RETURN_IF_ERROR(Spend(node));
    std::vector<YAML::Node> items;
    for (const auto& item : node) items.push_back(item);
    return items;
  }

  template <typename T>
  absl::StatusOr<T> ValueOf(const YamlFields& fields, const std::string& key, T otherwise,
                            string_view kind) const {
    const auto found = fields.find(key);
    if (found != fields.end() && !YAML::convert<T>::decode(found->second, otherwise))
      return Refuse(found->second, key, " must be ", kind);
    return otherwise;
  }

  // Returns "" if the key is absent.
  absl::StatusOr<std::string> ChoiceOf(const YamlFields& fields, const std::string& key,
                                       const std::vector<std::string>& choices) const {
    if (!fields.contains(key)) return "";
    const std::string& value = fields.at(key).Scalar();
    if (std::ranges::count(choices, value) > 0) return value;
    return Refuse(fields.at(key), key, " is ", Quote(value), ", and must be one of ",
                  absl::StrJoin(choices, ", "));
  }

  absl::StatusOr<NextHop> ReadHost(const YAML::Node& node) {
    ASSIGN_OR_RETURN(const YamlFields fields,
                     FieldsOf(node, "a host", {"host", "protocol", "weight", "hash_string"}));
    NextHop hop;
    ASSIGN_OR_RETURN(hop.host, ValueOf<std::string>(fields, "host", "", "a name or an address"));
    if (hop.host.empty()) return Refuse(node, "a host needs its name, in `host`");
    hop.where = Where(fields.at("host").Mark());
    ASSIGN_OR_RETURN(hop.weight, ValueOf(fields, "weight", 1.0, "a number"));
    if (!std::isfinite(hop.weight) || hop.weight < 0)
      return Refuse(fields.at("weight"), "weight must be a number of 0 or more");
    if (!fields.contains("protocol")) return hop;
    ASSIGN_OR_RETURN(const auto protocols, ItemsOf(fields.at("protocol"), "protocol"));
    for (const YAML::Node& protocol : protocols) {
      ASSIGN_OR_RETURN(const YamlFields about,
                       FieldsOf(protocol, "a protocol", {"scheme", "port", "health_check_url"}));
      ASSIGN_OR_RETURN(const int port, ValueOf(about, "port", 0, "a number"));
      if (port < 1 || port > UINT16_MAX)
        return Refuse(protocol, "a protocol needs a port from 1 to 65535");
      hop.ports.push_back(port);
    }
    return hop;
  }

  absl::Status ReadFailover(const YAML::Node& node, NextHops& hops) {
    ASSIGN_OR_RETURN(const YamlFields fields,
                     FieldsOf(node, "failover",
                              {"ring_mode", "max_simple_retries", "max_unavailable_retries",
                               "response_codes", "markdown_codes", "health_check", "self"}));
    ASSIGN_OR_RETURN(
        const std::string mode,
        ChoiceOf(fields, "ring_mode", {"alternate_ring", "exhaust_ring", "peering_ring"}));
    if (mode == "peering_ring") {
      return Refuse(fields.at("ring_mode"),
                    "peering_ring sends misses through the edge's own peers, which parents cannot "
                    "express. Keep only the upstream group, with exhaust_ring");
    }
    for (const std::string key : {"response_codes", "markdown_codes"}) {
      if (!fields.contains(key)) continue;
      hops.dropped.push_back({Where(fields.at(key).Mark()), kRetriesEffect});
      break;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<NextHops> ReadHops(const YAML::Node& node) {
    ASSIGN_OR_RETURN(const YamlFields fields,
                     FieldsOf(node, "a strategy",
                              {"strategy", "policy", "groups", "failover", "go_direct", "scheme",
                               "parent_is_proxy", "hash_key", "hash_url", "cache_peer_result",
                               "ignore_self_detect", "host_override"}));
    NextHops hops = {.where = Where(node.Mark())};
    ASSIGN_OR_RETURN(const std::string policy,
                     ChoiceOf(fields, "policy",
                              {"first_live", "latched", "consistent_hash", "rr_ip", "rr_strict"}));
    if (policy.empty() || !fields.contains("groups"))
      return Refuse(node, "a strategy needs a policy and groups");
    if (policy != "first_live" && policy != "latched") hops.shared_by = "the policy " + policy;
    ASSIGN_OR_RETURN(const bool proxy, ValueOf(fields, "parent_is_proxy", true, "true or false"));
    if (!proxy) return Refuse(fields.at("parent_is_proxy"), kParentsAreOrigins);
    ASSIGN_OR_RETURN(const bool direct, ValueOf(fields, "go_direct", true, "true or false"));
    if (!direct) hops.dropped.push_back({Where(fields.at("go_direct").Mark()), kGoDirectEffect});
    if (fields.contains("failover")) RETURN_IF_ERROR(ReadFailover(fields.at("failover"), hops));
    ASSIGN_OR_RETURN(const auto groups, ItemsOf(fields.at("groups"), "groups"));
    for (const YAML::Node& group : groups) {
      ASSIGN_OR_RETURN(const auto hosts, ItemsOf(group, "a group of hosts"));
      hops.groups.emplace_back();
      for (const YAML::Node& host : hosts) {
        ASSIGN_OR_RETURN(NextHop hop, ReadHost(host));
        hops.groups.back().push_back(std::move(hop));
      }
    }
    return hops;
  }

  absl::StatusOr<std::vector<Strategy>> ReadDocument(const YAML::Node& root) {
    std::vector<Strategy> strategies;
    if (root.IsNull()) return strategies;
    ASSIGN_OR_RETURN(const YamlFields top, FieldsOf(root, "the document", {}));
    if (!top.contains("strategies")) return Refuse(root, "the document has no list of strategies");
    ASSIGN_OR_RETURN(const auto items, ItemsOf(top.at("strategies"), "strategies"));
    std::set<std::string> names;
    for (const YAML::Node& item : items) {
      ASSIGN_OR_RETURN(const YamlFields fields, FieldsOf(item, "a strategy", {}));
      ASSIGN_OR_RETURN(const auto name, ValueOf<std::string>(fields, "strategy", "", "a name"));
      if (name.empty()) return Refuse(item, "a strategy needs its name, in `strategy`");
      // Traffic Server keeps the first strategy of each name.
      if (names.insert(name).second)
        strategies.push_back({name, Where(item.Mark()), ReadHops(item)});
    }
    return strategies;
  }

  ConfigLines lines_;  // Never empty.
  size_t steps_ = 0;
};

absl::StatusOr<std::vector<Strategy>> ReadStrategyLines(ConfigLines lines) {
  if (lines.empty()) return std::vector<Strategy>();
  return StrategiesReader(std::move(lines)).Read();
}

}  // namespace

absl::StatusOr<std::vector<Strategy>> ReadStrategies(TextStream& stream, const ConfigFiles& files) {
  ASSIGN_OR_RETURN(ConfigLines lines, Includes(files, YamlIncludes).Expand(stream));
  return ReadStrategyLines(std::move(lines));
}

absl::StatusOr<std::vector<Strategy>> ReadStrategiesFolder(const Path& folder,
                                                           const ConfigFiles& files) {
  ConfigLines lines;
  for (const Path& path : files.list(folder)) {
    if (path.extension() != ".yaml") continue;
    ASSIGN_OR_RETURN(TextStream stream, files.open(path));
    ASSIGN_OR_RETURN(const ConfigLines more, ReadLines(stream));
    lines.insert(lines.end(), more.begin(), more.end());
  }
  return ReadStrategyLines(std::move(lines));
}

bool LooksLikeStrategies(string_view line) {
  const string_view key = Trim(line.substr(0, line.find(':')));
  return !YamlIncludes(line).empty() ||
         (absl::StrContains(line, ':') &&
          (key == "strategies" || absl::EndsWith(key, "\"strategies\"")));
}

}  // namespace uptier
