// The maps that find a request's generation.
//
// A map's keys are short and ignore case, so a path is found in two steps. Its two *ends* are the
// key to a list of the purged paths that share them, and a back-reference finds it in that list.
// Paths that fit in no list are regular expressions, which are tried only after such a list.

#include <algorithm>
#include <map>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "base/text.h"
#include "edge/nginx/fragments.h"
#include "edge/nginx/nginx.h"
#include "edge/render/purged_paths.h"

namespace uptier::edge {
namespace {

// With a site's number, the ends fit in a key.
constexpr size_t kHeadBytes = 12;
constexpr size_t kTailBytes = 26;

// nginx reads no word of over 4,096 bytes.
constexpr size_t kLongestWord = 3800;

constexpr string_view kPaths = R"conf(
# A rewrite changes $uri, so that is read only for a path that needs decoding, and only if it can be
# that path.
map $uptier_target $uptier_raw_path { "~^([^?]*)" $1; }
map "$uptier_raw_path $uptier_uri" $uptier_decoded_path {
    "~*^[^ ]*(/[/.]|%2[ef])" $uptier_uri;
    "~^([^% ]*)%[^ ]* \1" $uptier_uri;
    default $uptier_raw_path;
}
map $uptier_purge_number $uptier_own_purge {
    "" $uptier_site_purge;
    default $uptier_joint_purge;
}
# If the two forms have different generations, a new purge of either must change the result.
map $uptier_decoded_purge:$uptier_raw_purge $uptier_joint_purge {
    : $uptier_site_purge;
    "~^([0-9]+):\1$" $1;
    default $uptier_decoded_purge$uptier_raw_purge;
}
)conf";

constexpr string_view kLookUp = R"conf(
map $uptier_{form}_path $uptier_{form}_ends {
    "~(?s)^([-./0-9A-Z_a-z]{0,{head}}).*?([-./0-9A-Z_a-z]{0,{tail}})\z" $1$2;
}
map "$uptier_purge_number $uptier_{form}_ends" $uptier_{form}_list {
{lists}}
map "$uptier_{form}_path\t$uptier_{form}_list" $uptier_{form}_purge {
    "~^([^\t]+)\t(?:.*\t)?\1\t([0-9]+)\t" $2;
    "~\t[+]$" $uptier_{form}_unlisted;
}
map "$uptier_purge_number $uptier_{form}_path" $uptier_{form}_unlisted {
{unlisted}}
)conf";

bool IsPlain(char c) { return absl::ascii_isalnum(c) || absl::StrContains("-./_", c); }

// Returns what the first map of kLookUp makes of `path`, in lower case.
std::string EndsOf(string_view path) {
  size_t head = 0;
  while (head < std::min(kHeadBytes, path.size()) && IsPlain(path[head])) ++head;
  size_t tail = path.size();
  while (tail > head && path.size() - tail < kTailBytes && IsPlain(path[tail - 1])) --tail;
  return absl::AsciiStrToLower(absl::StrCat(path.substr(0, head), path.substr(tail)));
}

bool CanBeListed(string_view path) {
  return path.find_first_of("\"\\${}") == string_view::npos && IsUtf8(path) &&
         !HasControlCharacter(path);
}

// Returns a regular expression for `path` alone, or for its beginning if that would be too long.
std::string PatternOf(string_view path) {
  std::string pattern;
  for (const char c : path) {
    if (pattern.size() > kLongestWord) return pattern;
    if (IsPlain(c) && c != '.') {
      pattern += c;
    } else {
      absl::StrAppendFormat(&pattern, "\\x%02x", static_cast<uint8_t>(c));
    }
  }
  return pattern + "\\z";
}

// The purged paths of every site, in one form.
class PathTable {
 public:
  void Add(size_t site, string_view path, uint64_t generation) {
    List& list = lists_[absl::StrCat(site, " ", EndsOf(path))];
    if (CanBeListed(path) && list.entries.size() + path.size() < kLongestWord) {
      absl::StrAppend(&list.entries, path, "\\t", generation, "\\t");
    } else {
      list.has_more = true;
      absl::StrAppend(&unlisted_, "    \"~^", site, " ", PatternOf(path), "\" ", generation, ";\n");
    }
  }

  // Returns the maps from $uptier_FORM_path to $uptier_FORM_purge.
  std::string Maps(const std::string& form) const {
    NginxKeys key;
    std::string lines;
    for (const auto& [ends, list] : lists_)
      absl::StrAppend(&lines, "    ", key(ends), " \"", list.entries, list.has_more ? "+" : "",
                      "\";\n");
    return Fill(kLookUp, {{"form", form},
                          {"head", absl::StrCat(kHeadBytes)},
                          {"tail", absl::StrCat(kTailBytes)},
                          {"lists", lines},
                          {"unlisted", unlisted_}});
  }

 private:
  struct List {
    std::string entries;
    bool has_more = false;
  };

  std::map<std::string, List> lists_;  // By site and ends.
  std::string unlisted_;
};

}  // namespace

std::string NginxPurges(const View& view) {
  // After a rewrite there is no decoded path, so a path is also found as its purge spelt it.
  PathTable decoded;
  PathTable raw;
  size_t number = 0;
  const std::string numbers =
      SiteMap(view, "$uptier_site", "purge_number", "", [&](const SiteView& site) -> std::string {
        if (site.purges.urls.empty()) return "";
        ++number;
        for (const auto& [path, generation] : ByDecodedPath(site.purges))
          decoded.Add(number, path, generation);
        for (const auto& [path, generation] : site.purges.urls) {
          if (DecodedPath(path) != path) raw.Add(number, path, generation);
        }
        return absl::StrCat(number);
      });
  return absl::StrCat(SiteMap(view, "$uptier_site", "site_purge", "",
                              [](const SiteView& site) {
                                return site.purges.all == 0 ? "" : absl::StrCat(site.purges.all);
                              }),
                      numbers, kPaths, decoded.Maps("decoded"), raw.Maps("raw"));
}

}  // namespace uptier::edge
