#include "engine/probing/assignment.h"

#include <algorithm>
#include <iterator>

#include "base/runs.h"
#include "base/stable_hash.h"
#include "base/text.h"
#include "engine/latency/ranking.h"
#include "engine/latency/round_trip.h"
#include "engine/plan/origin_access.h"
#include "engine/policy.h"

namespace uptier {
namespace {

// Returns the ports in `uses`, the commonest first. If there are more than kMostPortsTried, `turn`
// chooses which are kept, so that all get probed in time.
std::vector<uint16_t> CommonestFirst(const std::map<uint16_t, size_t>& uses, uint64_t turn) {
  std::vector<uint16_t> ports;
  ports.reserve(uses.size());
  for (const auto& [port, count] : uses) ports.push_back(port);
  std::ranges::stable_sort(ports, std::greater(), [&](uint16_t port) { return uses.at(port); });
  if (ports.size() > kMostPortsTried) {
    std::ranges::rotate(ports,
                        ports.begin() + static_cast<ptrdiff_t>(Scramble(turn) % ports.size()));
    ports.resize(kMostPortsTried);
  }
  return ports;
}

}  // namespace

Assigner::Assigner(const Plan& plan) : plan_(plan), nodes_(plan.pops().size()) {
  for (const auto& [name, node] : plan.deployment().nodes)
    nodes_[plan.pops().Find(node.pop)].push_back({&node, StableHash(name)});
  for (PopId pop = 0; pop < plan.pops().size(); ++pop) {
    keys_.push_back(StableHash(FoldCase(plan.pops()[pop].name)));
    if (nodes_[pop].empty()) continue;
    probers_.push_back(pop);
    // A drained node may be switched off.
    const auto drained = [](const KeyedNode& keyed) { return keyed.node->drained; };
    if (!std::ranges::all_of(nodes_[pop], drained)) std::erase_if(nodes_[pop], drained);
  }
  // Each contour must be able to choose among its own PoPs.
  for (ContourId contour = 0; contour < plan.pops().contours(); ++contour) {
    std::vector<PopId> members = probers_;
    std::erase_if(members, [&](PopId pop) { return plan.pops().ContourOf(pop) != contour; });
    vantage_points_.emplace_back(plan.measurements(), std::move(members),
                                 plan.measurements().policy().vantage_points);
  }
}

std::span<const PopId> Assigner::NeighboursOf(PopId pop) const {
  const auto [known, is_new] = neighbours_.try_emplace(pop);
  if (!is_new) return known->second;
  std::vector<Candidate> others;
  for (const PopId other : probers_) {
    const std::optional<double> ms = RoundTripMs(pop, other, plan_.measurements());
    if (other != pop && ms && plan_.pops()[other].tier <= 2 &&
        plan_.pops().ContourOf(other) == plan_.pops().ContourOf(pop))
      others.push_back({other, *ms});
  }
  SortByCost(others);
  others.resize(std::min(others.size(), kNeighboursProbed));
  for (const Candidate& other : others) known->second.push_back(other.pop);
  return known->second;
}

void Assigner::AddLikelyWinners(ContourId contour, const AddressFacts& facts,
                                std::span<const NamedOrigin* const> origins,
                                std::vector<PopId>& chosen) const {
  for (const NamedOrigin* origin : origins) {
    const UpperTiers tiers = plan_.In(contour).Decide(origin->id()).tiers;
    chosen.insert(chosen.end(), {tiers.primary, tiers.fallback});
    // Round trips cannot close in on a backend, so the best PoP's neighbours are asked for timings.
    const BackendResult backend =
        plan_.measurements().About(facts.address, origin->registration.zone).backend;
    if (backend.placed()) std::ranges::copy(NeighboursOf(backend.best), std::back_inserter(chosen));
  }
  if (!facts.hides_its_backend()) {
    std::vector<Candidate> best =
        Rank(facts.summaries, plan_.pops(), plan_.measurements().policy());
    std::erase_if(best,
                  [&](const Candidate& c) { return plan_.pops().ContourOf(c.pop) != contour; });
    best.resize(std::min(best.size(), kBestPopsReprobed));
    for (const Candidate& candidate : best) chosen.push_back(candidate.pop);
    if (!best.empty())
      std::ranges::copy(NeighboursOf(best.front().pop), std::back_inserter(chosen));
    // A PoP that got no answer stays ineligible until it gets one, so it must try again.
    for (const ProbeSummary& summary : facts.summaries) {
      if (!summary.answered() && !best.empty()) chosen.push_back(summary.pop);
    }
  }
}

std::vector<PopId> Assigner::ProbersOf(IpAddress address,
                                       std::span<const NamedOrigin* const> origins) const {
  std::vector<PopId> chosen;
  if (origins.size() == 1 && origins.front()->registration.upper_tiers_only) {
    const OriginAccess access(plan_, *origins.front());
    std::ranges::copy_if(probers_, std::back_inserter(chosen), [&](PopId pop) {
      return access.Allows(pop) && (address.is_v4() || plan_.pops()[pop].ipv6);
    });
    return chosen;
  }
  const AddressFacts facts = plan_.measurements().About(address);
  for (ContourId contour = 0; contour < plan_.pops().contours(); ++contour) {
    const VantagePoints& vantage = vantage_points_[contour];
    const uint64_t key = StableHash(address);
    std::ranges::copy(facts.front_door() ? vantage.FarApart(key) : vantage.Of(key, facts.summaries),
                      std::back_inserter(chosen));
    AddLikelyWinners(contour, facts, origins, chosen);
  }
  // The two PoPs that prove anycast go on probing, or the verdict would lapse with their samples.
  if (const std::optional<Conflict>& proof = facts.anycast.proof)
    chosen.insert(chosen.end(), {proof->a, proof->b});
  std::erase_if(chosen, [&](PopId pop) {
    return pop == kNoPop || nodes_[pop].empty() || (!address.is_v4() && !plan_.pops()[pop].ipv6);
  });
  SortAndDeduplicate(chosen);
  return chosen;
}

std::vector<PopId> Assigner::PeersOf(PopId pop) const {
  std::vector<PopId> peers = probers_;
  if (peers.size() > kLargestFullMesh) {
    peers.clear();
    for (const VantagePoints& vantage : vantage_points_)
      std::ranges::copy(vantage.FarApart(Scramble(keys_[pop])), std::back_inserter(peers));
    std::ranges::copy(NeighboursOf(pop), std::back_inserter(peers));
    std::ranges::copy(plan_.For(pop).Decide({AnyAddress()}).tiers.spread,
                      std::back_inserter(peers));
    SortAndDeduplicate(peers);
  }
  std::erase(peers, pop);
  return peers;
}

const Node* Assigner::NodeFor(PopId pop, uint64_t key) const {
  const auto draw = [key](const KeyedNode& keyed) { return Scramble(key ^ keyed.key); };
  return std::ranges::max(nodes_[pop], {}, draw).node;
}

std::map<std::string, Assignment> Assigner::ForAllNodes() const {
  struct Use {
    std::map<uint16_t, size_t> ports;
    std::vector<const NamedOrigin*> origins;
  };
  // An origin that is upper tiers only has probers of its own, so its hostname is in the key.
  std::map<std::pair<IpAddress, string_view>, Use> uses;
  for (const Registry::Entry& origin : plan_.overrides().origins.all()) {
    const Registration& registration = origin->registration;
    const string_view apart = registration.upper_tiers_only ? registration.hostname : string_view();
    for (const Server& server : origin->Servers()) {
      Use& use = uses[{server.address, apart}];
      ++use.ports[server.port];
      if (use.origins.empty() || use.origins.back() != origin.get())
        use.origins.push_back(origin.get());
    }
  }

  std::map<std::string, Assignment> assignments;
  for (const auto& [name, node] : plan_.deployment().nodes) assignments[name];
  const AddressGuard guard = plan_.deployment().Guard();
  for (auto& [key, use] : uses) {
    const IpAddress address = key.first;
    if (!guard.Allows(address)) continue;
    const auto target = std::make_shared<const Assignment::Address>(Assignment::Address{
        address, CommonestFirst(use.ports, plan_.version()),
        use.ports.size() > kMostPortsTried || !key.second.empty(), std::move(use.origins)});
    for (const PopId pop : ProbersOf(address, target->origins))
      assignments[NodeFor(pop, StableHash(address))->name].addresses.push_back(target);
  }
  for (const PopId pop : probers_) {
    for (const PopId peer : PeersOf(pop))
      assignments[NodeFor(pop, keys_[peer])->name].peers.push_back(NodeFor(peer, keys_[pop]));
  }
  return assignments;
}

}  // namespace uptier
