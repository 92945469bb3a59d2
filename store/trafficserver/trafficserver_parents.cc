#include "store/trafficserver/trafficserver_parents.h"

#include <algorithm>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/web_names.h"
#include "store/trafficserver/hop_pops.h"
#include "store/trafficserver/parent_config.h"
#include "store/trafficserver/remap_config.h"
#include "store/trafficserver/strategies_yaml.h"

namespace uptier {
namespace {

std::string DescribeParents(const Parents& parents) {
  if (parents.primary.empty()) return "the origin";
  return parents.primary + (parents.fallback.empty() ? "" : " and then " + parents.fallback);
}

// Traffic Server first rewrites a request by remap.config. The remap rule then names a strategy, or
// else the first rule of parent.config that matches the rewritten URL applies.
class ParentsImport {
 public:
  ParentsImport(TrafficServerFiles files, const ParentsFleet& fleet, Warnings& warnings)
      : files_(std::move(files)),
        fleet_(fleet),
        warnings_(warnings),
        pops_(fleet.hosts, fleet.nodes, fleet.pops) {}

  absl::StatusOr<std::vector<ParentsRow>> Run() {
    RETURN_IF_ERROR(ReadNamedFile());
    RETURN_IF_ERROR(ReadRemap());
    if (!remap_.empty()) {
      RETURN_IF_ERROR(ReadOtherFile());
      RETURN_IF_ERROR(FollowRemap());
      WarnOfUnmappedOrigins();
    } else {
      RETURN_IF_ERROR(named_strategies() ? FollowOnlyStrategy() : FollowRulesAlone());
    }
    std::vector<ParentsRow> rows = {default_};
    for (const auto& [hostname, row] : by_hostname_) {
      ASSIGN_OR_RETURN(const bool needed, NeedsRow(row));
      if (needed) rows.push_back(row);
    }
    if (unregistered_ > Warnings::kExamplesPerKind)
      warnings_.Add(Count(unregistered_, "hostname") + " in all are not registered");
    pops_.Warn(warnings_);
    return rows;
  }

 private:
  bool named_strategies() const { return files_.format == ParentsFormat::kStrategies; }

  absl::Status ReadNamedFile() {
    if (!files_.stream) {
      ASSIGN_OR_RETURN(strategies_, ReadStrategiesFolder(files_.path, files_.others));
    } else if (named_strategies()) {
      ASSIGN_OR_RETURN(strategies_, ReadStrategies(*files_.stream, files_.others));
    } else {
      ASSIGN_OR_RETURN(config_, ParentConfig::Read(*files_.stream));
    }
    default_.where = files_.stream ? files_.stream->name() : files_.path.string();
    if (!strategies_.empty() || !config_.rules().empty()) return absl::OkStatus();
    return BadInput(default_.where, " has no ", named_strategies() ? "strategies" : "rules",
                    ", so there are no parents to import");
  }

  // Returns nothing if the named file has no such neighbour.
  absl::StatusOr<std::optional<TextStream>> OpenBeside(const std::string& name) const {
    if (files_.path == "-") return std::nullopt;
    const Path named = files_.path.has_filename() ? files_.path : files_.path.parent_path();
    absl::StatusOr<TextStream> stream = files_.others.open(named.parent_path() / name);
    if (absl::IsNotFound(stream.status())) return std::nullopt;
    if (!stream.ok()) return stream.status();
    return std::optional(*std::move(stream));
  }

  absl::Status ReadRemap() {
    std::optional<TextStream> stream;
    if (files_.remap.empty()) {
      ASSIGN_OR_RETURN(stream, OpenBeside("remap.config"));
    } else {
      ASSIGN_OR_RETURN(stream, files_.others.open(files_.remap));
    }
    if (!stream) return absl::OkStatus();
    ASSIGN_OR_RETURN(remap_, ReadRemapConfig(*stream, files_.others));
    return absl::OkStatus();
  }

  // An import replaces every row, so it covers the remap rules that use the other format too.
  absl::Status ReadOtherFile() {
    const auto with_strategy =
        std::ranges::count_if(remap_, [](const RemapRule& rule) { return !rule.strategy.empty(); });
    if (named_strategies() && with_strategy == 0) {
      return BadInput(remap_.front().where,
                      ": no remap rule has @strategy, so Traffic Server uses no strategy");
    }
    if (with_strategy == (named_strategies() ? std::ssize(remap_) : 0)) return absl::OkStatus();
    ASSIGN_OR_RETURN(auto stream,
                     OpenBeside(named_strategies() ? "parent.config" : "strategies.yaml"));
    if (stream && named_strategies()) {
      ASSIGN_OR_RETURN(config_, ParentConfig::Read(*stream));
    } else if (stream) {
      ASSIGN_OR_RETURN(strategies_, ReadStrategies(*stream, files_.others));
    }
    return absl::OkStatus();
  }

