#include "doctor/fleet.h"

#include <cmath>

#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "doctor/agent_notes.h"
#include "doctor/fleet_reach.h"
#include "doctor/origins.h"
#include "doctor/probes.h"
#include "doctor/service.h"
#include "uptier/v1/admin.pb.h"
#include "uptier/v1/traffic.pb.h"

namespace uptier::doctor {
namespace {

using NodeEntry = v1::ListNodesResponse::Entry;

// An agent reports every 5 s.
constexpr absl::Duration kAgentSilentAfter = absl::Seconds(30);

// Probes count as stopped once the newest is older than this many rounds.
constexpr int kMostRoundsWithoutProbes = 3;

// Skipped misses are reported from this many, if they are this share of all.
constexpr double kLeastSkipped = 20;
constexpr double kLeastSkippedShare = 0.1;

// A command's failure is the last note, and has the same separator between its own lines.
std::vector<string_view> SplitNotes(string_view notes) {
  const string_view before_failure = notes.substr(0, notes.find("` failed"));
  const std::vector<string_view> earlier = absl::StrSplit(before_failure, "; ");
  return absl::StrSplit(notes, absl::MaxSplits("; ", static_cast<int>(earlier.size()) - 1),
                        absl::SkipEmpty());
}

class FleetChecker {
 public:
  FleetChecker(const Context& context, Findings& findings)
      : context_(context), findings_(findings) {}

  absl::Status Run() {
    ASSIGN_OR_RETURN(status_, context_.Call<v1::GetStatusResponse>(v1::GetStatusRequest()));
    ASSIGN_OR_RETURN(nodes_, context_.Call<v1::ListNodesResponse>(v1::ListNodesRequest()));
    ASSIGN_OR_RETURN(health_, context_.Call<v1::GetHealthResponse>(v1::GetHealthRequest()));
    CheckService();
    CheckNodes();
    CheckOutages();
    CheckSkippedMisses();
    ASSIGN_OR_RETURN(std::vector<v1::RegisteredOrigin> origins, ChooseOrigins());
    std::vector<ChosenOrigin> chosen;
    for (const v1::RegisteredOrigin& origin : origins) {
      CheckDecision(origin);
      chosen.push_back({origin.registration().hostname(),
                        origin.registration().zone(),
                        {origin.addresses().begin(), origin.addresses().end()}});
    }
    CheckReach(NodesInUse(), origins, context_, findings_);
    CheckProbes(chosen, context_, findings_);
    CheckProbesGoOn();
    findings_.Pass(Check::kTiering, "no setting, report or count shows misses kept from the tiers");
    return absl::OkStatus();
  }

 private:
  bool IsDrainedPop(const std::string& pop) const {
    return std::ranges::any_of(status_.drained(), [&](const std::string& drained) {
      return FoldCase(drained) == FoldCase(pop);
    });
  }

  // Returns the nodes, with those of drained PoPs as drained too.
  v1::ListNodesResponse NodesInUse() const {
    v1::ListNodesResponse nodes = nodes_;
    for (NodeEntry& node : *nodes.mutable_nodes()) {
      if (IsDrainedPop(node.pop())) node.set_state("drained");
    }
    return nodes;
  }

  // Returns a node in whose name the operator can make an agent's calls, or null.
  const NodeEntry* AnyNode() const {
    const auto found = std::ranges::find_if(
        nodes_.nodes(), [](const NodeEntry& node) { return node.state() != "orphaned"; });
    return found == nodes_.nodes().end() ? nullptr : &*found;
  }

  void CheckService() {
    for (const auto& [what, error] : {std::pair("the last round failed: ", status_.round_error()),
                                      {"the last reload failed: ", status_.reload_error()},
                                      {"writes are refused: ", status_.database_error()}}) {
      if (error.empty()) continue;
      findings_.Fault(Check::kService, "", what + error,
                      "Mend that. The service's log has more, and `uptier check` tests its files.");
    }
    for (const std::string& alert : health_.alerts()) {
      findings_.Fault(Check::kService, "", alert,
                      "`uptier health` and `uptier shadow report --all` have the evidence.");
    }
    if (status_.frozen()) {
      findings_.Warn(
          Check::kProbes, "", "the plan is frozen, so new probes move nothing",
          status_.frozen_by_operator()
              ? "Run `uptier unfreeze`."
              : "It follows probes again when the alarm that `uptier health` shows has ended.");
    } else if (health_.selection_mode() == "shadow") {
      findings_.Warn(Check::kProbes, "", "selection is in shadow mode, so new probes move nothing",
                     "Set planning.mode to enforced in the service's configuration.");
    }
    findings_.Pass(Check::kService,
                   absl::StrCat("the plan is at version ", status_.plan_version()));
  }

