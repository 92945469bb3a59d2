#include "base/web_names.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/ip.h"
#include "base/stable_hash.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr size_t kMaxHostnameBytes = 253;
constexpr size_t kMaxLabelBytes = 63;
constexpr size_t kMaxTargetBytes = 2048;

bool IsLabel(string_view label) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  return !label.empty() && label.size() <= kMaxLabelBytes && label.front() != '-' &&
         label.back() != '-' && std::ranges::all_of(label, allowed);
}

bool IsNumber(string_view label) { return std::ranges::all_of(label, absl::ascii_isdigit); }

// `also` lists what is allowed beside the characters of a path in RFC 3986.
absl::Status CheckTarget(string_view target, string_view also) {
  if (!absl::StartsWith(target, "/")) return BadInput(Quote(target), " must begin with /");
  if (target.size() > kMaxTargetBytes) {
    return BadInput(Quote(target), " is longer than ", Count(kMaxTargetBytes, "byte"));
  }
  for (const char c : target) {
    if (absl::ascii_isalnum(c) || absl::StrContains("/-._~%!$&'()*+,;=:@", c) ||
        absl::StrContains(also, c)) {
      continue;
    }
    // The further bytes of a character in UTF-8 begin with the bits 10.
    std::string escaped;
    for (size_t i = target.find(c);
         escaped.empty() || (i < target.size() && (target[i] & 0xc0) == 0x80); ++i)
      absl::StrAppendFormat(&escaped, "%%%02X", static_cast<uint8_t>(target[i]));
    return BadInput(Quote(target), " has a character that must be written as ", escaped);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::string> ParseHostname(string_view text) {
  const string_view name = absl::StripSuffix(text, ".");
  if (!IsAscii(name)) return BadInput(Quote(text), " must be in its ASCII form, with xn--");
  if (IsWildcard(name)) return BadInput(Quote(text), " is a wildcard, and one hostname is needed");
  const std::vector<string_view> labels = absl::StrSplit(name, '.');
  if (name.size() > kMaxHostnameBytes || !LooksLikeHostname(name) ||
      !std::ranges::all_of(labels, IsLabel)) {
    return BadInput(Quote(text), " is not a hostname, such as www.example.com");
  }
  return absl::AsciiStrToLower(name);
}

absl::StatusOr<std::string> ParseSiteName(string_view text) {
  if (!absl::StrContains(text, '*')) return ParseHostname(text);
  if (!IsAscii(text)) return BadInput(Quote(text), " must be in its ASCII form, with xn--");
  if (!IsWildcard(text) || absl::StrContains(text.substr(1), '*'))
    return BadInput(Quote(text),
                    " may have a * only as its whole first label, as in *.example.com");
  const absl::StatusOr<std::string> suffix = ParseHostname(text.substr(2));
  if (!suffix.ok() || !ParseHostname(RequestableName(text)).ok()) {
    return BadInput(Quote(text),
                    " needs a hostname of at least two labels after the *, as in *.example.com");
  }
  return "*." + *suffix;
}

std::vector<std::string> WildcardsOver(string_view name) {
  std::vector<std::string> wildcards;
  if (IsWildcard(name)) name.remove_prefix(2);
  for (size_t dot = name.find('.'); dot != name.rfind('.'); dot = name.find('.', dot + 1))
    wildcards.push_back(absl::StrCat("*", name.substr(dot)));
  return wildcards;
}

std::string RequestableName(string_view name) {
  return IsWildcard(name) ? absl::StrCat("www", name.substr(1)) : std::string(name);
}

bool LooksLikeHostname(string_view text) {
  const std::vector<string_view> labels = absl::StrSplit(absl::StripSuffix(text, "."), '.');
  // "192.0.2.x" is a mistyped address.
  const bool nearly_ipv4 = labels.size() == 4 && std::ranges::count_if(labels, IsNumber) >= 3;
  return labels.size() >= 2 && !nearly_ipv4 && !absl::StrContains(text, ':') &&
         !labels.back().empty() && absl::ascii_isalpha(labels.back().front());
}

absl::Status CheckUrlPath(string_view path) { return CheckTarget(path, ""); }

absl::Status CheckSentPath(string_view path) { return CheckTarget(path, "[]|^"); }

absl::StatusOr<Url> Url::Parse(string_view text) {
  string_view rest = text.substr(0, text.find_first_of("?#"));
  for (const string_view scheme : {"http://", "https://"}) {
    if (absl::StartsWithIgnoreCase(rest, scheme)) rest.remove_prefix(scheme.size());
  }
  const string_view authority = rest.substr(0, rest.find('/'));
  rest.remove_prefix(authority.size());
  Url url = {.path = rest.empty() ? "/" : std::string(rest)};
  ASSIGN_OR_RETURN(url.hostname, ParseHostname(authority.substr(0, authority.find(':'))));
  RETURN_IF_ERROR(CheckSentPath(url.path));
  return url;
}

std::string DnsLabel(string_view name) {
  constexpr size_t kLongestStem = 32;
  std::string label = FoldCase(name);
  if (label.size() <= kLongestStem && IsLabel(label) && !absl::StrContains(label, '_'))
    return label;

  const uint64_t hash = StableHash(label);
  std::erase_if(label, [](char c) { return !absl::ascii_isalnum(c); });
  label.resize(std::min(label.size(), kLongestStem / 2));
  return absl::StrFormat("%s-%012x", label.empty() ? "pop" : label, hash >> 16);
}

}  // namespace uptier
