// RFC 8805 geofeeds: rows of prefix, country, subdivision, city and postal code, with no header.

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/format/csv_record.h"
#include "base/text.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {
namespace {

enum { kPrefix, kCountryCode, kSubdivision, kCityName, kFieldsUsed };

// Returns whether the record begins with an IP address. This is looser than parsing a prefix, so
// that a mistyped first prefix is reported and not taken for a title.
bool BeginsWithAddress(const CsvRecord& record) {
  if (record.fields().empty()) return false;
  const string_view field = record.fields().front();
  return IpAddress::Parse(field.substr(0, field.find('/'))).ok();
}

// Returns the delimiter of the first row that has a prefix and something after it.
std::optional<char> FindDelimiter(string_view text) {
  text = text.substr(0, kMaxRecordBytes);
  CsvRecord record;
  for (; !text.empty(); text.remove_prefix(record.bytes())) {
    for (const char delimiter : kDelimiters) {
      record.Parse(text, delimiter);
      if (record.fields().size() > 1 && BeginsWithAddress(record)) return delimiter;
    }
  }
  return std::nullopt;
}

// A comment may follow the data on any line.
std::vector<string_view> FieldsBeforeComment(const CsvRecord& record) {
  std::vector<string_view> fields;
  for (const string_view field : record.fields()) {
    fields.push_back(Trim(field.substr(0, field.find('#'))));
    if (absl::StrContains(field, '#')) break;
  }
  fields.resize(kFieldsUsed, "");
  return fields;
}

// Returns a name such as "us-tx-richardson", or "" if the row has no country.
std::string PlaceName(const std::vector<string_view>& fields) {
  const string_view country = fields[kCountryCode];
  if (country.size() != 2 || !std::ranges::all_of(country, absl::ascii_isalpha) ||
      absl::EqualsIgnoreCase(country, "ZZ")) {
    return "";
  }
  string_view subdivision = fields[kSubdivision];
  if (absl::StartsWithIgnoreCase(subdivision, country) && subdivision.size() > 3 &&
      !absl::ascii_isalnum(subdivision[2])) {
    subdivision.remove_prefix(country.size());
  }
  const std::string words = absl::StrJoin({country, subdivision, fields[kCityName]}, " ");
  return absl::StrJoin(absl::StrSplit(words, absl::ByAnyChar(" -_.,:;/()'\""), absl::SkipEmpty()),
                       "-");
}

}  // namespace

absl::Status ParseGeofeed(TextStream stream, FeedBuilder& feed) {
  ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
  const std::optional<char> delimiter = FindDelimiter(text);
  if (!delimiter) {
    return BadInput(feed.source(), ":1: this is neither a vendor's JSON nor an RFC 8805 geofeed; ",
                    "it begins ", Quote(Trim(text)));
  }
  RecordReader records(std::move(stream), *delimiter);
  size_t previous_fields = 0;  // Stays 0 through any title or header.
  while (true) {
    ASSIGN_OR_RETURN(const bool more, records.Next());
    if (!more) return absl::OkStatus();
    const CsvRecord& record = records.record();
    if (previous_fields == 0 && !BeginsWithAddress(record)) continue;

    const std::vector<string_view> fields = FieldsBeforeComment(record);
    const std::string place = PlaceName(fields);
    if (!record.problem().empty()) {
      feed.Skip(records.line(), record.problem());
    } else if (!record.terminated() && record.fields().size() < previous_fields) {
      feed.Skip(records.line(), "the last row is cut short: the file looks truncated");
    } else if (place.empty()) {
      feed.Skip(records.line(), absl::StrCat(Quote(fields[kPrefix]), " is given no country"));
    } else {
      feed.AddRegional(records.line(), fields[kPrefix], place);
    }
    previous_fields = std::max<size_t>(1, record.fields().size());
  }
}

}  // namespace uptier
