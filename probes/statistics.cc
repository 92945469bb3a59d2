#include "probes/statistics.h"

#include <algorithm>
#include <cmath>

namespace uptier {
namespace {

// A round trip is close above another if it is within either of these, which cover the jitter of an
// idle path.
constexpr float kCloseMs = 1;
constexpr float kCloseShare = 0.1F;

constexpr size_t kValuesPerSupporter = 20;

// Returns the normal deviate that is as unlikely as `f` is in the F distribution with these degrees
// of freedom, by Paulson's approximation.
double DeviateOfF(double f, double between_freedom, double within_freedom) {
  const double between = 2 / (9 * between_freedom);
  const double within = 2 / (9 * within_freedom);
  const double root = std::cbrt(f);
  return ((1 - within) * root - (1 - between)) / std::sqrt(between + within * root * root);
}

constexpr size_t kFewValues = 12;

// A few values are sorted with no branch on their order, which cannot be predicted.
void SortValues(std::span<float> values) {
  if (values.size() > kFewValues) {
    std::ranges::sort(values);
    return;
  }
  for (size_t next = 1; next < values.size(); ++next) {
    float carried = values[next];
    for (float& value : values.first(next)) {
      const float lower = std::min(value, carried);
      carried = std::max(value, carried);
      value = lower;
    }
    values[next] = carried;
  }
}

}  // namespace

float Median(std::span<float> values) {
  SortValues(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

float QuickMedian(std::span<float> values) {
  if (values.size() <= 4) return Median(values);
  const auto lower = values.begin() + (std::ssize(values) - 1) / 2;
  // Ages often have one value, but for a few.
  if (2 * std::ranges::count(values, *lower) > std::ssize(values)) return *lower;
  if (values.size() <= kFewValues) return Median(values);
  std::ranges::nth_element(values, lower);
  return values.size() % 2 == 1 ? *lower
                                : (*lower + *std::min_element(lower + 1, values.end())) / 2;
}

float SupportedLeast(std::span<float> round_trips) {
  SortValues(round_trips);
  const size_t needed = std::max<size_t>(2, round_trips.size() / kValuesPerSupporter);
  for (size_t i = 0; i + needed <= round_trips.size(); ++i) {
    const float ms = round_trips[i];
    const float supporter = round_trips[i + needed - 1];
    if (i == needed || supporter - ms <= std::max(kCloseMs, kCloseShare * ms)) return ms;
    // A route that flaps gives clusters, which may be loose and still stand far apart.
    if (supporter - ms <= kCloseShare * round_trips.back()) return supporter;
  }
  return round_trips.back();
}

float Repeatability(std::span<const std::vector<float>> groups) {
  std::vector<float> all;
  for (const std::vector<float>& group : groups) all.insert(all.end(), group.begin(), group.end());
  if (groups.size() < 2 || all.size() < 2 * groups.size()) return 0;
  std::ranges::sort(all);

  // Ranks are counted from the middle, so they sum to zero. Equal values share their mean rank.
  const auto rank_of = [&](float value) {
    const auto equal = std::ranges::equal_range(all, value);
    return static_cast<double>((equal.begin() - all.begin()) - (all.end() - equal.end())) / 2;
  };
  double total = 0;
  double between = 0;
  for (const std::vector<float>& group : groups) {
    double sum = 0;
    for (const float value : group) {
      const double rank = rank_of(value);
      sum += rank;
      total += rank * rank;
    }
    between += sum * sum / static_cast<double>(group.size());
  }
  const auto between_freedom = static_cast<double>(groups.size() - 1);
  const auto within_freedom = static_cast<double>(all.size() - groups.size());
  const double within = total - between;
  // Real timings never repeat exactly, so such values are copies of one measurement.
  if (within < 1e-6) return 0;
  const double f = (between / between_freedom) / (within / within_freedom);
  return static_cast<float>(DeviateOfF(f, between_freedom, within_freedom));
}

}  // namespace uptier
