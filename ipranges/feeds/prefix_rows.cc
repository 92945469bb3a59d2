// Range files that have a prefix on each line. An RFC 8805 geofeed follows it with a country, a
// subdivision, a city and a postal code. A *plain list* has the prefix alone, as a front door. A
// row never spans lines.

#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/format/csv_record.h"
#include "base/text.h"
#include "ipranges/feeds/vendors.h"

namespace uptier {
namespace {

enum { kPrefix, kCountryCode, kSubdivision, kCityName, kFieldsUsed };

// Makes a whole line one field.
constexpr char kNoDelimiter = '\0';

// Removes the first line from `text`, and returns it with its line break.
string_view TakeLine(string_view& text) {
  size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
  if (text.substr(end, 2) == "\r\n") ++end;
  const string_view line = text.substr(0, end + 1);
  text.remove_prefix(line.size());
  return line;
}

// This test is looser than parsing, so that a mistyped first prefix is counted and not taken for a
// title.
bool BeginsWithPrefix(string_view line) {
  line = Trim(absl::StripPrefix(Trim(line), "\""));
  const string_view word = line.substr(0, line.find_first_of(",;|\t \"#"));
  const string_view address = word.substr(0, word.find('/'));
  if (IpAddress::TryParse(address)) return true;
  return address != word && absl::ascii_isdigit(word.front()) && absl::ascii_isdigit(word.back()) &&
         address.find_first_of(".:") != string_view::npos;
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

// One line, split into fields.
struct PrefixRow {
  size_t line = 0;
  CsvRecord record;
  std::vector<string_view> fields;  // kFieldsUsed of them, with no comment.
  bool stray_quote = false;         // If true, the line was split with its quotes removed.
};

// Calls `visit` on each line from the first that has a prefix, except blank lines and comments.
void ForEachPrefixRow(string_view text, char delimiter,
                      absl::FunctionRef<void(const PrefixRow&)> visit) {
  PrefixRow row;
  std::string unquoted;
  for (bool started = false; !text.empty();) {
    const string_view line = TakeLine(text);
    ++row.line;
    started = started || BeginsWithPrefix(line);
    if (!started) continue;
    row.record.Parse(line, delimiter);
    row.stray_quote = !row.record.problem().empty();
    if (row.stray_quote) {
      unquoted = absl::StrReplaceAll(line, {{"\"", ""}});
      row.record.Parse(unquoted, delimiter);
    }
    if (row.record.blank() || absl::StartsWith(Trim(line), "#")) continue;
    row.fields = FieldsBeforeComment(row.record);
    visit(row);
  }
}

// Returns the delimiter that gives the most rows a country, or nullopt if none gives any.
std::optional<char> FindGeofeedDelimiter(string_view text) {
  std::optional<char> best;
  size_t most = 0;
  for (const char delimiter : kDelimiters) {
    if (!absl::StrContains(text, delimiter)) continue;
    size_t placed = 0;
    ForEachPrefixRow(text, delimiter, [&](const PrefixRow& row) {
      if (BeginsWithPrefix(row.fields[kPrefix]) && !PlaceName(row.fields).empty()) ++placed;
    });
    if (placed > most) std::tie(best, most) = std::pair(delimiter, placed);
  }
  return best;
}

void ParseGeofeed(string_view text, char delimiter, FeedBuilder& feed) {
  size_t previous_fields = 0;
  ForEachPrefixRow(text, delimiter, [&](const PrefixRow& row) {
    const size_t fields = row.record.fields().size();
    const std::string place = PlaceName(row.fields);
    if (!row.record.terminated() && (fields < previous_fields || row.stray_quote)) {
      feed.Skip(row.line, "the last row is cut short: the file looks truncated");
    } else if (place.empty()) {
      feed.Skip(row.line, absl::StrCat(Quote(row.fields[kPrefix]), " is given no country"));
    } else {
      if (row.stray_quote) {
        feed.Skip(row.line,
                  absl::StrCat("a quote is unmatched; the place is read as ", Quote(place)),
                  "stray quote");
      }
      feed.AddRegional(row.line, row.fields[kPrefix], place);
    }
    previous_fields = fields;
  });
}

// Returns whether no fewer rows are a prefix alone than have several fields, and one has a length.
// A geofeed with empty places is not a plain list, and neither is a list of servers' addresses.
bool IsPlainList(string_view text) {
  size_t several = 0;
  size_t alone = 0;
  bool any_length = false;
  ForEachPrefixRow(text, kNoDelimiter, [&](const PrefixRow& row) {
    const bool valid = IpPrefix::Parse(row.fields[kPrefix]).ok();
    if (valid) ++alone;
    if (row.fields[kPrefix].find_first_of(",;|\t ") != string_view::npos) ++several;
    any_length |= valid && absl::StrContains(row.fields[kPrefix], '/');
  });
  return any_length && alone >= several;
}

}  // namespace

size_t FindPrefixRow(string_view text) {
  for (string_view rest = text; !rest.empty();) {
    const size_t offset = text.size() - rest.size();
    if (BeginsWithPrefix(TakeLine(rest))) return offset;
  }
  return string_view::npos;
}

bool ParsePrefixRows(string_view text, FeedBuilder& feed) {
  if (const std::optional<char> delimiter = FindGeofeedDelimiter(text)) {
    ParseGeofeed(text, *delimiter, feed);
    return true;
  }
  if (!IsPlainList(text)) return false;
  ForEachPrefixRow(text, kNoDelimiter,
                   [&](const PrefixRow& row) { feed.AddFrontDoor(row.line, row.fields[kPrefix]); });
  return true;
}

}  // namespace uptier
