#include "edge/nginx/config_tree.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace uptier::edge {
namespace {

// Deeper blocks and includes are ignored, so that a file which includes itself ends.
constexpr int kDeepest = 32;

class FileReader {
 public:
  FileReader(string_view path, string_view text) : path_(path), rest_(text) {}

  // Reads directives up to the end of the current block.
  std::vector<Directive> ReadBlock(int depth = 0) {
    std::vector<Directive> block;
    Directive next;
    while (SkipBlanks() && !absl::ConsumePrefix(&rest_, "}")) {
      if (absl::ConsumePrefix(&rest_, ";")) {
        block.push_back(std::exchange(next, {}));
      } else if (absl::ConsumePrefix(&rest_, "{")) {
        if (depth < kDeepest) next.block = ReadBlock(depth + 1);
        block.push_back(std::exchange(next, {}));
      } else if (next.place.empty()) {
        next.place = absl::StrCat(path_, ":", line_);
        next.name = ReadWord();
      } else {
        next.arguments.push_back(ReadWord());
      }
    }
    return block;
  }

 private:
  char Take() {
    const char c = rest_.front();
    rest_.remove_prefix(1);
    line_ += c == '\n' ? 1 : 0;
    return c;
  }

  // Skips spaces and comments, and returns whether anything is left.
  bool SkipBlanks() {
    for (bool in_comment = false; !rest_.empty(); in_comment &= Take() != '\n') {
      in_comment |= rest_.front() == '#';
      if (!in_comment && !absl::ascii_isspace(rest_.front())) return true;
    }
    return false;
  }

  std::string ReadWord() {
    const char quote = absl::StrContains("\"'", rest_.front()) ? Take() : '\0';
    std::string word;
    while (!rest_.empty()) {
      const char c = rest_.front();
      const bool opens_block = c == '{' && !absl::EndsWith(word, "$");
      if (quote == '\0' && (absl::ascii_isspace(c) || c == ';' || opens_block)) break;
      if (Take() == quote) break;
      word += c;
      if (c == '\\' && !rest_.empty()) word += Take();
    }
    return word;
  }

  string_view path_;
  string_view rest_;
  int line_ = 1;
};

using FileTexts = std::map<std::string, string_view>;

// Appends `directives` to `block`, with each include replaced. A relative path starts at `folder`.
// Adds to `searched` the folders in which an include has a pattern.
void Expand(std::vector<Directive> directives, const FileTexts& files,
            const std::filesystem::path& folder, int depth, std::vector<Directive>& block,
            std::set<std::string>& searched) {
  if (depth > kDeepest) return;
  for (Directive& directive : directives) {
    if (directive.name != "include") {
      Expand(std::exchange(directive.block, {}), files, folder, depth + 1, directive.block,
             searched);
      block.push_back(std::move(directive));
      continue;
    }
    const std::string pattern = folder / std::string(directive.first());
    const std::string prefix = pattern.substr(0, pattern.find_first_of("*?["));
    if (prefix != pattern) searched.insert(std::filesystem::path(prefix).parent_path());
    for (auto file = files.lower_bound(prefix);
         file != files.end() && absl::StartsWith(file->first, prefix); ++file) {
      if (fnmatch(pattern.c_str(), file->first.c_str(), FNM_PATHNAME) == 0)
        Expand(FileReader(file->first, file->second).ReadBlock(), files, folder, depth + 1, block,
               searched);
    }
  }
}

void Collect(const Directive& block, string_view name, std::vector<const Directive*>& found) {
  for (const Directive& directive : block.block) {
    if (directive.name == name) found.push_back(&directive);
    Collect(directive, name, found);
  }
}

}  // namespace

NginxConfig NginxConfig::Parse(string_view dump) {
  NginxConfig config;
  FileTexts files;
  // A module may print a line before the first file.
  dump.remove_prefix(std::min(dump.find("# configuration file "), dump.size()));
  absl::ConsumePrefix(&dump, "# configuration file ");
  for (const string_view file : absl::StrSplit(dump, "\n# configuration file ")) {
    const std::pair<std::string, string_view> parts =
        absl::StrSplit(file, absl::MaxSplits(":\n", 1));
    const auto& [path, text] = parts;
    const bool rendered = absl::StartsWith(text, "# Written by uptier.");
    if (!rendered) config.files.push_back(path);
    if (!rendered || !absl::EndsWith(path, "/http.conf")) files[path] = text;
  }
  if (config.files.empty()) return config;
  const std::string& main = config.files.front();
  Expand(FileReader(main, files[main]).ReadBlock(), files,
         std::filesystem::path(main).parent_path(), 0, config.root.block, config.searched);
  return config;
}

std::vector<const Directive*> NginxConfig::All(string_view name) const {
  std::vector<const Directive*> found;
  Collect(root, name, found);
  return found;
}

std::shared_ptr<const Scope::Level> Scope::LevelOf(const Directive& block) {
  Level level = {&block};
  for (const Directive& directive : block.block) level.by_name.emplace(directive.name, &directive);
  return std::make_shared<const Level>(std::move(level));
}

std::vector<Scope> Scope::AllIn(const NginxConfig& config) {
  std::vector<Scope> scopes(1);
  scopes.front().levels_ = {LevelOf(config.root)};
  for (size_t outer = 0; outer < scopes.size(); ++outer) {
    for (const Directive& directive : scopes[outer].block().block) {
      if (directive.block.empty()) continue;
      Scope inner = scopes[outer];
      inner.levels_.push_back(LevelOf(directive));
      scopes.push_back(std::move(inner));
    }
  }
  return scopes;
}

const Directive* Scope::Enclosing(string_view name) const {
  const auto found = std::find_if(levels_.rbegin(), levels_.rend(),
                                  [&](const auto& level) { return level->block->name == name; });
  return found == levels_.rend() ? nullptr : (*found)->block;
}

std::vector<const Directive*> Scope::Effective(string_view name) const {
  std::vector<const Directive*> found;
  for (auto level = levels_.rbegin(); level != levels_.rend() && found.empty(); ++level) {
    for (auto [each, end] = (*level)->by_name.equal_range(name); each != end; ++each)
      found.push_back(each->second);
  }
  return found;
}

const Directive* Scope::Declaring(string_view name) const {
  const auto found = std::find_if(levels_.rbegin(), levels_.rend(),
                                  [&](const auto& level) { return level->by_name.contains(name); });
  return found == levels_.rend() ? nullptr : (*found)->block;
}

string_view Scope::Value(string_view name, string_view otherwise) const {
  const std::vector<const Directive*> found = Effective(name);
  return found.empty() ? otherwise : found.back()->first();
}

}  // namespace uptier::edge
