// Keeps a service on loopback busy as a fleet would, and prints what it measures. bench/soak.py
// starts it, and docs/speed.md has the method.
//
//   soak_load FOLDER RANGES ORIGINS ROUNDS TOKEN LEADER [FOLLOWER...]
//
// FOLDER has the service's pops.csv and origins.csv, and nodes.csv if the fleet has nodes.

#include <algorithm>
#include <atomic>
#include <deque>
#include <filesystem>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/synchronization/mutex.h"
#include "absl/time/clock.h"
#include "bench/load/agent_calls.h"
#include "bench/load/watching_agent.h"
#include "uptier/v1/admin.pb.h"
#include "uptier/v1/hints.pb.h"
#include "uptier/v1/origins.pb.h"
#include "uptier/v1/probes.pb.h"

namespace uptier::bench {
namespace {

constexpr size_t kProbersPerOrigin = 8;
constexpr int kSamplesPerReport = 8192;
// After the full rounds, this many have new samples for one origin in a hundred, drawn at random.
constexpr int kSmallRounds = 5;
// Rounds follow each other with no pause, so samples are dated as if each had lasted soak.py's
// planning.interval. Otherwise all would count as one, and none would expire.
constexpr absl::Duration kRoundLength = absl::Hours(1);
// As an agent's.
constexpr absl::Duration kAssignmentInterval = absl::Minutes(1);
constexpr absl::Duration kCheckInterval = absl::Seconds(15);
constexpr absl::Duration kTrafficInterval = absl::Seconds(10);

// How long each kind of event took, and the first failure. Thread-safe.
class Results {
 public:
  void Time(const std::string& what, absl::Time began) {
    const absl::Duration taken = absl::Now() - began;
    const absl::MutexLock lock(&mutex_);
    times_[what].push_back(taken);
  }

  void Note(const absl::Status& status) {
    const absl::MutexLock lock(&mutex_);
    if (!status.ok() && failures_++ == 0) first_failure_ = status;
  }

  absl::Status Print() {
    const absl::MutexLock lock(&mutex_);
    for (auto& [what, times] : times_) {
      std::ranges::sort(times);
      const auto at = [&sorted = times](size_t percent) {
        return absl::ToDoubleMilliseconds(sorted[(sorted.size() - 1) * percent / 100]);
      };
      std::cout << absl::StreamFormat("%s: median %.1f ms, p99 %.1f ms, worst %.1f ms, of %d\n",
                                      what, at(50), at(99), at(100), times.size());
    }
    return Annotate(first_failure_, absl::StrCat(failures_, " calls failed"));
  }

 private:
  absl::Mutex mutex_;
  std::map<std::string, std::vector<absl::Duration>> times_;
  int64_t failures_ = 0;
  absl::Status first_failure_;
};

class Soak {
 public:
  Soak(std::vector<edge::ConnectionOptions> replicas, Inventory pops, const Nodes& nodes)
      : replicas_(std::move(replicas)), pops_(std::move(pops)) {
    for (const auto& [name, node] : nodes) nodes_.push_back(node);
  }

  // The named origins' addresses are probed too, and count towards `count`.
  void GenerateOrigins(size_t count, std::span<const Registration> named,
                       std::span<const IpPrefix> prefixes) {
    absl::flat_hash_set<IpAddress> used;
    while (origins_.size() < count) {
      const size_t index = origins_.size();
      const IpAddress address = index < named.size()
                                    ? IpAddress::TryParse(named[index].members[0].name).value()
                                    : synthetic_.Inside(prefixes);
      if (!used.insert(address).second) continue;
      Origin& origin = origins_.emplace_back(Origin{address});
      const Location place = synthetic_.Somewhere();
      for (size_t k = 0; k < kProbersPerOrigin; ++k)
        origin.rtt_ms[k] = synthetic_.RoundTripMs(*Prober(index, k).location, place);
    }
  }

