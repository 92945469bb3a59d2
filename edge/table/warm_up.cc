#include "edge/table/warm_up.h"

#include "edge/table/warm_up_rule.h"

namespace uptier::table {
namespace {

int64_t EndOf(const Request& request, Role role, const Snapshot& table) {
  if (role == Role::kFormerPop) return request.site().former_until;
  return Decode<FormerRingRecord>(table.Find(FormerRingRecord::kKey)).until;
}

int AddLosses(const Request& request, Role role, const Snapshot& table, int losses) {
  return request.node().tallies.Add(Key{role == Role::kFormerPop ? "p" : "n", request.site_name()},
                                    EndOf(request, role, table), losses, kMostLosses);
}

}  // namespace

std::vector<Stage> FormerHolders(const Request& request, const Snapshot& table) {
  const SiteRecord& site = request.site();
  std::vector<Stage> stages;
  // A hub's misses go to the upper tier, which has the objects.
  if (site.upper_tier == 0 || !site.via.empty() || request.own_pop().empty()) return stages;
  // An edge with no module purges by the key alone, so a purge that this node has yet to hear of
  // would not reach the former holder.
  if (request.is_ahead_by_key()) return stages;
  const auto add = [&](Role role, string_view pop) {
    if (request.node().UnixSeconds() >= EndOf(request, role, table)) return;
    Stage stage = {role, std::string(pop)};
    if (NodesOf(stage, table).is_out == 0) stages.push_back(std::move(stage));
  };
  add(Role::kFormerNode, request.own_pop());
  add(Role::kFormerPop, site.former);
  return stages;
}

bool StillPays(const Request& request, const Stage& former, const Snapshot& table) {
  return AddLosses(request, former.role, table, 0) < kMostLosses;
}

void NoteCopyResult(const Request& request, const Stage& former, CopyResult result) {
  const int losses = result == CopyResult::kHeld      ? -kGainOfCopy
                     : result == CopyResult::kNotHeld ? 1
                                                      : kLossOfNoAnswer;
  AddLosses(request, former.role, *request.node().table.Last(), losses);
}

}  // namespace uptier::table