  // Returns the row of the first of `rules`, which sends misses to the origin if there is none.
  absl::StatusOr<ParentsRow> RowOfFirst(const std::vector<const ParentRule*>& rules,
                                        const std::string& hostname) {
    if (rules.empty()) return ParentsRow{hostname, {}, default_.where};
    const NextHops& hops = std::ranges::min(rules)->hops;
    ASSIGN_OR_RETURN(Parents parents, pops_.ParentsOf(hops));
    return ParentsRow{hostname, std::move(parents), hops.where};
  }

  absl::StatusOr<Parents> ParentsOf(const Strategy& strategy) {
    RETURN_IF_ERROR(strategy.hops.status());
    return pops_.ParentsOf(*strategy.hops);
  }

  absl::StatusOr<Parents> ParentsOf(const RemapRule& rule) {
    if (rule.parent_select)
      return BadInput(rule.where, ": the parent_select plugin is not read: use @strategy=NAME");
    if (!rule.strategy.empty()) {
      const auto found = std::ranges::find(strategies_, rule.strategy, &Strategy::name);
      if (found != strategies_.end()) return ParentsOf(*found);
      return BadInput(rule.where, ": strategies.yaml has no strategy ", Quote(rule.strategy));
    }
    const std::vector<const ParentRule*> matching = config_.Matching(rule.target);
    if (rule.regex && absl::StrContains(rule.target.host, '$')) {
      for (const ParentRule& earlier : config_.rules()) {
        if (std::ranges::count(matching, &earlier) > 0) break;
        if (earlier.name.empty()) continue;
        return BadInput(
            rule.where, ": whether ", earlier.hops.where,
            " applies depends on what the pattern matches. Use a map for each hostname");
      }
    }
    ASSIGN_OR_RETURN(const ParentsRow row, RowOfFirst(matching, ""));
    return row.parents;
  }

  absl::Status FollowRemap() {
    for (const RemapRule& rule : remap_) {
      if (rule.regex) continue;
      ASSIGN_OR_RETURN(const Parents parents, ParentsOf(rule));
      const ParentsRow& row =
          by_hostname_.try_emplace(rule.hostname, ParentsRow{rule.hostname, parents, rule.where})
              .first->second;
      if (row.parents == parents) continue;
      return BadInput(rule.where, ": this rule's misses go to ", DescribeParents(parents),
                      ", and those of ", row.where, " go to ", DescribeParents(row.parents),
                      ". One hostname's parents cannot differ by path, scheme or port");
    }
    if (auto for_every_host = by_hostname_.extract("")) {
      default_ = std::move(for_every_host.mapped());
    } else {
      ASSIGN_OR_RETURN(default_, RowOfFirst(config_.Matching({}), ""));
    }
    return CheckPatterns();
  }

  void WarnOfUnmappedOrigins() {
    if (std::ranges::any_of(remap_, [](const RemapRule& rule) { return rule.hostname.empty(); }))
      return;
    std::vector<std::string> unmapped;
    for (const auto& [hostname, members] : fleet_.origins) {
      if (!by_hostname_.contains(hostname)) unmapped.push_back(hostname);
    }
    if (unmapped.empty()) return;
    warnings_.Add(absl::StrCat(
        "remap.config has no rule for ", unmapped.front(),
        unmapped.size() > 1 ? " and " + Count(unmapped.size() - 1, "other origin") : "",
        ", whose misses will go to ", DescribeParents(default_.parents)));
  }

  // Only the row for every other hostname can stand for a regex_map.
  absl::Status CheckPatterns() {
    for (const RemapRule& rule : remap_) {
      if (!rule.regex) continue;
      ASSIGN_OR_RETURN(const Parents parents, ParentsOf(rule));
      if (parents == default_.parents) continue;
      return BadInput(rule.where,
                      ": parents are not chosen by pattern, and this rule's misses go to ",
                      DescribeParents(parents), " while other hostnames' go to ",
                      DescribeParents(default_.parents), ". Use a map for each hostname");
    }
    return absl::OkStatus();
  }

