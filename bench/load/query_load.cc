// Loads a service on loopback with GetUpstream for random origins, and in alternate seconds with
// the health check, whose handler does nothing. Hints change the plan throughout. Prints the rates
// of both calls.
//
//   query_load HOST:PORT TOKEN <addresses

#include <grpcpp/grpcpp.h>

#include <array>
#include <atomic>
#include <iostream>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "base/endpoint.h"
#include "bench/synthetic.h"
#include "edge/connection.h"
#include "grpc/health/v1/health.grpc.pb.h"
#include "uptier/v1/hints.pb.h"
#include "uptier/v1/upstream.grpc.pb.h"

namespace uptier::bench {
namespace {

constexpr int kClients = 8;
constexpr int kTurnsEach = 5;
constexpr absl::Duration kTurn = absl::Seconds(1);
constexpr absl::Duration kTimeout = absl::Seconds(10);

class Load {
 public:
  Load(edge::ConnectionOptions options, std::vector<std::string> addresses)
      : options_(std::move(options)), addresses_(std::move(addresses)) {}

  absl::Status Run() {
    std::array<double, 2> calls{};
    {
      std::vector<std::jthread> threads;
      threads.reserve(kClients + 1);
      for (int client = 0; client < kClients; ++client)
        threads.emplace_back([this, client] { Ask(client); });
      threads.emplace_back([this] { SwapPlans(); });
      absl::SleepFor(kTurn);
      for (int turn = 0; turn < 2 * kTurnsEach; ++turn) {
        real_ = turn % 2 == 1;
        answered_ = 0;
        absl::SleepFor(kTurn);
        calls[turn % 2] += static_cast<double>(answered_) / kTurnsEach;
      }
      done_ = true;
    }
    if (failed_ > 0) return Annotate(first_failure_, absl::StrCat(failed_.load(), " calls failed"));
    std::cout << absl::StreamFormat(R"({"empty": %.0f, "get_upstream": %.0f, "swaps": %d})",
                                    calls[0], calls[1], swaps_)
              << '\n';
    return absl::OkStatus();
  }

 private:
  void Note(const absl::Status& status) {
    if (!status.ok() && failed_++ == 0) first_failure_ = status;
  }

  // Both calls carry the token, so that they differ only in what the service does.
  void Ask(int seed) {
    const auto channel = grpc::CreateChannel(options_.server, grpc::InsecureChannelCredentials());
    const auto upstream = v1::UpstreamService::NewStub(channel);
    const auto health = grpc::health::v1::Health::NewStub(channel);
    std::mt19937 random(seed);
    v1::GetUpstreamRequest query;
    v1::GetUpstreamResponse answer;
    grpc::health::v1::HealthCheckResponse healthy;
    query.set_pop("p0");
    while (!done_) {
      query.set_ip(addresses_[random() % addresses_.size()]);
      grpc::ClientContext context;
      context.AddMetadata("authorization", "Bearer " + options_.token);
      const grpc::Status status = real_ ? upstream->GetUpstream(&context, query, &answer)
                                        : health->Check(&context, {}, &healthy);
      Note({static_cast<absl::StatusCode>(status.error_code()), status.error_message()});
      ++answered_;
    }
  }

  void SwapPlans() {
    edge::Connection service(options_);
    v1::SetHintRequest hint;
    v1::SetHintResponse response;
    hint.set_zone("bench");
    hint.set_origin_ip(addresses_.front());
    hint.set_vendor("aws");
    for (; !done_; absl::SleepFor(absl::Milliseconds(50))) {
      hint.set_region(++swaps_ % 2 == 0 ? "us-east-1" : "eu-west-1");
      Note(service.Call(hint, response, kTimeout));
    }
  }

  const edge::ConnectionOptions options_;
  const std::vector<std::string> addresses_;
  std::atomic<bool> real_ = true;
  std::atomic<bool> done_ = false;
  std::atomic<int64_t> answered_ = 0;
  std::atomic<int64_t> failed_ = 0;
  absl::Status first_failure_;
  int swaps_ = 0;
};

absl::Status Run(const std::string& server, const std::string& token) {
  ASSIGN_OR_RETURN(const Endpoint endpoint, Endpoint::Parse(server));
  if (!endpoint.is_loopback()) return BadInput("the service must be on loopback");
  std::vector<std::string> addresses;
  for (std::string address; std::cin >> address;) addresses.push_back(address);
  if (addresses.empty()) return BadInput("standard input has no address");
  return Load({.server = server, .token = token}, std::move(addresses)).Run();
}

}  // namespace
}  // namespace uptier::bench

int main(int argc, char** argv) {
  return uptier::bench::ExitStatus(argc == 3
                                       ? uptier::bench::Run(argv[1], argv[2])
                                       : uptier::BadInput("usage: query_load HOST:PORT TOKEN"));
}
