// Keeps a service on loopback busy with probes, rounds, hints, queries and watching agents, and
// prints what it measures. bench/soak.py starts it, and docs/speed.md has the method.
//
//   soak_load HOST:PORT TOKEN POPS RANGES ORIGINS ROUNDS

#include <algorithm>
#include <atomic>
#include <deque>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "bench/synthetic.h"
#include "edge/connection.h"
#include "uptier/v1/admin.pb.h"
#include "uptier/v1/hints.pb.h"
#include "uptier/v1/probes.pb.h"

namespace uptier::bench {
namespace {

constexpr size_t kProbersPerOrigin = 8;
constexpr int kSamplesPerReport = 8192;
// Rounds follow each other with no pause, so samples are dated as if each had lasted soak.py's
// planning.interval. Otherwise all would count as one, and none would expire.
constexpr absl::Duration kRoundLength = absl::Hours(1);
constexpr absl::Duration kCallTimeout = absl::Minutes(5);

std::string Percentiles(std::vector<absl::Duration> times) {
  if (times.empty()) return "none";
  std::ranges::sort(times);
  const auto at = [&](size_t percent) {
    return absl::ToDoubleMilliseconds(times[(times.size() - 1) * percent / 100]);
  };
  return absl::StrFormat("median %.1f ms, p99 %.1f ms, worst %.1f ms, of %d", at(50), at(99),
                         at(100), times.size());
}

// Watches as an agent does: the named origins and the nodes.
struct Watcher {
  Watcher(const edge::ConnectionOptions& options, const std::string& pop) : connection(options) {
    request.set_pop(pop);
    request.set_sites(true);
    request.set_skip_addresses(true);
    thread = std::jthread([this] {
      connection
          .Watch(request,
                 [&](const v1::WatchResponse& chunk) {
                   if (chunk.complete()) version = chunk.plan_version();
                   return absl::OkStatus();
                 })
          .IgnoreError();
      ended = true;
    });
  }
  ~Watcher() { connection.Close(); }

  edge::Connection connection;
  v1::WatchRequest request;
  std::atomic<uint64_t> version = 0;
  std::atomic<bool> ended = false;
  std::jthread thread;
};

class Soak {
 public:
  Soak(edge::ConnectionOptions options, Inventory pops)
      : options_(std::move(options)), pops_(std::move(pops)) {}

  void GenerateOrigins(size_t count, std::span<const IpPrefix> prefixes) {
    absl::flat_hash_set<IpAddress> used;
    while (origins_.size() < count) {
      const IpAddress address = synthetic_.Inside(prefixes);
      if (!used.insert(address).second) continue;
      Origin& origin = origins_.emplace_back(Origin{address.ToString()});
      const Location place = synthetic_.Somewhere();
      for (size_t k = 0; k < kProbersPerOrigin; ++k)
        origin.rtt_ms[k] = synthetic_.RoundTripMs(*Prober(origins_.size() - 1, k).location, place);
    }
  }

  absl::Status Run(int rounds) {
    const absl::Time began = absl::Now();
    for (PopId pop = 0; pop < pops_.size(); ++pop)
      watchers_.emplace_back(options_, pops_[pop].name);
    AwaitVersion(1);
    std::cout << absl::StreamFormat("All agents connected at once, and had the plan in %.1f s",
                                    absl::ToDoubleSeconds(absl::Now() - began))
              << std::endl;
    {
      const std::jthread queries([this] { Query(); });
      const std::jthread hints([this] { Hint(); });
      // Each round is planned while the next one's samples arrive.
      std::jthread planning;
      for (int round = 1; round <= rounds; ++round) {
        ReportEveryOrigin(began - (rounds - round) * kRoundLength);
        if (planning.joinable()) planning.join();
        planning = std::jthread([this, round] { Replan(round); });
        absl::SleepFor(absl::Seconds(1));
        Drain(pops_[round % pops_.size()].name);
      }
      planning.join();
      done_ = true;
    }
    std::cout << "Queries during a replan: " << Percentiles(queries_[1])
              << "\nOther queries: " << Percentiles(queries_[0])
              << "\nFrom sending a hint until every agent has it: " << Percentiles(hints_)
              << "\nFrom sending a drain in mid-round until every agent has it: "
              << Percentiles(drains_) << "\nSamples accepted: " << accepted_ << '\n';
    return failed_ == 0 ? absl::OkStatus()
                        : Annotate(first_failure_, absl::StrCat(failed_.load(), " calls failed"));
  }

 private:
  struct Origin {
    std::string ip;
    std::array<float, kProbersPerOrigin> rtt_ms;
  };

  const Pop& Prober(size_t origin, size_t k) const {
    return pops_[(origin + k * (pops_.size() / kProbersPerOrigin)) % pops_.size()];
  }

  void Note(const absl::Status& status) {
    if (!status.ok() && failed_++ == 0) first_failure_ = status;
  }