  absl::Status FollowOnlyStrategy() {
    default_.where = strategies_.front().where;
    ASSIGN_OR_RETURN(default_.parents, ParentsOf(strategies_.front()));
    for (const Strategy& strategy : strategies_) {
      ASSIGN_OR_RETURN(const Parents parents, ParentsOf(strategy));
      if (parents == default_.parents) continue;
      return BadInput(strategy.where, ": the strategies ", Quote(strategies_.front().name), " and ",
                      Quote(strategy.name),
                      " have different parents, and only remap.config says which hostnames use "
                      "each. Name it with --remap");
    }
    return absl::OkStatus();
  }

  // With no remap.config, a rule matches an origin by its hostname or by any of its members.
  absl::Status FollowRulesAlone() {
    config_.FoldNames();
    for (const ParentRule& rule : config_.rules()) {
      RETURN_IF_ERROR(pops_.ParentsOf(rule.hops).status());
      if (rule.any_scheme_and_port()) continue;
      return BadInput(rule.hops.where,
                      ": scheme and port are compared with a remap rule's target, so name "
                      "remap.config with --remap");
    }
    std::set<const ParentRule*> matched;
    for (const auto& [hostname, members] : fleet_.origins) {
      std::vector<const ParentRule*> rules = config_.Matching({hostname});
      for (const std::string& member : members)
        std::ranges::copy(config_.Matching({member}), std::back_inserter(rules));
      matched.insert(rules.begin(), rules.end());
      ASSIGN_OR_RETURN(by_hostname_[hostname], RowOfFirst(rules, hostname));
    }
    for (const ParentRule& rule : config_.rules()) {
      const std::string name = (rule.subdomains ? "*." : "") + rule.name;
      if (rule.name.empty() || by_hostname_.contains(name)) continue;
      if (matched.contains(&rule) && !(rule.subdomains && RegisteredOver(name))) continue;
      ASSIGN_OR_RETURN(by_hostname_[name], RowOfFirst(config_.Matching({name}), name));
    }
    ASSIGN_OR_RETURN(default_, RowOfFirst(config_.Matching({}), ""));
    return absl::OkStatus();
  }

  // Returns the registered wildcard that serves `name`, if any.
  std::optional<std::string> RegisteredOver(const std::string& name) const {
    for (const std::string& wildcard : WildcardsOver(name)) {
      if (fleet_.origins.contains(wildcard)) return wildcard;
    }
    return std::nullopt;
  }

  absl::StatusOr<bool> NeedsRow(const ParentsRow& row) {
    const bool differs = row.parents != default_.parents;
    if (fleet_.origins.contains(row.hostname)) return differs;
    const bool valid = ParseSiteName(row.hostname).ok();
    if (const auto wildcard = valid ? RegisteredOver(row.hostname) : std::nullopt) {
      const auto own = by_hostname_.find(*wildcard);
      if (row.parents == (own == by_hostname_.end() ? default_ : own->second).parents) return false;
      return BadInput(row.where, ": ", row.hostname, " has other parents than ", *wildcard,
                      ", which serves it. Register it as an origin of its own");
    }
    if (differs && ++unregistered_ <= Warnings::kExamplesPerKind) {
      warnings_.Add(absl::StrCat(row.where, ": ", Quote(row.hostname),
                                 " is not a registered origin. Register the hostnames that the "
                                 "line is for, and import again"));
    }
    return differs && valid;
  }

  TrafficServerFiles files_;
  const ParentsFleet& fleet_;
  Warnings& warnings_;
  HopPops pops_;

  ParentConfig config_;
  std::vector<Strategy> strategies_;
  std::vector<RemapRule> remap_;

  ParentsRow default_;
  std::map<std::string, ParentsRow> by_hostname_;
  size_t unregistered_ = 0;
};

}  // namespace

absl::StatusOr<ParentsFormat> FormatOfParents(TextStream& stream) {
  ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
  const std::vector<string_view> lines = absl::StrSplit(text, absl::ByAnyChar("\r\n"));
  if (std::ranges::any_of(lines, LooksLikeParentRule)) return ParentsFormat::kParentConfig;
  if (std::ranges::any_of(lines, LooksLikeStrategies)) return ParentsFormat::kStrategies;
  const Path name = Path(stream.name()).filename();
  if (name.extension() == ".yaml" || name.extension() == ".yml") return ParentsFormat::kStrategies;
  return absl::StartsWith(name.string(), "parent.config") ? ParentsFormat::kParentConfig
                                                          : ParentsFormat::kCsv;
}

absl::StatusOr<std::vector<ParentsRow>> ReadTrafficServerParents(TrafficServerFiles files,
                                                                 const ParentsFleet& fleet,
                                                                 Warnings& warnings) {
  return ParentsImport(std::move(files), fleet, warnings).Run();
}

}  // namespace uptier
