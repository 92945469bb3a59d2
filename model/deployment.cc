#include "model/deployment.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"

namespace uptier {

absl::Status CheckNode(const Node& node) {
  constexpr size_t kMaxNameBytes = 128;
  if (node.address == IpAddress() || node.address == AnyAddress()) {
    return BadInput("a node needs the address at which its peers reach it, not ",
                    node.address.ToString());
  }
  if (node.port < 1 || node.port > UINT16_MAX)
    return BadInput("port ", node.port, " is not from 1 to 65535");
  if (node.weight < 1 || node.weight > Node::kMaxWeight) {
    return BadInput("weight ", node.weight, " is not from 1 to ", Node::kMaxWeight);
  }
  const auto allowed = [](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains("-_.:[]", c);
  };
  if (node.name.size() > kMaxNameBytes || !std::ranges::all_of(node.name, allowed)) {
    return BadInput(Quote(node.name), " is not a node name: use up to ", kMaxNameBytes,
                    " letters, digits, '-', '_' or '.'");
  }
  return absl::OkStatus();
}

absl::StatusOr<Node> Normalize(Node node, const Inventory& pops) {
  ASSIGN_OR_RETURN(const PopId pop, pops.Require(node.pop));
  node.pop = pops[pop].name;
  node.name = absl::AsciiStrToLower(node.name.empty() ? node.endpoint().ToString() : node.name);
  RETURN_IF_ERROR(CheckNode(node));
  return node;
}

absl::Status Enrol(Node node, Nodes& nodes) {
  for (const auto& [name, other] : nodes) {
    if (name != node.name && other.address == node.address && other.port == node.port) {
      return absl::AlreadyExistsError(
          absl::StrCat("node ", name, " already has ", node.endpoint().ToString()));
    }
  }
  Node& slot = nodes[node.name];
  node.drained |= slot.drained;  // A new weight is no reason to send it traffic again.
  slot = std::move(node);
  return absl::OkStatus();
}

absl::StatusOr<const Node*> RequireNode(string_view text, const Nodes& nodes) {
  const std::string wanted = absl::AsciiStrToLower(text);
  if (const auto found = nodes.find(wanted); found != nodes.end()) return &found->second;
  std::vector<const Node*> matches;
  std::vector<std::string> names;
  for (const auto& [name, node] : nodes) {
    if (node.address.ToString() == wanted || node.endpoint().ToString() == wanted)
      matches.push_back(&node);
    names.push_back(name);
  }
  if (matches.size() == 1) return matches.front();
  if (!matches.empty())
    return BadInput("several nodes have ", wanted, ": add the port, or give the name");
  return absl::NotFoundError(
      absl::StrCat("node ", Quote(text), " is not enrolled", DidYouMean(text, names)));
}

void Deployment::AdoptFileNodes(const Nodes& file) {
  for (const auto& [name, node] : std::exchange(nodes, file)) {
    if (const auto listed = nodes.find(name); listed != nodes.end()) {
      listed->second.drained = node.drained;
    } else if (!node.from_file) {
      Enrol(node, nodes).IgnoreError();
    }
  }
}

AddressGuard Deployment::Guard() const {
  std::vector<IpPrefix> own = fleet_ranges;
  for (const auto& [name, node] : nodes) {
    own.push_back(IpPrefix::Around(node.address, node.address.is_v4() ? 32 : 128));
  }
  return {allowed_ranges, std::move(own)};
}

Deployment Deployment::Within(const Inventory& pops) const {
  Deployment within = *this;
  for (auto& [name, node] : within.nodes) node.pop = std::string(pops.NameOf(pops.Find(node.pop)));
  std::erase_if(within.nodes, [](const auto& entry) { return entry.second.pop.empty(); });
  return within;
}

}  // namespace uptier