  absl::Status Run(int rounds) {
    // The first round moves every origin, as no later one does, so the agents connect after it.
    absl::Time dated = absl::Now() - (rounds + kSmallRounds) * kRoundLength;
    Report(dated += kRoundLength, /*one_in=*/1);
    Replan("Round 1");
    Connect();
    std::vector<std::jthread> clients;
    clients.emplace_back([this] { Query(); });
    clients.emplace_back([this] { HintAndPurge(); });
    if (!nodes_.empty()) StartNodes(clients);

    // Each round is planned while the next one's samples arrive.
    std::jthread planning;
    for (int round = 2; round <= rounds; ++round) {
      Report(dated += kRoundLength, /*one_in=*/1);
      if (planning.joinable()) planning.join();
      planning = std::jthread([this, round] { Replan(absl::StrCat("Round ", round)); });
      if (round == 2 && !nodes_.empty()) clients.emplace_back([this] { LoseAPop(); });
      absl::SleepFor(absl::Seconds(1));
      if (round < rounds) Drain(pops_[round % pops_.size()].name);
    }
    planning.join();
    for (int round = 1; round <= kSmallRounds; ++round) {
      Report(dated += kRoundLength, /*one_in=*/100);
      Replan(absl::StrCat("Round ", rounds + round, ", with 1% of the origins,"));
    }
    done_ = true;
    clients.clear();
    return results_.Print();
  }

 private:
  struct Origin {
    IpAddress address;
    std::array<float, kProbersPerOrigin> rtt_ms;
  };

  const Pop& Prober(size_t origin, size_t k) const {
    return pops_[(origin + k * (pops_.size() / kProbersPerOrigin)) % pops_.size()];
  }

  const edge::ConnectionOptions& leader() const { return replicas_.front(); }

  // Returns a connection to each replica.
  std::deque<edge::Connection> ConnectToAll() const { return {replicas_.begin(), replicas_.end()}; }

  void AwaitVersion(uint64_t version) {
    for (const WatchingAgent& agent : agents_) {
      while (agent.version() < version && !agent.ended()) absl::SleepFor(absl::Milliseconds(1));
      if (agent.ended()) results_.Note(BadInput("a watch ended"));
    }
  }

  // One agent reads the whole plan. The others resume from its version, as with saved plans.
  void Connect() {
    absl::Time began = absl::Now();
    agents_.emplace_back(leader(), pops_[0].name, 0);
    AwaitVersion(1);
    results_.Time("An agent reads the whole plan", began);
    began = absl::Now();
    const uint64_t version = agents_.front().version();
    for (size_t i = 1; i < std::max<size_t>(nodes_.size(), pops_.size()); ++i) {
      agents_.emplace_back(replicas_[i / pops_.size() % replicas_.size()],
                           pops_[i % pops_.size()].name, version);
    }
    AwaitVersion(version);
    results_.Time(absl::StrCat(agents_.size(), " agents connect at once"), began);
  }

  void Report(absl::Time time, uint64_t one_in) {
    std::deque<edge::Connection> services = ConnectToAll();
    v1::ReportProbesRequest report;
    const absl::Time began = absl::Now();
    for (size_t i = 0, sent = 0; i < origins_.size(); ++i) {
      const bool is_probed = synthetic_.Below(one_in) == 0;
      const std::string ip = is_probed ? origins_[i].address.ToString() : "";
      for (size_t k = 0; is_probed && k < kProbersPerOrigin; ++k) {
        v1::Sample& sample = *report.add_samples();
        sample.set_pop(Prober(i, k).name);
        sample.set_target(ip);
        sample.mutable_time()->set_seconds(absl::ToUnixSeconds(time));
        sample.set_rtt_ms(origins_[i].rtt_ms[k] * static_cast<float>(synthetic_.Between(1, 1.05)));
      }
      if (report.samples_size() < kSamplesPerReport && i + 1 < origins_.size()) continue;
      v1::ReportProbesResponse response;
      results_.Note(services[sent++ % services.size()].Call(report, response, kAgentTimeout));
      if (!response.dropped().empty()) results_.Note(BadInput("samples were dropped"));
      report.Clear();
    }
    if (one_in == 1) results_.Time("A round's samples are reported", began);
    // A follower passes its samples on within a second.
    if (replicas_.size() > 1) absl::SleepFor(absl::Seconds(2));
  }

