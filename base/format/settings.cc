#include "base/format/settings.h"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/format/text_stream.h"
#include "base/text.h"
#include "base/timestamp.h"

namespace uptier {
namespace {

constexpr size_t kMaxFileBytes = size_t{1} << 20;
constexpr int64_t kLargestNumber = 2'000'000'000;
constexpr int64_t kLargestCount = 1'000'000'000'000;

absl::Status Read(const toml::node& node, std::string* value) {
  if (!node.is_string()) return BadInput("it must be a string, in quotes");
  *value = node.as_string()->get();
  return absl::OkStatus();
}

// A lone string stands for a list of one.
absl::Status Read(const toml::node& node, Strings* values) {
  values->clear();
  if (!node.is_array()) return Read(node, &values->emplace_back());
  for (const toml::node& element : *node.as_array()) {
    RETURN_IF_ERROR(Read(element, &values->emplace_back()));
  }
  return absl::OkStatus();
}

absl::Status Read(const toml::node& node, bool* value) {
  if (!node.is_boolean()) return BadInput("it must be true or false");
  *value = node.as_boolean()->get();
  return absl::OkStatus();
}

absl::Status Read(const toml::node& node, int64_t* value, int64_t most = kLargestNumber) {
  *value = node.is_integer() ? node.as_integer()->get() : 0;
  if (*value >= 1 && *value <= most) return absl::OkStatus();
  return BadInput("it must be a whole number from 1 to ", WithCommas(most));
}

absl::Status Read(const toml::node& node, LargeCount count) {
  return Read(node, count.value, kLargestCount);
}

absl::Status Read(const toml::node& node, uint32_t* value) {
  const int64_t number = node.is_integer() ? node.as_integer()->get() : -1;
  *value = static_cast<uint32_t>(number);
  return *value == number
             ? absl::OkStatus()
             : BadInput("it must be a whole number from 0 to ", WithCommas(UINT32_MAX));
}

absl::Status Read(const toml::node& node, absl::Duration* value) {
  if (!node.is_string()) return BadInput("it must be a length of time in quotes, such as \"15m\"");
  ASSIGN_OR_RETURN(*value, ParseDuration(node.as_string()->get()));
  return absl::OkStatus();
}

absl::Status Read(const toml::node& node, Endpoint* value) {
  std::string text;
  RETURN_IF_ERROR(Read(node, &text));
  ASSIGN_OR_RETURN(*value, Endpoint::Parse(text));
  return absl::OkStatus();
}

absl::Status Read(const toml::node& node, std::vector<IpPrefix>* values) {
  Strings texts;
  RETURN_IF_ERROR(Read(node, &texts));
  ASSIGN_OR_RETURN(*values, ParseEach(texts, IpPrefix::Parse));
  return absl::OkStatus();
}

absl::Status Read(const toml::node& node, CommaList list) {
  Strings values;
  RETURN_IF_ERROR(Read(node, &values));
  *list.text = absl::StrJoin(values, ",");
  return absl::OkStatus();
}

const std::string& ToToml(CommaList list) { return *list.text; }
int64_t ToToml(LargeCount count) { return *count.value; }
const auto& ToToml(const auto* value) { return *value; }
std::string ToToml(const absl::Duration* value) { return absl::FormatDuration(*value); }
std::string ToToml(const Endpoint* value) { return value->ToString(); }
toml::array ToToml(const Strings* values) {
  toml::array array;
  for (const std::string& value : *values) array.push_back(value);
  return array;
}

toml::array ToToml(const std::vector<IpPrefix>* values) {
  toml::array array;
  for (const IpPrefix& value : *values) array.push_back(value.ToString());
  return array;
}

toml::table ToTable(const std::vector<Setting>& settings) {
  toml::table root;
  for (const Setting& setting : settings) {
    toml::table& table = setting.section.empty()
                             ? root
                             : *root.emplace<toml::table>(setting.section).first->second.as_table();
    std::visit([&](auto value) { table.insert(setting.key, ToToml(value)); }, setting.value);
  }
  return root;
}

// toml++ recurses once for each part of a dotted key, and sets no limit. Outside strings and
// comments, a dot is nearly always a key's.
absl::Status CheckKeyDepth(string_view source, string_view text) {
  constexpr int kMostDotsInALine = 32;
  size_t number = 0;
  for (const string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    int dots = 0;
    char quote = 0;
    for (size_t i = 0; i < line.size() && (quote != 0 || line[i] != '#'); ++i) {
      if (quote == '"' && line[i] == '\\') {
        ++i;
      } else if (quote != 0) {
        if (line[i] == quote) quote = 0;
      } else if (line[i] == '"' || line[i] == '\'') {
        quote = line[i];
      } else if (line[i] == '.' && ++dots > kMostDotsInALine) {
        return BadInput(source, ":", number, ": a key has over ", kMostDotsInALine,
                        " dotted parts");
      }
    }
  }
  return absl::OkStatus();
}

class SettingsReader {
 public:
  SettingsReader(const SettingsFormat& format, string_view source)
      : format_(format), source_(source) {}

