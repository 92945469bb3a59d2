#include "engine/anycast/vetting.h"

#include <algorithm>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_set.h"
#include "base/parallel.h"
#include "engine/anycast/vertex_cover.h"

namespace uptier {
namespace {

using Suspects = absl::btree_map<PopId, Suspect>;

// Of two findings about a PoP, the evidence with the wider gap is kept, or else the earlier.
void AddSuspect(const Suspect& found, Suspects& suspects) {
  Suspect& known = suspects.try_emplace(found.pop, found).first->second;
  const bool mislocated = known.mislocated || found.mislocated;
  if (found.evidence.gap_km() > known.evidence.gap_km()) known = found;
  known.mislocated = mislocated;
}

void AddSuspects(std::span<const PopId> covering, std::span<const Conflict> conflicts,
                 std::optional<IpAddress> target, Suspects& suspects) {
  for (const Conflict& conflict : conflicts) {
    for (const PopId pop : {conflict.a, conflict.b}) {
      if (!std::ranges::binary_search(covering, pop)) continue;
      const PopId other = pop == conflict.a ? conflict.b : conflict.a;
      const bool mislocated =
          !std::ranges::binary_search(covering, other) || conflict.gap_km() > kHarmlessErrorKm;
      AddSuspect({pop, conflict, target, mislocated}, suspects);
    }
  }
}

struct MeshCheck {
  std::vector<Conflict> conflicts;
  std::vector<bool> verified;
};

MeshCheck CheckMesh(const Inventory& pops, const Aggregate& probes, const Policy& policy) {
  MeshCheck check;
  std::vector<size_t> links(pops.size());
  for (PopId to = 0; to < static_cast<PopId>(probes.mesh.size()); ++to) {
    for (const ProbeSummary& link : probes.mesh[to]) {
      const std::optional<Location>& here = pops[link.pop].location;
      const std::optional<Location>& there = pops[to].location;
      if (!link.answered() || link.pop == to || !here || !there) continue;
      // A pair that probes both ways is one link.
      if (link.pop < to || probes.Between(to, link.pop) == &link) {
        ++links[link.pop];
        ++links[to];
      }
      const Conflict conflict = {link.pop, to, link.least_ms, 0, here->KmTo(*there)};
      if (conflict.gap_km() > policy.location_slack_km) check.conflicts.push_back(conflict);
    }
  }
  for (const size_t count : links) check.verified.push_back(count >= policy.links_to_verify);
  return check;
}

// Returns the conflicts among `discs`. Returns none if wrong locations plainly cannot explain them:
// more than `most_outliers` would be needed, or two verified PoPs conflict.
std::vector<Conflict> ConflictsFromOutliers(std::span<const Disc> discs, size_t most_outliers,
                                            const std::vector<bool>& verified,
                                            const Policy& policy) {
  std::vector<Conflict> conflicts;
  // Conflicts with no PoP in common need one outlier each.
  absl::flat_hash_set<PopId> paired;
  ForEachConflict(discs, policy.location_slack_km, [&](const Conflict& conflict) {
    conflicts.push_back(conflict);
    if (!paired.contains(conflict.a) && !paired.contains(conflict.b)) {
      paired.insert({conflict.a, conflict.b});
    }
    if (paired.size() / 2 > most_outliers || (verified[conflict.a] && verified[conflict.b])) {
      conflicts.clear();
    }
    return !conflicts.empty();
  });
  return conflicts;
}

// Like MinimumVertexCover, but a conflict with a verified PoP is always the other PoP's fault.
VertexCover CoverWithUnverified(std::vector<Conflict> conflicts,
                                const std::vector<bool>& verified) {
  absl::flat_hash_set<PopId> certain;
  for (const Conflict& conflict : conflicts) {
    if (verified[conflict.a]) certain.insert(conflict.b);
    if (verified[conflict.b]) certain.insert(conflict.a);
  }
  std::erase_if(conflicts,
                [&](const Conflict& c) { return certain.contains(c.a) || certain.contains(c.b); });
  VertexCover cover = MinimumVertexCover(conflicts);
  cover.fewest += certain.size();
  cover.pops.insert(cover.pops.end(), certain.begin(), certain.end());
  std::ranges::sort(cover.pops);
  return cover;
}

}  // namespace

Vetting VetPops(const Inventory& pops, const Aggregate& probes, const Policy& policy) {
  Suspects suspects;
  Vetting vetting = {.is_suspect = std::vector<bool>(pops.size())};
  const MeshCheck mesh = CheckMesh(pops, probes, policy);
  AddSuspects(MinimumVertexCover(mesh.conflicts).pops, mesh.conflicts, std::nullopt, suspects);
  for (const auto& [pop, suspect] : suspects) vetting.is_suspect[pop] = true;

  // Each target is checked with only the mesh's suspects set aside. Otherwise one target's outliers
  // would add to the next one's, until real anycast was put down to wrong locations too.
  const auto most_outliers = [&](size_t probers) {
    return (probers + policy.pops_per_outlier / 2) / policy.pops_per_outlier;
  };
  const auto find_outliers = [&](size_t first, size_t end) {
    Suspects found;
    for (const ProbedAddress& target : std::span(probes.addresses).subspan(first, end - first)) {
      if (most_outliers(target.summaries.size()) == 0) continue;
      const SharedArray<ProbeSummary> summaries = target.summaries.Unpack();
      const std::vector<Disc> discs = Discs(summaries, pops, vetting.is_suspect);
      const size_t outliers = most_outliers(discs.size());
      const std::vector<Conflict> conflicts =
          ConflictsFromOutliers(discs, outliers, mesh.verified, policy);
      if (const VertexCover cover = CoverWithUnverified(conflicts, mesh.verified);
          cover.fewest <= outliers) {
        AddSuspects(cover.pops, conflicts, target.address, found);
      }
    }
    return found;
  };
  if (most_outliers(pops.size()) > 0) {
    for (const Suspects& found : MapSlices(probes.addresses.size(), find_outliers)) {
      for (const auto& [pop, suspect] : found) AddSuspect(suspect, suspects);
    }
  }

  for (const auto& [pop, suspect] : suspects) {
    vetting.is_suspect[pop] = true;
    vetting.suspects.push_back(suspect);
  }
  return vetting;
}

}  // namespace uptier
