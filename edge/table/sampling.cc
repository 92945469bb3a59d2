#include "edge/table/sampling.h"

namespace uptier::table {
namespace {

constexpr uint64_t kUrlsPerSample = 32;

// The nodes' periods begin together, so they tend to choose the same URLs in each.
constexpr int64_t kPeriodSeconds = 5;
constexpr int kSamplesPerPeriod = 2;
constexpr int kTimingsPerPeriod = 4;

bool IsInSample(const Request& request) { return UrlHash(request) % kUrlsPerSample == 0; }

bool TakeTurn(const Request& request, string_view kind, int most) {
  uptier_node& node = request.node();
  return node.tallies.Add(Key{kind, request.site_name()}, node.UnixSeconds() / kPeriodSeconds, 1,
                          most + 1) <= most;
}

}  // namespace

uint64_t UrlHash(const Request& request) {
  return Hash(request.target(), Hash(request.hostname(), 0));
}

bool TakesAsSample(const Request& request) {
  return request.site().samples_misses != 0 && !request.site().via.empty() && IsInSample(request) &&
         TakeTurn(request, "s", kSamplesPerPeriod);
}

// URLs of the sample have turns of their own, so that the primary reports those that others do.
bool TakesTiming(const Request& request) {
  return request.site().times_fetches != 0 && request.is_read() &&
         TakeTurn(request, IsInSample(request) ? "t" : "u", kTimingsPerPeriod);
}

}  // namespace uptier::table