  void AwaitVersion(uint64_t version) {
    for (const Watcher& watcher : watchers_) {
      while (watcher.version < version && !watcher.ended) absl::SleepFor(absl::Milliseconds(1));
      if (watcher.ended) Note(BadInput("a watch ended"));
    }
  }

  void ReportEveryOrigin(absl::Time time) {
    edge::Connection service(options_);
    v1::ReportProbesRequest report;
    for (size_t i = 0; i < origins_.size(); ++i) {
      for (size_t k = 0; k < kProbersPerOrigin; ++k) {
        v1::Sample& sample = *report.add_samples();
        sample.set_pop(Prober(i, k).name);
        sample.set_target(origins_[i].ip);
        sample.mutable_time()->set_seconds(absl::ToUnixSeconds(time));
        sample.set_rtt_ms(origins_[i].rtt_ms[k] * static_cast<float>(synthetic_.Between(1, 1.05)));
      }
      if (report.samples_size() < kSamplesPerReport && i + 1 < origins_.size()) continue;
      v1::ReportProbesResponse response;
      Note(service.Call(report, response, kCallTimeout));
      if (!response.dropped().empty()) Note(BadInput("samples were dropped"));
      accepted_ += response.accepted();
      report.Clear();
    }
  }

  void Replan(int round) {
    const absl::Time began = absl::Now();
    v1::ReplanResponse response;
    replanning_ = true;
    Note(edge::Connection(options_).Call(v1::ReplanRequest(), response, kCallTimeout));
    replanning_ = false;
    std::cout << absl::StreamFormat("Round %d took %.1f s", round,
                                    absl::ToDoubleSeconds(absl::Now() - began))
              << std::endl;
  }

  void Drain(const std::string& pop) {
    v1::DrainRequest drain;
    v1::DrainResponse response;
    drain.set_pop(pop);
    const absl::Time began = absl::Now();
    Note(edge::Connection(options_).Call(drain, response, kCallTimeout));
    AwaitVersion(response.plan_version());
    drains_.push_back(absl::Now() - began);
  }

  void Query() {
    edge::Connection service(options_);
    Synthetic random;
    v1::GetUpstreamRequest query;
    v1::GetUpstreamResponse answer;
    for (; !done_; absl::SleepFor(absl::Milliseconds(5))) {
      query.set_ip(origins_[random.Below(origins_.size())].ip);
      const absl::Time began = absl::Now();
      Note(service.Call(query, answer, kCallTimeout));
      queries_[replanning_].push_back(absl::Now() - began);
    }
  }

  // Keeps changing the hint on a named origin's address, so that every agent has something to
  // change.
  void Hint() {
    edge::Connection service(options_);
    v1::SetHintRequest hint;
    v1::SetHintResponse response;
    hint.set_zone("z0");
    hint.set_origin_ip("198.18.0.0");
    hint.set_vendor("aws");
    for (; !done_; absl::SleepFor(absl::Seconds(1))) {
      hint.set_region(hints_.size() % 2 == 0 ? "us-east-1" : "ap-southeast-1");
      const absl::Time began = absl::Now();
      Note(service.Call(hint, response, kCallTimeout));
      AwaitVersion(response.plan_version());
      hints_.push_back(absl::Now() - began);
    }
  }

  const edge::ConnectionOptions options_;
  const Inventory pops_;
  Synthetic synthetic_;
  std::vector<Origin> origins_;
  std::deque<Watcher> watchers_;
  std::atomic<bool> replanning_ = false;
  std::atomic<bool> done_ = false;
  std::atomic<int64_t> failed_ = 0;
  absl::Status first_failure_;
  uint64_t accepted_ = 0;
  std::array<std::vector<absl::Duration>, 2> queries_;  // By whether a round was being planned.
  std::vector<absl::Duration> hints_;
  std::vector<absl::Duration> drains_;
};

absl::Status RunSoak(const std::vector<std::string>& arguments) {
  size_t origins = 0;
  int rounds = 0;
  if (arguments.size() != 6 || !absl::SimpleAtoi(arguments[4], &origins) ||
      !absl::SimpleAtoi(arguments[5], &rounds) || origins == 0 || rounds < 1) {
    return BadInput("usage: soak_load HOST:PORT TOKEN POPS RANGES ORIGINS ROUNDS");
  }
  ASSIGN_OR_RETURN(const Endpoint endpoint, Endpoint::Parse(arguments[0]));
  if (!endpoint.is_loopback()) return BadInput("the service must be on loopback");
  ASSIGN_OR_RETURN(Inventory pops, LoadInventory({.pops = arguments[2]}));
  ASSIGN_OR_RETURN(const std::vector<IpPrefix> prefixes, LoadIpv4Prefixes(arguments[3]));
  Soak soak({.server = arguments[0], .token = arguments[1]}, std::move(pops));
  soak.GenerateOrigins(origins, prefixes);
  return soak.Run(rounds);
}

}  // namespace
}  // namespace uptier::bench

int main(int argc, char** argv) {
  return uptier::bench::ExitStatus(uptier::bench::RunSoak({argv + 1, argv + argc}));
}
