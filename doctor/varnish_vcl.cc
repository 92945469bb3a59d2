#include "doctor/varnish_vcl.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"

namespace uptier::doctor {
namespace {

// Returns the length of the comment or string with which `text` begins, or 0.
size_t CommentOrString(string_view text) {
  constexpr std::pair<string_view, string_view> kDelimiters[] = {
      {"#", "\n"}, {"//", "\n"}, {"/*", "*/"}, {"{\"", "\"}"}, {"\"\"\"", "\"\"\""}, {"\"", "\""}};
  for (const auto& [open, close] : kDelimiters) {
    if (!absl::StartsWith(text, open)) continue;
    const size_t end = text.find(close, open.size());
    return end == string_view::npos ? text.size() : end + close.size();
  }
  return 0;
}

// `statement` has no spaces. One that is in an `if` is taken to be meant for some requests only.
void CheckStatement(string_view subroutine, string_view statement, string_view place,
                    Findings& findings) {
  if (subroutine == "subvcl_recv" && (statement == "return(pass)" || statement == "return(pipe)")) {
    findings.Warn(Check::kTiering, "",
                  absl::StrCat("vcl_recv ends in ", statement,
                               ", which goes past the upper tier's cache (", place, ")"),
                  "Return that only for the requests that must not be cached.");
  }
  if (absl::StartsWith(statement, "setbereq.backend=")) {
    findings.Warn(Check::kTiering, "",
                  absl::StrCat("bereq.backend is set for every fetch, in place of the upper tier (",
                               place, ")"),
                  "Set it only for hostnames that are not registered.");
  }
}

}  // namespace

void CheckVcl(string_view file, string_view vcl, Findings& findings) {
  std::string subroutine;
  std::string statement;
  int depth = 0;
  int64_t line = 1;
  while (!vcl.empty()) {
    const size_t skipped = CommentOrString(vcl);
    const char c = skipped > 0 ? ' ' : vcl.front();
    const string_view taken = vcl.substr(0, std::max<size_t>(skipped, 1));
    line += std::ranges::count(taken, '\n');
    vcl.remove_prefix(taken.size());
    if (c == '{' && depth++ == 0) subroutine = statement;
    if (c == '}') --depth;
    if (c == ';' && depth == 1)
      CheckStatement(subroutine, statement, absl::StrCat(file, ":", line), findings);
    if (c == '{' || c == '}' || c == ';') {
      statement.clear();
    } else if (!absl::ascii_isspace(c)) {
      statement += c;
    }
  }
  findings.Pass(Check::kTiering, "nothing in the main VCL keeps every miss from its upper tier");
}

}  // namespace uptier::doctor
