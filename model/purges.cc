#include "model/purges.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/purge/purge_key.h"
#include "base/text.h"
#include "base/web_names.h"

namespace uptier {
namespace {

uint64_t NextGeneration(const Purges& purges, absl::Time now) {
  return std::max<uint64_t>(purges.newest() + 1, absl::ToUnixMicros(now));
}

}  // namespace

uint64_t Purges::newest() const {
  uint64_t newest = all;
  for (const auto& [path, generation] : urls) newest = std::max(newest, generation);
  return newest;
}

void Purges::PurgeAll(absl::Time now) { *this = {.all = NextGeneration(*this, now)}; }

void Purges::PurgeUrl(const std::string& path, absl::Time now) {
  const uint64_t generation = NextGeneration(*this, now);
  urls[path] = generation;
  if (urls.size() > kMaxUrls) *this = {.all = generation};
}

void Purges::Merge(const Purges& other) {
  all = std::max(all, other.all);
  for (const auto& [path, generation] : other.urls) urls[path] = std::max(urls[path], generation);
  std::erase_if(urls, [&](const auto& url) { return url.second <= all; });
  if (urls.size() > kMaxUrls) *this = {.all = newest()};
}

void PurgeLog::Add(const Entry& entry) {
  if (entry.serial > horizon_) newest_first_.Set(~entry.serial, entry);
}

void PurgeLog::DropOldest(size_t count) {
  for (; count > 0; --count) {
    horizon_ = newest_first_.back().second.serial;
    newest_first_.Erase(~horizon_);
  }
}

void PurgeLog::Inherit(const PurgeLog& earlier) {
  if (earlier.size() == 0 || earlier.newest_first_.begin()->second.serial <= horizon_) return;
  newest_first_ = earlier.newest_first_;
  for (const auto& [key, entry] : earlier.newest_first_.From(~horizon_)) newest_first_.Erase(key);
}

std::vector<PurgeLog::Entry> PurgeLog::After(uint64_t serial) const {
  std::vector<Entry> entries;
  for (const auto& [key, entry] : newest_first_) {
    if (entry.serial <= serial) break;
    entries.push_back(entry);
  }
  std::ranges::reverse(entries);
  return entries;
}

uint64_t PurgeLog::SerialAt(uint64_t version) const {
  for (const auto& [key, entry] : newest_first_) {
    if (entry.version <= version) return entry.serial;
  }
  return 0;
}

absl::StatusOr<PurgeTarget> PurgeTarget::ParseSite(string_view text) {
  ASSIGN_OR_RETURN(std::string name, ParseSiteName(text));
  return PurgeTarget{Kind::kSite, std::move(name)};
}

absl::StatusOr<PurgeTarget> PurgeTarget::ParseUrl(string_view text) {
  ASSIGN_OR_RETURN(Url url, Url::Parse(text));
  if (absl::EndsWith(url.path, "*")) {
    return BadInput(Quote(text),
                    " ends in *, but a URL names a whole path, with no patterns: leave out the *, "
                    "and purge it with --prefix, or as one of `prefixes`");
  }
  return PurgeTarget{Kind::kUrl, std::move(url.hostname), std::move(url.path)};
}

absl::StatusOr<PurgeTarget> PurgeTarget::ParsePrefix(string_view text) {
  if (text.find_first_of("?#") != string_view::npos) {
    return BadInput("prefix ", Quote(text),
                    " has a query or a fragment, but a prefix covers its paths with any query");
  }
  if (absl::StrContains(text, '*')) {
    return BadInput("prefix ", Quote(text),
                    " has a *, but a prefix is one hostname and the start of a path, with no "
                    "patterns");
  }
  ASSIGN_OR_RETURN(Url url, Url::Parse(text));
  // Paths are compared once decoded, so half an escape would match none of them.
  if (!DecodedPath(url.path))
    return BadInput("prefix ", Quote(text), " has a % that does not begin an escape, such as %20");
  return PurgeTarget{Kind::kPrefix, std::move(url.hostname), std::move(url.path)};
}

absl::StatusOr<PurgeTarget> PurgeTarget::ParseTag(string_view text) {
  if (text.empty() || text.size() > kMaxTagBytes)
    return BadInput("tag ", Quote(text), " must have from 1 to ", Count(kMaxTagBytes, "byte"));
  if (!std::ranges::all_of(text, [](char c) { return absl::ascii_isgraph(c) && c != ','; }))
    return BadInput("tag ", Quote(text), " must be printable ASCII, with no comma or space");
  return PurgeTarget{.kind = Kind::kTag, .text = std::string(text)};
}

PurgeLog::Entry PurgeTarget::ToEntry() const {
  if (kind == Kind::kSite) return {.key = kWholeSiteKey, .soft = soft};
  if (kind == Kind::kTag) return {.key = TagKey(text), .soft = soft};
  const std::string url = ComparedUrl(hostname, text);
  if (kind == Kind::kUrl) return {.key = UrlKey(url), .soft = soft};
  return {.key = PrefixKey(url), .prefix_bytes = static_cast<uint32_t>(url.size()), .soft = soft};
}

std::string PurgeTarget::ToString() const {
  return absl::StrCat(kind == Kind::kPrefix ? "prefix " : "", kind == Kind::kTag ? "tag " : "",
                      hostname, text, soft ? " (soft)" : "");
}

}  // namespace uptier
