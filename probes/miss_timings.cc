#include "probes/miss_timings.h"

#include <algorithm>
#include <limits>
#include <set>

#include "probes/statistics.h"

namespace uptier {
namespace {

// Tukey's median polish settles within a few sweeps.
constexpr int kSweeps = 8;

// A first byte within the clock's resolution is still an answer, where 0 would mean a loss.
constexpr float kLeastMs = 0.5;

}  // namespace

void MissTimings::Add(PopId pop, uint64_t url, float ms, absl::Time now) {
  if (urls_.size() >= kMostUrls && !urls_.contains(url)) {
    urls_.erase(std::ranges::min_element(urls_, {}, [](const auto& entry) {
      return std::pair(entry.second.least_ms.size(), entry.second.first_fetched);
    }));
  }
  float& least =
      urls_.try_emplace(url, Url{now}).first->second.least_ms.try_emplace(pop, ms).first->second;
  least = std::min(least, ms);
}

std::vector<uint64_t> MissTimings::Linked() const {
  std::vector<std::pair<uint64_t, const Url*>> rest;
  for (const auto& [hash, url] : urls_) {
    if (url.least_ms.size() > 1) rest.emplace_back(hash, &url);
  }
  std::ranges::stable_sort(rest, std::greater(),
                           [](const auto& entry) { return entry.second->least_ms.size(); });
  std::vector<uint64_t> linked;
  std::set<PopId> pops;
  const auto link = [&](const auto& entry) {
    const auto is_known = [&](const auto& fetch) { return pops.contains(fetch.first); };
    if (!pops.empty() && std::ranges::none_of(entry.second->least_ms, is_known)) return false;
    for (const auto& [pop, ms] : entry.second->least_ms) pops.insert(pop);
    linked.push_back(entry.first);
    return true;
  };
  while (std::erase_if(rest, link) > 0) continue;
  return linked;
}

std::map<PopId, float> MissTimings::Take(size_t least_pops, PopId needed, absl::Time now) {
  std::erase_if(urls_,
                [&](const auto& url) { return url.second.first_fetched < now - kLongestHeld; });
  const std::vector<uint64_t> linked = Linked();
  std::map<PopId, float> pop_parts;
  float least_url_part = 0;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    std::map<PopId, std::vector<float>> rests;
    least_url_part = std::numeric_limits<float>::max();
    for (const uint64_t hash : linked) {
      // In the first sweep, a URL is measured by the PoPs that earlier URLs have placed.
      const std::map<PopId, float>& fetches = urls_.at(hash).least_ms;
      std::vector<float> parts;
      for (const auto& [pop, ms] : fetches) {
        if (pop_parts.empty()) pop_parts[pop] = 0;
        if (pop_parts.contains(pop)) parts.push_back(ms - pop_parts[pop]);
      }
      const float url_part = Median(parts);
      least_url_part = std::min(least_url_part, url_part);
      for (const auto& [pop, ms] : fetches) {
        rests[pop].push_back(ms - url_part);
        pop_parts.try_emplace(pop, ms - url_part);
      }
    }
    for (auto& [pop, times] : rests) pop_parts[pop] = Median(times);
  }
  if (pop_parts.size() < least_pops || (needed != kNoPop && !pop_parts.contains(needed))) return {};
  for (const uint64_t hash : linked) urls_.erase(hash);
  for (auto& [pop, ms] : pop_parts) ms = std::max(ms + least_url_part, kLeastMs);
  return pop_parts;
}

}  // namespace uptier
