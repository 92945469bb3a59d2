#include "cli/drain.h"

#include <iostream>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/client.h"
#include "edge/agent/former_holders.h"
#include "edge/agent/traffic_reporter.h"
#include "proto/convert/convert.h"
#include "report/phrases.h"
#include "uptier/v1/admin.pb.h"
#include "uptier/v1/fleet.pb.h"

namespace uptier {
namespace {

using NodeEntry = v1::ListNodesResponse::Entry;

constexpr size_t kMostNodesAwaited = 10;
constexpr absl::Duration kDrainCheckInterval = absl::Seconds(1);
// An agent reports every 5 s, so one that has not for this long is taken to be off.
constexpr absl::Duration kSilentAfter = absl::Seconds(30);

struct DrainOptions {
  std::string name;
  std::string wait;
  Client client;

  std::vector<Flag> FlagsWith(Flag subject) {
    return std::vector<Flag>{
               std::move(subject),
               {"--wait", &wait, "TIME", "Wait up to this long, until it can be switched off"}} +
           client.Flags();
  }

  bool IsDrained(const NodeEntry& node) const {
    const std::string own = FoldCase(name);
    return own == FoldCase(node.pop()) || own == node.node() || own == node.ip() ||
           own == Endpoint{node.ip(), static_cast<uint16_t>(node.port())}.ToString();
  }

  // Returns why the machines are still needed, or "" if they are not.
  std::string WhyNeeded(const v1::ListNodesResponse& fleet, uint64_t version) const {
    absl::Time newest = absl::InfinitePast();
    for (const NodeEntry& node : fleet.nodes())
      newest = std::max(newest, FromProto(node.reported()));
    std::vector<string_view> behind;
    std::vector<string_view> asked;
    for (const NodeEntry& node : fleet.nodes()) {
      if (!node.has_reported() || FromProto(node.reported()) < newest - kSilentAfter) continue;
      if (node.applied_version() < version) behind.push_back(node.node());
      if (node.serves_peers() && IsDrained(node)) asked.push_back(node.node());
    }
    if (!behind.empty()) return "the drain has yet to reach " + SomeOf(behind, kMostNodesAwaited);
    return asked.empty() ? "" : "peers still get objects from " + SomeOf(asked, kMostNodesAwaited);
  }

  // Peers only begin to copy once they have the drain, so the quiet is counted from then.
  absl::Status WaitUntilUnneeded(uint64_t version, absl::Duration timeout) const {
    const absl::Time began = absl::Now();
    for (;; absl::SleepFor(kDrainCheckInterval)) {
      ASSIGN_OR_RETURN(const auto fleet,
                       client.Call<v1::ListNodesResponse>(v1::ListNodesRequest()));
      std::string why = WhyNeeded(fleet, version);
      if (why.empty() && absl::Now() - began < edge::TrafficReporter::kPeersQuietAfter)
        why = "it takes 30 s to see that no peer needs it";
      if (why.empty()) break;
      if (absl::Now() - began >= timeout)
        return absl::DeadlineExceededError(
            absl::StrCat(name, " cannot be switched off yet: ", why));
    }
    std::cout << name << " can be switched off now, once its own clients go elsewhere.\n";
    return absl::OkStatus();
  }

  template <typename Response>
  absl::Status Drain(const google::protobuf::Message& request, Warnings& warnings) const {
    absl::Duration timeout;
    if (!wait.empty()) {
      ASSIGN_OR_RETURN(timeout, Annotate(ParseDuration(wait), "--wait"));
    }
    ASSIGN_OR_RETURN(const Response response, client.Call<Response>(request));
    if constexpr (requires { response.warning(); }) {
      if (!response.warning().empty()) warnings.Add(response.warning());
    }
    std::cout << "The plan is at version " << response.plan_version() << '.' << std::endl;
    if (!wait.empty()) return WaitUntilUnneeded(response.plan_version(), timeout);
    std::cout << name << " can be switched off once its peers no longer take copies from it: by "
              << FormatTimestamp(absl::Now() + edge::kLongestWarmUp)
              << " at the latest.\nRepeat this with --wait 1h, and it returns once they have taken "
                 "none for 30 s.\n";
    return absl::OkStatus();
  }
};

struct DrainPopOptions : DrainOptions {
  std::vector<Flag> Flags() { return FlagsWith({"POP", &name, "", "", true}); }

  absl::Status Run(Warnings& warnings) const {
    v1::DrainRequest request;
    request.set_pop(name);
    return Drain<v1::DrainResponse>(request, warnings);
  }
};

struct DrainNodeOptions : DrainOptions {
  std::vector<Flag> Flags() { return FlagsWith({"NODE", &name, "", "Its name or address", true}); }

  absl::Status Run(Warnings& warnings) const {
    v1::DrainNodeRequest request;
    request.set_node(name);
    return Drain<v1::DrainNodeResponse>(request, warnings);
  }
};

}  // namespace

Command DrainPopCommand() {
  return MakeCommand<DrainPopOptions>("drain", "Stop using a PoP as an upper tier");
}

Command DrainNodeCommand() {
  return MakeCommand<DrainNodeOptions>("drain", "Stop sending a node its peers' misses");
}

}  // namespace uptier
