#include "ipranges/feeds/feed.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/text.h"
#include "ipranges/catalogue.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {
namespace {

constexpr size_t kMaxVendorBytes = 64;
constexpr size_t kMaxRegionBytes = 128;

struct JsonFormat {
  string_view vendor;
  bool (*matches)(const JsonValue& root);
  absl::Status (*parse)(const JsonDocument& json, FeedBuilder& feed);
  // True if the format has no regions, so that the vendor's name is only a label.
  bool front_doors = false;
};

constexpr JsonFormat kJsonFormats[] = {
    {"aws", IsAws, ParseAws},
    {"azure", IsAzure, ParseAzure},
    {"gcp", IsGcp, ParseGcp},
    {"oci", IsOci, ParseOci},
    {"cloudflare", IsCloudflare, ParseCloudflare, true},
    {"fastly", IsFastly, ParseFastly, true},
};

constexpr string_view kRangeFormats =
    "A range file is the JSON of AWS, Azure, GCP, Oracle, Cloudflare or Fastly, an RFC 8805 "
    "geofeed, or a list with one prefix on each line";

// Returns the error for an HTML or XML page. Mirrors save whatever the server sent, so the error
// quotes the page's own headline.
absl::Status RefuseMarkup(string_view source, string_view text) {
  const string_view start = text.substr(0, 4096);
  const std::string lower = absl::AsciiStrToLower(start);
  std::string headline;
  for (const string_view tag : {"<title>", "<code>", "<h1>"}) {
    const size_t at = lower.find(tag.data(), 0, tag.size());
    if (at == std::string::npos) continue;
    const string_view content = start.substr(at + tag.size());
    headline = absl::StrCat(" (", Quote(Trim(content.substr(0, content.find('<')))), ")");
    break;
  }
  return BadInput(source, ":1: this is an ", absl::StrContains(lower, "<html") ? "HTML" : "XML",
                  headline.empty() ? " page" : " error page", headline,
                  ", not a range file: download it again. ", kRangeFormats);
}

absl::StatusOr<Feed> ReadJsonFeed(const std::string& source, string_view text, string_view vendor,
                                  Warnings& warnings) {
  ASSIGN_OR_RETURN(const JsonDocument json, JsonDocument::Parse(source, text));
  for (const JsonFormat& format : kJsonFormats) {
    if (!format.matches(json.root())) continue;
    const std::string name = VendorName(vendor.empty() ? format.vendor : vendor);
    const bool taken = std::ranges::count(kJsonFormats, name, &JsonFormat::vendor) > 0;
    if (name != format.vendor && (taken || !format.front_doors)) {
      return BadInput(source, ":1: this is a range file of ", format.vendor, ", not of ", vendor);
    }
    FeedBuilder feed(source, name, warnings);
    RETURN_IF_ERROR(format.parse(json, feed));
    return std::move(feed).Finish();
  }
  return BadInput(source, ":1: this JSON lists no prefixes in a known format. ", kRangeFormats);
}

string_view FileStem(string_view path) {
  const string_view name = path.substr(path.rfind('/') + 1);
  return name.substr(0, name.find('.'));
}

}  // namespace

absl::Status CheckVendorName(string_view vendor) {
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; };
  if (vendor.empty() || vendor.size() > kMaxVendorBytes || !std::ranges::all_of(vendor, allowed)) {
    return BadInput(Quote(vendor), " is not a vendor's name: use letters, digits, '-' or '_'");
  }
  return absl::OkStatus();
}

absl::Status CheckRegionName(string_view region) {
  if (region.empty()) return BadInput("no region is given");
  if (region.size() > kMaxRegionBytes || HasControlCharacter(region)) {
    return BadInput(Quote(region), " is not a region's name");
  }
  return absl::OkStatus();
}

absl::StatusOr<Feed> ReadFeed(TextStream stream, string_view vendor, Warnings& warnings) {
  const std::string source = stream.name();
  ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
  const string_view content = Trim(text);
  if (content.empty()) return BadInput(source, ":1: the file is empty");

  // The format is that of whichever comes first: markup, JSON, or a row with a prefix.
  const size_t json = FindJson(text);
  const size_t first_row = FindPrefixRow(text.substr(0, json));
  const string_view preamble = Trim(text.substr(0, std::min(first_row, json)));
  if ((absl::StartsWith(preamble, "<") || absl::StrContains(preamble, "\n<")) &&
      (std::min(first_row, json) == string_view::npos || absl::StrContains(text, "</"))) {
    return RefuseMarkup(source, content);
  }
  if (json < first_row) return ReadJsonFeed(source, BlankBefore(text, json), vendor, warnings);

  if (vendor.empty()) vendor = FileStem(source);
  FeedBuilder feed(source, VendorName(vendor), warnings);
  if (!ParsePrefixRows(text, feed)) {
    return BadInput(source, ":1: ",
                    first_row == string_view::npos
                        ? "this is neither a vendor's JSON nor a list of prefixes"
                        : "its rows have no country, as a geofeed's do, and are not prefixes alone",
                    "; it begins ", Quote(content), ". ", kRangeFormats);
  }
  if (!CheckVendorName(vendor).ok()) {
    return BadInput(source, ":1: the file does not name its provider: pass it as VENDOR=FILE");
  }
  return std::move(feed).Finish();
}

}  // namespace uptier
