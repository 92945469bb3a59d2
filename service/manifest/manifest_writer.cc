#include "service/manifest/manifest_writer.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"

namespace uptier {
namespace {

// toml++ sorts a table's keys when it writes, so tables are put together here, in reading order.
std::string TomlString(string_view text) {
  if (text.empty()) return "";
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += absl::ascii_iscntrl(c) ? absl::StrFormat("\\u%04X", int{c}) : std::string(1, c);
  }
  return quoted + '"';
}

std::string TomlList(const auto& texts) {
  if (texts.empty()) return "";
  const auto quote = [](std::string* out, const std::string& text) { *out += TomlString(text); };
  return absl::StrCat("[", absl::StrJoin(texts, ", ", quote), "]");
}

std::string TomlFlag(bool value) { return value ? "true" : ""; }

// Returns the size in the largest unit that keeps it exact, or "" for 0.
std::string ExactSize(uint64_t bytes) {
  constexpr std::pair<string_view, uint64_t> kUnits[] = {{"GiB", 1 << 30}, {"GB", 1'000'000'000},
                                                         {"MiB", 1 << 20}, {"MB", 1'000'000},
                                                         {"KiB", 1 << 10}, {"kB", 1000}};
  if (bytes == 0) return "";
  for (const auto& [unit, size] : kUnits) {
    if (bytes % size == 0) return absl::StrCat(bytes / size, unit);
  }
  return absl::StrCat(bytes, "B");
}

// Returns the registration without the names that Normalize would fill in just as they are.
Registration WithoutDefaults(const Registration& origin) {
  const Catalogue catalogue = CatalogueOf(origin.bucket_region);
  Registration least = origin;
  for (std::string* name : {&least.sni, &least.host_header, &least.scheme}) {
    std::string value = std::exchange(*name, "");
    const absl::StatusOr<Registration> filled = Normalize(least, catalogue);
    if (!filled.ok() || *filled != origin) *name = std::move(value);
  }
  return least;
}

std::vector<EntrySetting> OriginSettings(const Registration& origin) {
  std::vector<std::string> members;
  std::vector<std::string> standby;
  std::vector<std::string> copies;
  for (const Member& member : origin.members) {
    std::string text = member.endpoint();
    if (member.weight != 1) absl::StrAppend(&text, "=", member.weight);
    if (member.group.contour.empty()) {
      (member.group.standby ? standby : members).push_back(std::move(text));
    } else {
      copies.push_back(absl::StrCat(member.group.contour, "=", text));
    }
  }
  const uint32_t timeout = origin.timeout_seconds;
  return {{"members", TomlList(members)},
          {"standby", TomlList(standby)},
          {"copies", TomlList(copies)},
          {"scheme", TomlString(origin.scheme)},
          {"host_header", TomlString(origin.host_header)},
          {"sni", TomlString(origin.sni)},
          {"bucket_region", TomlString(origin.bucket_region)},
          {"probe_path", TomlString(origin.probe_path)},
          {"bypass", TomlList(origin.bypass)},
          {"webhook", TomlString(origin.webhook)},
          {"auto_failback", TomlFlag(origin.auto_failback)},
          {"timeout", TomlString(timeout == 0 ? "" : absl::StrCat(timeout, "s"))},
          {"max_upload", TomlString(ExactSize(origin.max_upload_bytes))},
          {"path_prefix", TomlString(origin.path_prefix)},
          {"upper_tiers_only", TomlFlag(origin.upper_tiers_only)}};
}

std::vector<EntrySetting> NodeSettings(const Node& node, Defaults defaults) {
  const auto number = [&](uint32_t value, uint32_t usual) {
    return value == usual && defaults == Defaults::kLeftOut ? "" : absl::StrCat(value);
  };
  return {{"pop", TomlString(node.pop)},
          {"address", TomlString(node.address.ToString())},
          {"port", number(node.port, Node::kDefaultPort)},
          {"weight", number(node.weight, 1)}};
}

// Returns the settings that say what the entry is about.
std::vector<EntrySetting> KeySettings(const ManifestEntry& entry) {
  const EntryKey& key = entry.key;
  switch (key.type) {
    case EntryType::kNode:
      return {{"name", TomlString(key.name)}};
    case EntryType::kRegionPin:
      return {{"region", TomlString(key.name)}};
    case EntryType::kPopDrain:
      return {{"pop", TomlString(entry.text())}};
    case EntryType::kNodeDrain:
      return {{"node", TomlString(key.name)}};
    default:
      return {
          {"zone", TomlString(key.origin.zone.name())},
          {key.type == EntryType::kOrigin ? "hostname" : "origin", TomlString(key.origin.name())}};
  }
}

std::string TomlLines(const std::vector<EntrySetting>& settings) {
  std::string lines;
  for (const auto& [key, value] : settings) {
    if (!value.empty()) absl::StrAppend(&lines, key, " = ", value, "\n");
  }
  return lines;
}

}  // namespace

std::vector<EntrySetting> SettingsOf(const ManifestEntry& entry, Defaults defaults) {
  switch (entry.key.type) {
    case EntryType::kNode:
      return NodeSettings(entry.node(), defaults);
    case EntryType::kOrigin:
      return OriginSettings(defaults == Defaults::kLeftOut ? WithoutDefaults(entry.registration())
                                                           : entry.registration());
    case EntryType::kHint:
      return {{"region", TomlString(entry.text())}};
    case EntryType::kOriginPin:
    case EntryType::kRegionPin:
      return {{"primary", TomlString(entry.pin().primary)},
              {"fallback", TomlString(entry.pin().fallback)}};
    default:
      return {};
  }
}

std::string ManifestHeading(const ManifestScope& scope) {
  std::vector<std::string> zones;
  for (const Zone& zone : scope.zones) zones.push_back(zone.name());
  const std::string lines =
      TomlLines({{"kinds", TomlList(scope.kinds)}, {"zones", TomlList(zones)}});
  return absl::StrCat("version = ", kManifestVersion, "\n", lines.empty() ? "" : "\n[scope]\n",
                      lines);
}

std::string ManifestTable(const ManifestEntry& entry) {
  return absl::StrCat("\n[[", entry.key.kind(), "]]\n", TomlLines(KeySettings(entry)),
                      TomlLines(SettingsOf(entry, Defaults::kLeftOut)));
}

}  // namespace uptier
