#include "engine/anycast/vetting.h"

#include <algorithm>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_set.h"
#include "engine/anycast/blame.h"

namespace uptier {
namespace {

using Suspects = absl::btree_map<PopId, Suspect>;

void Accuse(std::span<const PopId> blamed, std::span<const Conflict> conflicts,
            std::optional<IpAddress> target, Suspects& suspects) {
  for (const Conflict& conflict : conflicts) {
    for (const PopId pop : {conflict.a, conflict.b}) {
      if (!std::ranges::binary_search(blamed, pop)) continue;
      const Suspect accused = {pop, conflict, target};
      Suspect& known = suspects.try_emplace(pop, accused).first->second;
      if (conflict.gap_km() > known.evidence.gap_km()) known = accused;
    }
  }
}

struct MeshCheck {
  std::vector<Conflict> conflicts;
  std::vector<bool> vouched;
};

MeshCheck CheckMesh(const Inventory& pops, const Aggregate& probes, const Policy& policy) {
  MeshCheck check;
  std::vector<size_t> links(pops.size());
  for (PopId to = 0; to < static_cast<PopId>(probes.mesh.size()); ++to) {
    for (const Measurement& link : probes.mesh[to]) {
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
  for (const size_t count : links) check.vouched.push_back(count >= policy.links_to_vouch);
  return check;
}

// The conflicts among `discs`, or none if they are plainly more than `excusable` wrong locations.
std::vector<Conflict> ExcusableConflicts(std::span<const Disc> discs, size_t excusable,
                                         const std::vector<bool>& vouched, const Policy& policy) {
  std::vector<Conflict> conflicts;
  absl::flat_hash_set<PopId> paired;  // Conflicts with no PoP in common need one excuse each.
  ForEachConflict(discs, policy.location_slack_km, [&](const Conflict& conflict) {
    conflicts.push_back(conflict);
    if (!paired.contains(conflict.a) && !paired.contains(conflict.b)) {
      paired.insert({conflict.a, conflict.b});
    }
    if (paired.size() / 2 > excusable || (vouched[conflict.a] && vouched[conflict.b])) {
      conflicts.clear();
    }
    return !conflicts.empty();
  });
  return conflicts;
}

// As AssignBlame, but a conflict with a vouched-for PoP is always the other one's fault.
Blame BlameUnvouched(std::vector<Conflict> conflicts, const std::vector<bool>& vouched) {
  absl::flat_hash_set<PopId> certain;
  for (const Conflict& conflict : conflicts) {
    if (vouched[conflict.a]) certain.insert(conflict.b);
    if (vouched[conflict.b]) certain.insert(conflict.a);
  }
  std::erase_if(conflicts,
                [&](const Conflict& c) { return certain.contains(c.a) || certain.contains(c.b); });
  Blame blame = AssignBlame(conflicts);
  blame.fewest += certain.size();
  blame.pops.insert(blame.pops.end(), certain.begin(), certain.end());
  std::ranges::sort(blame.pops);
  return blame;
}

}  // namespace

Vetting VetPops(const Inventory& pops, const Aggregate& probes, const Policy& policy) {
  Suspects suspects;
  Vetting vetting = {.is_suspect = std::vector<bool>(pops.size())};
  const MeshCheck mesh = CheckMesh(pops, probes, policy);
  Accuse(AssignBlame(mesh.conflicts).pops, mesh.conflicts, std::nullopt, suspects);
  for (const auto& [pop, suspect] : suspects) vetting.is_suspect[pop] = true;

  // Each target is judged with only the mesh's suspects set aside. Otherwise one target's excuses
  // would add to the next one's, until real anycast was excused too.
  const auto excusable = [&](size_t crowd) {
    return (crowd + policy.pops_per_excused_dissenter / 2) / policy.pops_per_excused_dissenter;
  };
  for (const ProbedAddress& target : probes.addresses) {
    if (excusable(target.measurements.size()) == 0) continue;
    const std::vector<Disc> discs = Discs(target.measurements, pops, vetting.is_suspect);
    const size_t excuses = excusable(discs.size());
    const std::vector<Conflict> conflicts =
        ExcusableConflicts(discs, excuses, mesh.vouched, policy);
    if (const Blame blame = BlameUnvouched(conflicts, mesh.vouched); blame.fewest <= excuses) {
      Accuse(blame.pops, conflicts, target.address, suspects);
    }
  }

  for (const auto& [pop, suspect] : suspects) {
    vetting.is_suspect[pop] = true;
    vetting.suspects.push_back(suspect);
  }
  return vetting;
}

}  // namespace uptier
