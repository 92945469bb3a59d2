#include "edge/table/tier_headers.h"

#include "base/purge/purge_key.h"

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

void AppendEscaped(string_view text, std::string& word) {
  constexpr string_view kDigits = "0123456789ABCDEF";
  for (const unsigned char c : text) {
    if (c > ' ' && c != '%' && c != ',' && c != ';') {
      word += static_cast<char>(c);
    } else {
      word += {'%', kDigits[c / 16], kDigits[c % 16]};
    }
  }
}

}  // namespace

std::string EncodeOriginals(Fields fields) {
  std::string word;
  for (const uptier_field& field : fields) {
    AppendEscaped(View(field.name), word.append(word.empty() ? "" : ","));
    AppendEscaped(View(field.value), word.append(":"));
  }
  return word;
}

std::vector<std::pair<std::string, std::string>> DecodeOriginals(string_view word) {
  std::vector<std::pair<std::string, std::string>> lines;
  for (string_view item; !(item = TakeItem(word, ",")).empty();) {
    const std::string line = Unescaped(item).value_or("");
    const size_t colon = line.find(':');
    if (colon != 0 && colon != std::string::npos && line.find_first_of("\r\n") == std::string::npos)
      lines.emplace_back(line.substr(0, colon), line.substr(colon + 1));
  }
  return lines;
}

HopHeader HopHeader::Parse(string_view value) {
  HopHeader header = {.kind = TakeUntil(value, "; ")};
  if (Consume(value, ";purges=")) header.purges = ParsePurges(TakeUntil(value, "; "));
  if (Consume(value, ";sent=")) header.originals = TakeUntil(value, "; ");
  if (Consume(value, ";as=")) header.role = TakeUntil(value, "; ");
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
  if (!originals.empty()) text.append(";sent=").append(originals);
  if (!role.empty()) text.append(";as=").append(role);
  text.append(" lookup=").append(lookup);
  if (forwarded)
    text.append(" ip=").append(forwarded->real_ip).append(" for=").append(forwarded->forwarded_for);
  return text;
}

}  // namespace uptier::table
