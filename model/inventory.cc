#include "model/inventory.h"

#include <algorithm>

#include "base/runs.h"
#include "base/text.h"

namespace uptier {

Inventory::Inventory(std::vector<Pop> pops) : pops_(std::move(pops)) {
  std::ranges::sort(pops_, {}, [](const Pop& pop) { return FoldCase(pop.name); });
  absl::flat_hash_map<std::string, uint16_t> facilities;
  for (PopId id = 0; id < size(); ++id) {
    Pop& pop = pops_[id];
    if (pop.facility.empty()) pop.facility = pop.name;
    facility_ids_.push_back(facilities.try_emplace(FoldCase(pop.facility), id).first->second);
    ids_[pop.name] = id;
    ids_[FoldCase(pop.name)] = id;
    contour_names_.push_back(FoldCase(pop.contour));
  }
  SortAndDeduplicate(contour_names_);
  if (contour_names_.empty()) contour_names_.emplace_back();
  for (const Pop& pop : pops_) contour_ids_.push_back(*RequireContour(pop.contour));

  // The anycast check takes dozens of distances for each address. This many PoPs' fit into 2 MB.
  constexpr size_t kMostPopsTabled = 512;
  if (pops_.size() > kMostPopsTabled) return;
  for (const Pop& a : pops_) {
    for (const Pop& b : pops_)
      km_.push_back(a.location && b.location ? a.location->KmTo(*b.location) : 0);
  }
}

PopId Inventory::Find(string_view name) const {
  auto found = ids_.find(name);
  if (found == ids_.end()) found = ids_.find(FoldCase(name));
  return found == ids_.end() ? kNoPop : found->second;
}

absl::StatusOr<PopId> Inventory::Require(string_view name) const {
  if (const PopId id = Find(name); id != kNoPop) return id;
  std::vector<std::string> names;
  names.reserve(pops_.size());
  for (const Pop& pop : pops_) names.push_back(pop.name);
  return absl::NotFoundError(
      absl::StrCat("PoP ", Quote(name), " is not in the inventory", DidYouMean(name, names)));
}

bool Inventory::AnyHasCapacity() const {
  return std::ranges::any_of(pops_, [](const Pop& pop) { return pop.capacity.has_value(); });
}

absl::StatusOr<ContourId> Inventory::RequireContour(string_view name) const {
  const std::string folded = FoldCase(name);
  const auto found = std::ranges::lower_bound(contour_names_, folded);
  if (found != contour_names_.end() && *found == folded) return found - contour_names_.begin();
  return absl::NotFoundError(
      absl::StrCat("no PoP is in contour ", Quote(name), DidYouMean(name, contour_names_)));
}

Inventory Inventory::Only(ContourId contour) const {
  std::vector<Pop> members;
  for (PopId id = 0; id < size(); ++id) {
    if (ContourOf(id) == contour) members.push_back(pops_[id]);
  }
  return Inventory(std::move(members));
}

}  // namespace uptier
