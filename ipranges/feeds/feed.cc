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
};

constexpr JsonFormat kJsonFormats[] = {
    {"aws", IsAws, ParseAws},
    {"azure", IsAzure, ParseAzure},
    {"gcp", IsGcp, ParseGcp},
    {"oci", IsOci, ParseOci},
};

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
                  ", not a range file: download it again");
}

absl::StatusOr<Feed> ReadJsonFeed(const std::string& source, string_view text, string_view vendor,
                                  Warnings& warnings) {
  ASSIGN_OR_RETURN(const JsonDocument json, JsonDocument::Parse(source, text));
  for (const JsonFormat& format : kJsonFormats) {
    if (!format.matches(json.root())) continue;
    if (!vendor.empty() && VendorName(vendor) != format.vendor) {
      return BadInput(source, ":1: this is a range file of ", format.vendor, ", not of ", vendor);
    }
    FeedBuilder feed(source, format.vendor, warnings);
    RETURN_IF_ERROR(format.parse(json, feed));
    return std::move(feed).Finish();
  }
  return BadInput(source,
                  ":1: this JSON lists no prefixes in the format of AWS, Azure, GCP or Oracle");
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
  if (content.front() == '<') return RefuseMarkup(source, content);
  if (content.front() == '{' || content.front() == '[') {
    return ReadJsonFeed(source, text, vendor, warnings);
  }

  if (vendor.empty()) vendor = FileStem(source);
  FeedBuilder feed(source, VendorName(vendor), warnings);
  RETURN_IF_ERROR(ParseGeofeed(std::move(stream), feed));
  if (!CheckVendorName(vendor).ok()) {
    return BadInput(source, ":1: a geofeed does not name its provider: pass it as VENDOR=FILE");
  }
  return std::move(feed).Finish();
}

}  // namespace uptier