  void Replan(const std::string& title) {
    const absl::Time began = absl::Now();
    v1::ReplanResponse response;
    replanning_ = true;
    results_.Note(edge::Connection(leader()).Call(v1::ReplanRequest(), response, absl::Hours(1)));
    replanning_ = false;
    const absl::Time ended = absl::Now();
    std::cout << absl::StreamFormat("%s took %.2f s", title, absl::ToDoubleSeconds(ended - began))
              << std::endl;
    AwaitVersion(response.plan_version());
    results_.Time("From the end of a round until every agent has it", ended);
  }

  // Makes a call that publishes a version, and times it until every agent has that.
  template <typename Response>
  void Publish(const std::string& what, edge::Connection& service, const auto& request) {
    Response response;
    const absl::Time began = absl::Now();
    results_.Note(Annotate(service.Call(request, response, kAgentTimeout), what));
    AwaitVersion(response.plan_version());
    results_.Time(what + ", until every agent has it", began);
  }

  void Drain(const std::string& pop) {
    edge::Connection service(leader());
    v1::DrainRequest drain;
    drain.set_pop(pop);
    Publish<v1::DrainResponse>("A drain in mid-round", service, drain);
  }

  void Query() {
    edge::Connection service(replicas_.back());
    Synthetic random;
    v1::GetUpstreamRequest query;
    v1::GetUpstreamResponse answer;
    for (; !done_; absl::SleepFor(absl::Milliseconds(5))) {
      query.set_ip(origins_[random.Below(origins_.size())].address.ToString());
      const absl::Time began = absl::Now();
      results_.Note(service.Call(query, answer, kAgentTimeout));
      results_.Time(replanning_ ? "A query during a round" : "A query between rounds", began);
    }
  }

  // Each hint and purge concerns a named origin, so that every agent has something to change.
  void HintAndPurge() {
    edge::Connection service(replicas_.back());
    v1::SetHintRequest hint;
    hint.set_zone("z0");
    hint.set_origin_ip(origins_.front().address.ToString());
    hint.set_vendor("aws");
    v1::PurgeRequest purge;
    purge.set_zone("z0");
    purge.add_urls();
    for (int turn = 0; !done_; ++turn, absl::SleepFor(absl::Seconds(2))) {
      hint.set_region(turn % 4 == 0 ? "us-east-1" : "ap-southeast-1");
      purge.set_urls(0, absl::StrCat("https://h0.example/", turn));
      turn % 2 == 0 ? Publish<v1::SetHintResponse>("A hint", service, hint)
                    : Publish<v1::PurgeResponse>("A purge", service, purge);
    }
  }

  // Has every living node make `call` once in each `interval`, evenly spaced.
  void CallFromEachNode(const std::string& what, absl::Duration interval, const auto& call,
                        std::vector<std::jthread>& clients) {
    constexpr size_t kThreads = 4;
    for (size_t first = 0; first < kThreads; ++first) {
      clients.emplace_back([=, this] {
        std::deque<edge::Connection> services = ConnectToAll();
        Synthetic synthetic;
        const absl::Time start = absl::Now();
        for (size_t turn = first; !done_; turn += kThreads) {
          absl::SleepFor(start + interval * turn / nodes_.size() - absl::Now());
          const size_t index = turn % nodes_.size();
          if (pops_.Find(nodes_[index].pop) == dead_pop_) continue;
          const absl::Time began = absl::Now();
          edge::Connection& service = services[index / kThreads % services.size()];
          results_.Note(Annotate(call(service, nodes_[index].name, synthetic), what));
          results_.Time(what, began);
        }
      });
    }
  }

