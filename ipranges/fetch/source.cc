#include "ipranges/fetch/source.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/net/url.h"
#include "base/text.h"
#include "ipranges/catalogue.h"
#include "ipranges/feeds/feed.h"

namespace uptier {

std::vector<FeedSource> FeedSource::Defaults() {
  return {
      {"aws", {"https://ip-ranges.amazonaws.com/ip-ranges.json"}},
      {"azure", {"https://www.microsoft.com/en-us/download/details.aspx?id=56519"}},
      {"gcp", {"https://www.gstatic.com/ipranges/cloud.json"}},
      {"oci", {"https://docs.oracle.com/iaas/tools/public_ip_ranges.json"}},
  };
}

absl::StatusOr<FeedSource> FeedSource::Make(string_view vendor, std::vector<std::string> urls) {
  RETURN_IF_ERROR(CheckVendorName(vendor));
  FeedSource source = {VendorName(vendor), std::move(urls)};
  for (const std::string& url : source.urls) {
    if (ResolveUrl(url, url).empty()) return BadInput(Quote(url), " is not an http or https URL");
  }
  if (!source.urls.empty()) return source;
  for (FeedSource& cloud : Defaults()) {
    if (cloud.vendor == source.vendor) return std::move(cloud);
  }
  return BadInput("feed ", Quote(vendor),
                  " needs a URL: only aws, azure, gcp and oci have their own");
}

std::string FeedSource::FileName() const {
  const bool cloud = std::ranges::count(Defaults(), vendor, &FeedSource::vendor) > 0;
  return vendor + (cloud ? ".json" : ".csv");
}

std::string FindAzureLink(string_view page) {
  constexpr string_view kName = "ServiceTags_Public_";
  // The link may sit inside a script, with its slashes escaped.
  const std::string plain =
      absl::StrReplaceAll(page, {{"\\/", "/"}, {"\\u002F", "/"}, {"\\u002f", "/"}, {"&amp;", "&"}});
  // The name ends in a date. A mention of the bare name ranks below a link to the same file.
  const auto rank = [&](string_view word) {
    return std::pair(word.substr(word.find(kName)).substr(0, kName.size() + 8),
                     absl::StrContains(word, '/'));
  };
  string_view best;
  for (const string_view word : absl::StrSplit(plain, absl::ByAnyChar("\"'<> \t\r\n\\"))) {
    if (absl::StrContains(word, kName) && absl::StrContains(word, ".json") &&
        (best.empty() || rank(word) > rank(best))) {
      best = word;
    }
  }
  return std::string(best);
}

}  // namespace uptier