  absl::Status ReadAll(const toml::table& root) const {
    if (const toml::node* version = root.get("version"); version != nullptr && version->is_string())
      return At(*version, BadInput("version: it must be a whole number, with no quotes"));
    // A newer format may have settings that we would wrongly call mistakes.
    if (const toml::node* version = root.get("version");
        version != nullptr && version->value_or(int64_t{0}) != format_.version) {
      return At(*version, BadInput("this uptier reads only version ", format_.version,
                                   " of the configuration"));
    }
    for (const auto& [key, node] : root) {
      if (key.str() == "version") continue;
      const std::string name(key.str());
      const auto repeated = std::ranges::find(format_.repeated, name, &RepeatedTable::name);
      RETURN_IF_ERROR(repeated != format_.repeated.end() ? ReadRepeated(*repeated, node)
                                                         : ReadNode(format_.settings, name, node));
    }
    return absl::OkStatus();
  }

 private:
  absl::Status At(const toml::node& node, const absl::Status& status) const {
    return Annotate(status, absl::StrCat(source_, ":", node.source().begin.line));
  }

  absl::Status ReadNode(const std::vector<Setting>& settings, const std::string& name,
                        const toml::node& node) const {
    if (node.is_table() && std::ranges::count(settings, name, &Setting::section) > 0) {
      for (const auto& [key, child] : *node.as_table()) {
        RETURN_IF_ERROR(ReadNode(settings, name + "." + std::string(key.str()), child));
      }
      return absl::OkStatus();
    }
    Strings known;
    for (const RepeatedTable& repeated : format_.repeated) known.push_back(repeated.name);
    for (const Setting& setting : settings) {
      if (setting.name() == name) {
        const auto read = [&](auto value) { return Read(node, value); };
        return At(node, Annotate(std::visit(read, setting.value), name));
      }
      known.insert(known.end(), {setting.name(), setting.section});
    }
    return At(node, BadInput("unknown setting ", Quote(name), DidYouMean(name, known)));
  }

  absl::Status ReadRepeated(const RepeatedTable& repeated, const toml::node& tables) const {
    if (!tables.is_array_of_tables()) {
      return At(tables, BadInput("each ", repeated.name, " is a table of its own, headed [[",
                                 repeated.name, "]]"));
    }
    for (const toml::node& table : *tables.as_array()) {
      const std::vector<Setting> settings = repeated.settings(repeated.size());
      for (const auto& [key, node] : *table.as_table()) {
        RETURN_IF_ERROR(ReadNode(settings, std::string(key.str()), node));
      }
      RETURN_IF_ERROR(At(table, repeated.check_last()));
    }
    return absl::OkStatus();
  }

  const SettingsFormat& format_;
  string_view source_;
};

}  // namespace

absl::Status SettingsFormat::Read(string_view source, string_view text) const {
  RETURN_IF_ERROR(CheckKeyDepth(source, text));
  try {
    return SettingsReader(*this, source)
        .ReadAll(toml::parse(std::string_view(text.data(), text.size())));
  } catch (const toml::parse_error& error) {
    return BadInput(source, ":", error.source().begin.line, ": ", error.what());
  }
}

absl::Status SettingsFormat::ReadFile(const std::string& path) const {
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(path, kMaxFileBytes));
  ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
  return Read(path, text);
}

std::string SettingsFormat::Write() const {
  toml::table root = ToTable(settings);
  root.insert("version", version);
  for (const RepeatedTable& kind : repeated) {
    toml::array tables;
    for (size_t i = 0; i < kind.size(); ++i) tables.push_back(ToTable(kind.settings(i)));
    if (!tables.empty()) root.insert(kind.name, std::move(tables));
  }
  std::ostringstream text;
  text << root << '\n';
  return text.str();
}

}  // namespace uptier