  void StartNodes(std::vector<std::jthread>& clients) {
    CallFromEachNode(
        "A node fetches its assignment", kAssignmentInterval,
        [](auto& service, auto& node, auto&) { return FetchAssignment(service, node); }, clients);
    CallFromEachNode(
        "A node reports its checks", kCheckInterval,
        [this](auto& service, auto& node, auto&) {
          return ReportChecks(service, node, dead_pop_ == kNoPop ? std::set<std::string>() : dead_)
              .status();
        },
        clients);
    CallFromEachNode(
        "A node reports its traffic", kTrafficInterval,
        [](auto& service, auto& node, auto& synthetic) {
          return ReportSomeTraffic(service, node, synthetic).status();
        },
        clients);
  }

  // The primary of a named origin falls silent, and the other nodes' checks of it fail.
  void LoseAPop() {
    edge::Connection service(leader());
    v1::GetUpstreamRequest query;
    v1::GetUpstreamResponse answer;
    query.set_ip("h1.example");
    results_.Note(service.Call(query, answer, kAgentTimeout));
    const std::string primary = answer.origin().primary();
    for (const Node& node : nodes_) {
      if (node.pop == primary) dead_.insert(node.address.ToString());
    }
    dead_pop_ = pops_.Find(primary);
    const absl::Time died = absl::Now();
    while (answer.origin().primary() == primary) {
      if (absl::Now() > died + kAgentTimeout) return results_.Note(BadInput("no failover came"));
      absl::SleepFor(absl::Milliseconds(20));
      results_.Note(service.Call(query, answer, kAgentTimeout));
    }
    results_.Time("From the loss of a PoP until its failover", died);
    const absl::Time published = absl::Now();
    AwaitVersion(answer.plan_version());
    results_.Time("From that failover until every agent has it", published);
  }

  const std::vector<edge::ConnectionOptions> replicas_;
  const Inventory pops_;
  std::vector<Node> nodes_;
  Synthetic synthetic_;
  std::vector<Origin> origins_;
  std::deque<WatchingAgent> agents_;
  Results results_;
  std::set<std::string> dead_;  // The addresses of the dead PoP's nodes. Set before `dead_pop_`.
  std::atomic<PopId> dead_pop_ = kNoPop;
  std::atomic<bool> replanning_ = false;
  std::atomic<bool> done_ = false;
};

absl::Status RunSoak(const std::vector<std::string>& arguments) {
  size_t origins = 0;
  int rounds = 0;
  if (arguments.size() < 6 || !absl::SimpleAtoi(arguments[2], &origins) ||
      !absl::SimpleAtoi(arguments[3], &rounds) || origins == 0 || rounds < 2) {
    return BadInput("usage: soak_load FOLDER RANGES ORIGINS ROUNDS TOKEN LEADER [FOLLOWER...]");
  }
  std::vector<edge::ConnectionOptions> replicas;
  for (const std::string& server : std::span(arguments).subspan(5)) {
    ASSIGN_OR_RETURN(const Endpoint endpoint, Endpoint::Parse(server));
    if (!endpoint.is_loopback()) return BadInput("the service must be on loopback");
    replicas.push_back({.server = server, .token = arguments[4]});
  }
  const std::filesystem::path folder = arguments[0];
  InputFiles files = {.pops = folder / "pops.csv", .origins = folder / "origins.csv"};
  if (std::filesystem::exists(folder / "nodes.csv")) files.nodes = folder / "nodes.csv";
  ASSIGN_OR_RETURN(Inventory pops, LoadInventory(files));
  ASSIGN_OR_RETURN(const Deployment deployment, LoadDeployment(files, pops));
  ASSIGN_OR_RETURN(const std::vector<Registration> named,
                   LoadOrigins(files, Catalogue::BuiltIn(),
                               [](const Registration&) { return absl::OkStatus(); }));
  ASSIGN_OR_RETURN(const std::vector<IpPrefix> prefixes, LoadIpv4Prefixes(arguments[1]));
  Soak soak(std::move(replicas), std::move(pops), deployment.nodes);
  soak.GenerateOrigins(origins, named, prefixes);
  return soak.Run(rounds);
}

}  // namespace
}  // namespace uptier::bench

int main(int argc, char** argv) {
  return uptier::bench::ExitStatus(uptier::bench::RunSoak({argv + 1, argv + argc}));
}
