#include "edge/table/tier_headers.h"

namespace uptier::table {
namespace {

bool Consume(string_view& text, string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

string_view TakeUntil(string_view& text, string_view ends) {
  const string_view taken = text.substr(0, text.find_first_of(ends));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<KnownPurges> ParsePurges(string_view list) {
  const std::optional<uint64_t> serial = ParseNumber(TakeItem(list));
  const std::optional<uint64_t> hard = ParseNumber(TakeItem(list));
  const std::optional<uint64_t> soft = ParseNumber(TakeItem(list));
  if (!serial || !hard || !soft) return std::nullopt;
  return KnownPurges{*serial, {*hard, *soft}};
}

}  // namespace

HopHeader HopHeader::Parse(string_view value) {
  HopHeader header = {.kind = TakeUntil(value, "; ")};
  if (Consume(value, ";purges=")) header.purges = ParsePurges(TakeUntil(value, "; "));
  TakeUntil(value, " ");  // Parameters of a later release.
  if (!Consume(value, " lookup=")) return {};
  header.lookup = TakeUntil(value, " ");
  if (Consume(value, " ip=")) {
    const string_view real_ip = TakeUntil(value, " ");
    if (Consume(value, " for=")) header.forwarded = {real_ip, value};
  }
  return header;
}

std::string HopHeader::ToString() const {
  std::string text(kind);
  if (purges) {
    text.append(";purges=").append(std::to_string(purges->serial));
    text.append(",").append(std::to_string(purges->covering.hard));
    text.append(",").append(std::to_string(purges->covering.soft));
  }
  text.append(" lookup=").append(lookup);
  if (forwarded)
    text.append(" ip=").append(forwarded->real_ip).append(" for=").append(forwarded->forwarded_for);
  return text;
}

}  // namespace uptier::table