  // Returns whether the node's agent is reporting, and has had a running cache to look into.
  bool CheckNode(const NodeEntry& node, absl::Time now) {
    if (node.state() == "orphaned") {
      findings_.Fault(Check::kAgent, node.node(), "its PoP is not in the inventory",
                      "Add the PoP to the PoPs file, or run `uptier node remove`.");
      return false;
    }
    // A drained machine may be switched off, and no peer depends on it.
    const Severity gravest = node.state() == "drained" ? Severity::kWarning : Severity::kFault;
    const absl::Duration silence = now - absl::FromUnixSeconds(node.reported().seconds());
    if (!node.has_reported() || silence > kAgentSilentAfter) {
      findings_.Add({Check::kAgent, gravest, node.node(),
                     node.has_reported() ? "its agent has been silent for " + FormatAge(silence)
                                         : "its agent has not reported",
                     "Run `uptier doctor` on that node."});
      return false;
    }
    for (const string_view note : SplitNotes(node.note())) {
      Finding finding = FindingOfNote(node.node(), note);
      finding.severity = std::min(finding.severity, gravest);
      findings_.Add(std::move(finding));
    }
    if (node.applied_version() == 0) {
      findings_.Add({Check::kCache, gravest, node.node(), "its cache has applied no plan",
                     "Run `uptier doctor` on that node."});
    }
    return node.applied_version() > 0;
  }

  void CheckNodes() {
    if (AnyNode() == nullptr) {
      findings_.Warn(Check::kAgent, "", "no node is enrolled in a PoP of the inventory",
                     "Add nodes, as docs/getting-started.md shows.");
    }
    v1::GetDutyRequest identity;
    std::optional<absl::Time> now;
    if (AnyNode() != nullptr) {
      identity.set_node(AnyNode()->node());
      now = CheckServiceAndClock(identity, context_, findings_);
    }
    size_t reporting = 0;
    const v1::ListNodesResponse nodes = NodesInUse();
    for (const NodeEntry& node : nodes.nodes())
      reporting += CheckNode(node, now.value_or(context_.clock.Now())) ? 1 : 0;
    if (reporting == 0) return;
    const std::string agents = Count(reporting, "agent");
    findings_.Pass(Check::kAgent, agents + " reported in the last 30 s");
    findings_.Pass(Check::kClock, agents + " reported no wrong clock");
    findings_.Pass(Check::kCertificates, agents + " reported no problem with a certificate");
    findings_.Pass(Check::kCache, agents + " reported no mistake in a cache's configuration");
    findings_.Pass(Check::kNames, agents + " reported no served name that is not registered");
  }

  void CheckOutages() {
    for (const v1::GetHealthResponse::Outage& outage : health_.outages()) {
      if (IsDrainedPop(outage.pop())) continue;
      const std::string state =
          outage.edge().empty() ? outage.state() : "cut from " + outage.edge();
      findings_.Add(
          {Check::kPeers, outage.state() == "unproven" ? Severity::kWarning : Severity::kFault,
           outage.pop(), "the witnesses have it as " + state,
           "Run `uptier doctor` on its nodes. It returns by itself once it is reached, or "
           "at once with `uptier undrain`."});
    }
    for (const std::string& pop : status_.drained()) {
      findings_.Warn(Check::kTiering, pop, "it is drained, so it is no origin's upper tier",
                     "Run `uptier undrain` when its maintenance is over.");
    }
  }

