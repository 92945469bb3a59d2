#include "doctor/fleet_reach.h"

#include <map>
#include <set>

#include "absl/strings/match.h"
#include "base/text.h"
#include "base/web_names.h"
#include "report/phrases.h"
#include "uptier/v1/failover.pb.h"

namespace uptier::doctor {
namespace {

constexpr size_t kMostWitnessesNamed = 5;

// What the PoPs made of one target.
struct ReachResults {
  absl::Status error;
  size_t reached = 0;
  std::map<std::string, std::vector<std::string>> failed;  // The PoPs, by the reason.
};

ReachResults AskWitnesses(const std::string& target, const std::set<std::string>& pops,
                          bool has_plain_http, const Context& context) {
  v1::ReachRequest request;
  request.set_target(target);
  const auto response = context.Call<v1::ReachResponse>(request);
  if (!response.ok()) return {response.status()};
  ReachResults results;
  for (const v1::ReachResponse::Entry& entry : response->witnesses()) {
    if (entry.sight() == "silent" || !pops.contains(FoldCase(entry.witness())) ||
        FoldCase(entry.witness()) == FoldCase(target))
      continue;
    // A witness takes a 400 for an answer, but it is how a TLS port turns plain HTTP away.
    if (entry.sight() == "up" && !(has_plain_http && entry.detail() == "status 400")) {
      ++results.reached;
    } else {
      results.failed[entry.detail()].push_back(entry.witness());
    }
  }
  if (results.reached == 0 && results.failed.empty())
    results.error = absl::UnavailableError("no PoP that may try it has reported");
  return results;
}

Finding NotTried(Check check, const std::string& subject, const absl::Status& why) {
  return {check, Severity::kWarning, subject, absl::StrCat("not checked: ", why.message()),
          "Run agents with checks.enabled in two PoPs, or run `uptier doctor` on a node."};
}

std::string PopsInWords(const std::vector<std::string>& pops) {
  return SomeOf({pops.begin(), pops.end()}, kMostWitnessesNamed);
}

std::vector<Finding> TryPop(const std::string& pop, const std::set<std::string>& pops,
                            const Context& context) {
  const ReachResults results = AskWitnesses(pop, pops, /*has_plain_http=*/false, context);
  if (!results.error.ok()) return {NotTried(Check::kPeers, pop, results.error)};
  std::vector<Finding> found;
  for (const auto& [reason, witnesses] : results.failed) {
    found.push_back(
        {Check::kPeers, Severity::kFault, pop,
         absl::StrCat(PopsInWords(witnesses), " cannot reach its tier port (", reason, ")"),
         "Start its caches, and let every node through to the addresses and ports in `uptier node "
         "list`."});
  }
  return found;
}

// `reason` is a witness's detail: a status, or the words of libcurl or of the kernel.
string_view OriginRemedy(string_view reason, bool has_plain_http) {
  if (absl::StartsWith(reason, "status 5"))
    return "See the origin's log, and check `--host-header`.";
  if (absl::StrContains(reason, "certificate")) {
    return "Its certificate has expired, lacks the name in `--sni`, or is from an authority "
           "outside "
           "origins.ca_file. `uptier doctor` on a node says which.";
  }
  if (absl::StrContains(reason, "SSL"))
    return "If that port speaks plain HTTP, repeat `uptier origin set` with `--scheme http`.";
  if (absl::StrContains(reason, "refused"))
    return "Start the origin, or correct its port with `uptier origin set`.";
  if (has_plain_http && reason != "timed out" && !absl::StrContains(reason, "route") &&
      !absl::StrContains(reason, "unreachable"))
    return "If that port speaks HTTPS, repeat `uptier origin set` with `--scheme https`.";
  return "Check its address and port, and let the addresses of `uptier origin allowlist` through "
         "its firewall.";
}

std::vector<Finding> TryOrigin(const v1::RegisteredOrigin& origin,
                               const std::set<std::string>& pops, const Context& context) {
  const std::string& hostname = origin.registration().hostname();
  const bool has_plain_http = origin.registration().scheme() == "http";
  const ReachResults results =
      AskWitnesses(RequestableName(hostname), pops, has_plain_http, context);
  if (!results.error.ok()) return {NotTried(Check::kOrigins, hostname, results.error)};
  const auto is_upper_tier = [&](const std::string& pop) {
    const v1::Origin& tiers = origin.origin();
    return pop == tiers.primary() || pop == tiers.fallback() ||
           std::ranges::count(tiers.spread(), pop) > 0;
  };
  std::vector<Finding> found;
  for (const auto& [reason, witnesses] : results.failed) {
    const bool has_answered = absl::StartsWith(reason, "status ");
    const bool misses_fail =
        !has_answered && (results.reached == 0 || std::ranges::any_of(witnesses, is_upper_tier));
    found.push_back({Check::kOrigins, misses_fail ? Severity::kFault : Severity::kWarning, hostname,
                     absl::StrCat(PopsInWords(witnesses), " cannot fetch from it over ",
                                  origin.registration().scheme(), " (", reason, ")"),
                     std::string(OriginRemedy(reason, has_plain_http))});
  }
  return found;
}

}  // namespace

void CheckReach(const v1::ListNodesResponse& nodes,
                const std::vector<v1::RegisteredOrigin>& origins, const Context& context,
                Findings& findings) {
  std::set<std::string> pops;
  std::set<std::string> folded;
  for (const v1::ListNodesResponse::Entry& node : nodes.nodes()) {
    folded.insert(FoldCase(node.pop()));
    if (node.state() != "drained" && node.state() != "orphaned") pops.insert(node.pop());
  }
  std::vector<std::string> tried(pops.begin(), pops.end());
  tried.resize(folded.size() < 2 ? 0 : std::min(tried.size(), context.limit));
  if (folded.size() < 2) {
    findings.Warn(Check::kPeers, "", "fewer than two PoPs have a node, so there is no tiering",
                  "Add a node in each of two PoPs.");
  } else if (tried.size() < pops.size()) {
    findings.Warn(Check::kPeers, "",
                  "not checked: " + Count(pops.size() - tried.size(), "more PoP"),
                  "Raise --limit.");
  }
  // One list, since each call waits for the witnesses' next turn.
  AddFromEach(tried.size() + origins.size(), findings, [&](size_t i) {
    return i < tried.size() ? TryPop(tried[i], folded, context)
                            : TryOrigin(origins[i - tried.size()], folded, context);
  });
  findings.Pass(Check::kPeers, "peers reach the tier port of " + Count(tried.size(), "PoP"));
  findings.Pass(Check::kOrigins, Count(origins.size(), "origin") + " answered");
}

}  // namespace uptier::doctor
