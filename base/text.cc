#include "base/text.h"

#include <algorithm>
#include <array>
#include <bit>
#include <clocale>
#include <cstring>
#include <cwctype>
#include <numeric>
#include <optional>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"

namespace uptier {
namespace {

constexpr size_t kMaxQuotedBytes = 60;

bool IsContinuationByte(char byte) { return (byte & 0xC0) == 0x80; }

// Removes the first code point from `text` and returns it. Returns nullopt if the bytes are not
// UTF-8.
std::optional<char32_t> ConsumeCodePoint(string_view& text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const size_t length = lead < 0x80 ? 1 : std::countl_one(lead);
  if ((lead >= 0x80 && length < 2) || length > 4 || length > text.size()) return std::nullopt;
  char32_t code = length == 1 ? lead : lead & (0x7FU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if (!IsContinuationByte(byte)) return std::nullopt;
    code = code << 6 | (byte & 0x3F);
  }
  constexpr char32_t kSmallestOfLength[] = {0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kSmallestOfLength[length] || code > 0x10FFFF || surrogate) return std::nullopt;
  text.remove_prefix(length);
  return code;
}

void AppendCodePoint(char32_t code, std::string& out) {
  if (code < 0x80) {
    out += static_cast<char>(code);
    return;
  }
  const int trailing = 1 + static_cast<int>(code >= 0x800) + static_cast<int>(code >= 0x10000);
  out += static_cast<char>(0xFF80U >> trailing | code >> 6 * trailing);
  for (int i = trailing - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

size_t EditDistance(string_view a, string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

string_view Trim(string_view text) {
  const auto is_plain = [](char byte) { return byte > ' ' && byte <= '~'; };
  while (!text.empty() && !(is_plain(text.front()) && is_plain(text.back()))) {
    const size_t before = text.size();
    text = absl::StripAsciiWhitespace(text);
    for (const string_view blank : {"\u00A0", "\u200B", "\u202F", "\uFEFF"}) {
      text = absl::StripSuffix(absl::StripPrefix(text, blank), blank);
    }
    if (text.size() == before) break;
  }
  return text;
}

std::string FoldCase(string_view text) {
  // A locale of our own, so that the user's cannot change which names are equal.
  static const locale_t kUnicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (IsAscii(text) || kUnicode == nullptr) return absl::AsciiStrToLower(text);
  std::string folded;
  while (!text.empty()) {
    const std::optional<char32_t> code = ConsumeCodePoint(text);
    if (!code) return absl::StrCat(folded, text);
    AppendCodePoint(towlower_l(*code, kUnicode), folded);
  }
  return folded;
}

bool IsAscii(string_view text) {
  // This reads several words at a time, since every byte of every input passes through here.
  uint64_t all_bits = 0;
  for (std::array<uint64_t, 4> words{}; text.size() >= sizeof words;
       text.remove_prefix(sizeof words)) {
    std::memcpy(words.data(), text.data(), sizeof words);
    all_bits |= words[0] | words[1] | words[2] | words[3];
  }
  for (const char byte : text) all_bits |= static_cast<uint8_t>(byte);
  return (all_bits & 0x8080'8080'8080'8080) == 0;
}

bool IsUtf8(string_view text) {
  while (!text.empty()) {
    if (!ConsumeCodePoint(text)) return false;
  }
  return true;
}

bool HasControlCharacter(string_view text) {
  return std::ranges::any_of(text, absl::ascii_iscntrl);
}

std::string Quote(string_view text) {
  size_t length = std::min(text.size(), kMaxQuotedBytes);
  while (length > 0 && length < text.size() && IsContinuationByte(text[length])) --length;
  const string_view shown = text.substr(0, length);
  return absl::StrCat("\"", IsUtf8(shown) ? absl::Utf8SafeCEscape(shown) : absl::CEscape(shown),
                      length < text.size() ? "...\"" : "\"");
}

std::string WithCommas(int64_t number) {
  std::string text = absl::StrCat(number);
  const size_t sign = number < 0 ? 1 : 0;
  for (size_t end = text.size(); end > sign + 3; end -= 3) text.insert(end - 3, 1, ',');
  return text;
}

std::string Count(size_t number, string_view noun) {
  const bool sibilant = absl::EndsWith(noun, "s") || absl::EndsWith(noun, "x");
  const string_view plural = sibilant ? "es" : "s";
  return absl::StrCat(WithCommas(static_cast<int64_t>(number)), " ", noun,
                      number == 1 ? "" : plural);
}

std::string DidYouMean(string_view typed, std::span<const std::string> known) {
  const std::string folded = FoldCase(typed.substr(0, kMaxQuotedBytes));
  const std::string* closest = nullptr;
  size_t best = folded.size() / 2 + 1;
  for (const std::string& name : known) {
    if (const size_t distance = EditDistance(folded, FoldCase(name)); distance < best) {
      best = distance;
      closest = &name;
    }
  }
  return closest == nullptr ? "" : absl::StrCat("; did you mean ", Quote(*closest), "?");
}

}  // namespace uptier