  // The counts show what no look at a configuration can, such as a `pass` that most requests take.
  void CheckSkippedMisses() {
    v1::GetTrafficRequest request;
    request.set_since("1h");
    const auto traffic = context_.Call<v1::GetTrafficResponse>(request);
    if (!traffic.ok()) {
      return findings_.Warn(
          Check::kTiering, "",
          absl::StrCat("the traffic was not checked: ", traffic.status().message()),
          "Run this again.");
    }
    for (const v1::GetTrafficResponse::Pop& pop : traffic->pops()) {
      for (const auto& [reason, remedy] :
           {std::pair("rewritten", "Put `set $uptier_replay 1;` before what changes the URL."),
            {"pass", "Look for what turns caching off in its nodes' blocks or VCL."},
            {"unavailable", "Mend what the check of the peers finds."}}) {
        const auto skipped = pop.figures().skipped().find(reason);
        if (skipped == pop.figures().skipped().end() ||
            skipped->second <
                std::max(kLeastSkipped, kLeastSkippedShare * pop.figures().edge_misses()))
          continue;
        findings_.Warn(Check::kTiering, pop.pop(),
                       absl::StrCat(Count(std::llround(skipped->second), "miss"),
                                    " in the last hour skipped the upper tier, as ", reason),
                       remedy);
      }
    }
  }

  absl::StatusOr<std::vector<v1::RegisteredOrigin>> ChooseOrigins() {
    constexpr size_t kLargestPage = 10'000;
    const size_t wanted = context_.hostnames.empty() ? context_.limit : context_.hostnames.size();
    std::vector<v1::RegisteredOrigin> chosen;
    std::vector<std::string> registered;
    v1::ListRegistrationsRequest request;
    request.set_per_page(context_.hostnames.empty() ? std::min(wanted, kLargestPage)
                                                    : kLargestPage);
    size_t total = 1;
    for (uint32_t page = 0; chosen.size() < wanted && page * request.per_page() < total; ++page) {
      request.set_page(page + 1);
      ASSIGN_OR_RETURN(const auto list, context_.Call<v1::ListRegistrationsResponse>(request));
      total = list.total_count();
      for (const v1::RegisteredOrigin& origin : list.results()) {
        const std::string& hostname = origin.registration().hostname();
        if (chosen.size() == wanted || !context_.Selects(hostname)) continue;
        chosen.push_back(origin);
        registered.push_back(hostname);
      }
    }
    const bool is_cut = context_.hostnames.empty() && total > chosen.size();
    CheckSelection(registered, is_cut ? total - chosen.size() : 0, context_, findings_);
    return chosen;
  }

  void CheckDecision(const v1::RegisteredOrigin& origin) {
    const std::string& hostname = origin.registration().hostname();
    const v1::Origin& decision = origin.origin();
    if (origin.addresses().empty()) {
      const bool waits = std::ranges::count(health_.waiting(), hostname) > 0;
      findings_.Fault(Check::kOrigins, hostname,
                      waits ? "it is not served until witnesses in two networks reach it"
                            : "it has no address in use",
                      waits ? "Let the nodes through its firewall, or run `uptier admit`."
                            : "`uptier origin get` says why. Check that its members resolve.");
    }
    if (decision.basis() == "direct") {
      findings_.Warn(Check::kTiering, hostname, "its zone has turned tiered caching off",
                     "Turn the zone's tiered_caching setting on, as docs/hints.md shows.");
    } else if (decision.basis() == "parent") {
      findings_.Warn(Check::kTiering, hostname, "it is still on its hand-picked parents",
                     "Run `uptier cutover enable` when you are ready.");
    } else if (decision.primary().empty() && decision.spread().empty()) {
      findings_.Warn(
          Check::kTiering, hostname, "no PoP can be its upper tier",
          "Give a PoP of tier 1 a node that is not drained. `uptier explain` says more.");
    }
  }

  void CheckProbesGoOn() {
    if (!status_.has_probe_ages() || AnyNode() == nullptr) return;
    v1::GetAssignmentRequest request;
    request.set_node(AnyNode()->node());
    const auto assignment = context_.Call<v1::GetAssignmentResponse>(request);
    const absl::Duration age = absl::Seconds(status_.probe_ages().newest_seconds());
    if (!assignment.ok() ||
        age <= kMostRoundsWithoutProbes * absl::Milliseconds(assignment->round_ms()))
      return;
    findings_.Warn(Check::kProbes, "", absl::StrCat("the newest probe is ", FormatAge(age), " old"),
                   "Run the agents, with probes.enabled.");
  }

  const Context& context_;
  Findings& findings_;
  v1::GetStatusResponse status_;
  v1::ListNodesResponse nodes_;
  v1::GetHealthResponse health_;
};

}  // namespace

Findings CheckFleet(const Context& context) {
  Findings findings;
  if (const absl::Status status = FleetChecker(context, findings).Run(); !status.ok())
    AddRefusal(status, findings);
  return findings;
}

}  // namespace uptier::doctor
