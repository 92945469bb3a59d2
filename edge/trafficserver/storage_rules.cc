#include "edge/trafficserver/storage_rules.h"

namespace uptier::trafficserver {
namespace {

using table::ParseNumber;
using table::ValueOf;

// Returns a number of seconds, cut down so that sums of them cannot overflow.
std::optional<int64_t> ParseSeconds(string_view text) {
  const std::optional<uint64_t> number = ParseNumber(text);
  if (!number) return std::nullopt;
  return static_cast<int64_t>(std::min<uint64_t>(*number, UINT32_MAX));
}

// Returns the seconds that a directive of Cache-Control gives, if there is one of that name.
std::optional<int64_t> SecondsOf(Fields reply, string_view directive) {
  const std::string control = table::JoinedValues(reply, "Cache-Control");
  for (string_view rest = control; !rest.empty();) {
    string_view item = table::TakeItem(rest);
    if (table::SameName(table::TakeItem(item, "="), directive))
      return ParseSeconds(table::TakeItem(item, "=\""));
  }
  return std::nullopt;
}

}  // namespace

bool SitesMayStore(Fields reply) {
  if (!ValueOf(reply, "Set-Cookie").empty()) return false;
  if (const string_view expires = ValueOf(reply, "X-Accel-Expires"); !expires.empty())
    return expires != "0" && IsFreshByAccelExpires(reply, 0, 0).has_value();
  return SecondsOf(reply, "max-age") || SecondsOf(reply, "s-maxage") ||
         !ValueOf(reply, "Expires").empty();
}

std::optional<bool> IsFreshByAccelExpires(Fields stored, int64_t received, int64_t now) {
  const string_view value = ValueOf(stored, "X-Accel-Expires");
  const bool is_time = value.starts_with('@');
  const std::optional<int64_t> seconds = ParseSeconds(value.substr(is_time ? 1 : 0));
  if (!seconds) return std::nullopt;
  const int64_t born = received - ParseSeconds(ValueOf(stored, "Age")).value_or(0);
  return now <= (is_time ? *seconds : born + *seconds);
}

int64_t MostAgeOnError(Fields stored) {
  const std::optional<int64_t> beyond = SecondsOf(stored, "stale-if-error");
  return beyond ? SecondsOf(stored, "max-age").value_or(0) + *beyond : -1;
}

bool IsEarlyRange(string_view range) {
  constexpr string_view kUnit = "bytes=";
  constexpr uint64_t kMostBytesToWaitFor = 8 << 20;  // As in nginx's sites mode.
  if (!range.starts_with(kUnit)) return false;
  range.remove_prefix(kUnit.size());
  return ParseNumber(range.substr(0, range.find('-'))).value_or(UINT64_MAX) < kMostBytesToWaitFor;
}

void UncacheableUrls::Note(uint64_t url, bool is_cacheable) {
  std::atomic<uint64_t>& slot = slots_[url % kSlots];
  if (!is_cacheable) {
    slot = url;
  } else if (slot == url) {
    slot = 0;
  }
}

}  // namespace uptier::trafficserver
