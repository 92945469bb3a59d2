#include "service/manifest/manifest_reader.h"

#include <toml++/toml.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "base/format/settings.h"
#include "base/text.h"

namespace uptier {
namespace {

// Each of these structs holds one table's values as they were typed.

struct OriginTable {
  static constexpr char kName[] = "origin";
  Registration fields;
  std::string zone;
  Strings members;
  Strings standby;
  Strings copies;
  std::string timeout;
  std::string max_upload;

  std::vector<Setting> Settings() {
    return {{"", "zone", &zone},
            {"", "hostname", &fields.hostname},
            {"", "members", &members},
            {"", "standby", &standby},
            {"", "copies", &copies},
            {"", "scheme", &fields.scheme},
            {"", "host_header", &fields.host_header},
            {"", "sni", &fields.sni},
            {"", "bucket_region", &fields.bucket_region},
            {"", "probe_path", &fields.probe_path},
            {"", "bypass", &fields.bypass},
            {"", "webhook", &fields.webhook},
            {"", "auto_failback", &fields.auto_failback},
            {"", "timeout", &timeout},
            {"", "max_upload", &max_upload},
            {"", "path_prefix", &fields.path_prefix},
            {"", "upper_tiers_only", &fields.upper_tiers_only}};
  }
};

struct HintTable {
  static constexpr char kName[] = "hint";
  std::string zone;
  std::string origin;
  std::string region;

  std::vector<Setting> Settings() {
    return {{"", "zone", &zone}, {"", "origin", &origin}, {"", "region", &region}};
  }
};

struct NodeTable {
  static constexpr char kName[] = "node";
  Node fields;
  std::string address;

  std::vector<Setting> Settings() {
    return {{"", "name", &fields.name},
            {"", "pop", &fields.pop},
            {"", "address", &address},
            {"", "port", &fields.port},
            {"", "weight", &fields.weight}};
  }
};

struct PinTable {
  static constexpr char kName[] = "pin";
  std::string zone;
  std::string origin;
  std::string region;
  NamedPin pin;

  std::vector<Setting> Settings() {
    return {{"", "zone", &zone},
            {"", "origin", &origin},
            {"", "region", &region},
            {"", "primary", &pin.primary},
            {"", "fallback", &pin.fallback}};
  }
};

struct DrainTable {
  static constexpr char kName[] = "drain";
  std::string pop;
  std::string node;

  std::vector<Setting> Settings() { return {{"", "pop", &pop}, {"", "node", &node}}; }
};

absl::Status RequireKey(string_view key, string_view value) {
  return value.empty() ? BadInput(key, " is missing") : absl::OkStatus();
}

// Names that only the service can check are printed in its errors, and so must be short lines.
absl::Status CheckName(string_view key, string_view name) {
  constexpr size_t kMaxNameBytes = 256;
  if (name.size() <= kMaxNameBytes && !HasControlCharacter(name)) return absl::OkStatus();
  return BadInput(key, ": ", Quote(name), " is not a name");
}

absl::StatusOr<std::string> ParseRegionName(string_view text) {
  RETURN_IF_ERROR(CheckName("region", text));
  const Catalogue catalogue = CatalogueOf(text);
  ASSIGN_OR_RETURN(const RegionId region, Annotate(catalogue.Require(text), "region"));
  return catalogue[region].name;
}

// Reads NAME[:PORT][=WEIGHT], as `uptier origin set` takes it.
absl::Status AddMember(string_view text, const ServerGroup& group, Registration& registration) {
  const std::pair<string_view, string_view> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  ASSIGN_OR_RETURN(Member member, Member::Parse(parts.first));
  if (absl::StrContains(text, '=') && !absl::SimpleAtoi(parts.second, &member.weight))
    return BadInput("weight ", Quote(parts.second), " is not a whole number");
  member.group = group;
  registration.members.push_back(std::move(member));
  return absl::OkStatus();
}

absl::StatusOr<ManifestEntry> ToEntry(const OriginTable& table) {
  Registration origin = table.fields;
  RETURN_IF_ERROR(RequireKey("hostname", origin.hostname));
  RETURN_IF_ERROR(RequireKey("zone", table.zone));
  if (table.members.empty()) return BadInput("members is missing");
  ASSIGN_OR_RETURN(origin.zone, Zone::Parse(table.zone));
  for (const std::string& text : table.members)
    RETURN_IF_ERROR(Annotate(AddMember(text, {}, origin), "members"));
  for (const std::string& text : table.standby)
    RETURN_IF_ERROR(Annotate(AddMember(text, kStandbyGroup, origin), "standby"));
  for (const std::string& text : table.copies) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
    if (parts.first.empty() || parts.second.empty())
      return BadInput("copies: ", Quote(text), " is not CONTOUR=MEMBER");
    RETURN_IF_ERROR(Annotate(AddMember(parts.second, {parts.first}, origin), "copies"));
  }
  RETURN_IF_ERROR(origin.ParseTimeout(table.timeout));
  RETURN_IF_ERROR(origin.ParseMaxUpload(table.max_upload));
  ASSIGN_OR_RETURN(origin, Normalize(std::move(origin), CatalogueOf(table.fields.bucket_region)));
  EntryKey key = {EntryType::kOrigin, {.zone = origin.zone, .hostname = origin.hostname}};
  return ManifestEntry{std::move(key), std::make_shared<const Registration>(std::move(origin))};
}

absl::StatusOr<ManifestEntry> ToEntry(const HintTable& table) {
  RETURN_IF_ERROR(RequireKey("origin", table.origin));
  RETURN_IF_ERROR(RequireKey("region", table.region));
  ASSIGN_OR_RETURN(OriginId origin, OriginId::Parse(table.origin, table.zone));
  if (!origin.named()) RETURN_IF_ERROR(RequireKey("zone", table.zone));
  ASSIGN_OR_RETURN(std::string region, ParseRegionName(table.region));
  return ManifestEntry{{EntryType::kHint, std::move(origin)}, std::move(region)};
}

absl::StatusOr<ManifestEntry> ToEntry(const NodeTable& table) {
  Node node = table.fields;
  RETURN_IF_ERROR(RequireKey("pop", node.pop));
  RETURN_IF_ERROR(RequireKey("address", table.address));
  ASSIGN_OR_RETURN(node.address, Annotate(IpAddress::Parse(table.address), "address"));
  node.name = absl::AsciiStrToLower(node.name.empty() ? node.endpoint().ToString() : node.name);
  RETURN_IF_ERROR(CheckNode(node));
  return ManifestEntry{{EntryType::kNode, {}, node.name}, node};
}

absl::StatusOr<ManifestEntry> ToEntry(const PinTable& table) {
  if (table.origin.empty() == table.region.empty())
    return BadInput("it needs either an origin or a region");
  RETURN_IF_ERROR(RequireKey("primary", table.pin.primary));
  if (table.region.empty()) {
    ASSIGN_OR_RETURN(OriginId origin, OriginId::Parse(table.origin, table.zone));
    return ManifestEntry{{EntryType::kOriginPin, std::move(origin)}, table.pin};
  }
  if (!table.zone.empty()) return BadInput("a region's pin takes no zone");
  ASSIGN_OR_RETURN(std::string region, ParseRegionName(table.region));
  return ManifestEntry{{EntryType::kRegionPin, {}, std::move(region)}, table.pin};
}

absl::StatusOr<ManifestEntry> ToEntry(const DrainTable& table) {
  if (table.pop.empty() == table.node.empty()) return BadInput("it needs either a pop or a node");
  const bool of_pop = table.node.empty();
  const std::string& name = of_pop ? table.pop : table.node;
  RETURN_IF_ERROR(CheckName(of_pop ? "pop" : "node", name));
  return ManifestEntry{{of_pop ? EntryType::kPopDrain : EntryType::kNodeDrain, {}, FoldCase(name)},
                       name};
}

template <typename Table>
RepeatedTable TablesIn(std::vector<Table>& tables) {
  return RepeatedTable::Of<Table>(
      Table::kName, tables, [](Table& table) { return table.Settings(); },
      [](Table&, std::span<const Table>) { return absl::OkStatus(); });
}

template <typename Table>
void AddEntries(const std::vector<Table>& tables, const toml::table& root, Manifest& manifest,
                ManifestFaults& faults) {
  for (size_t i = 0; i < tables.size(); ++i) {
    const size_t line = root[Table::kName][i].node()->source().begin.line;
    absl::StatusOr<ManifestEntry> entry = ToEntry(tables[i]);
    faults.Add(line, Annotate(entry.status(), Table::kName));
    if (entry.ok()) manifest.entries.emplace_back(*std::move(entry)).line = line;
  }
}

absl::StatusOr<ManifestScope> ReadScope(const toml::table& table, const Strings& kinds,
                                        const Strings& zones) {
  // A list that a script left empty must not widen the scope to everything.
  if ((table.contains("kinds") && kinds.empty()) || (table.contains("zones") && zones.empty()))
    return BadInput("a list is empty: leave its key out to mean all");
  return ManifestScope::Parse(kinds, zones);
}

}  // namespace

absl::StatusOr<Manifest> ReadManifest(TextStream stream) {
  ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
  Manifest manifest = {.source = stream.name()};
  Strings kinds;
  Strings zones;
  std::vector<NodeTable> nodes;
  std::vector<OriginTable> origins;
  std::vector<HintTable> hints;
  std::vector<PinTable> pins;
  std::vector<DrainTable> drains;
  const SettingsFormat format = {
      kManifestVersion,
      {{"scope", "kinds", &kinds}, {"scope", "zones", &zones}},
      {TablesIn(nodes), TablesIn(origins), TablesIn(hints), TablesIn(pins), TablesIn(drains)}};
  RETURN_IF_ERROR(format.Read(manifest.source, text));

  // SettingsFormat keeps no lines, so the text that it has accepted is parsed again for them.
  const toml::table root = toml::parse(std::string_view(text.data(), text.size()));
  // Without this, pruning by an empty file would delete everything.
  if (!root.contains("version"))
    return BadInput(manifest.source, ":1: a manifest begins with version = ", kManifestVersion);
  ManifestFaults faults(manifest.source);
  if (const toml::table* table = root["scope"].as_table()) {
    absl::StatusOr<ManifestScope> scope = ReadScope(*table, kinds, zones);
    faults.Add(table->source().begin.line, Annotate(scope.status(), "scope"));
    if (scope.ok()) manifest.scope = *std::move(scope);
  }
  AddEntries(nodes, root, manifest, faults);
  AddEntries(origins, root, manifest, faults);
  AddEntries(hints, root, manifest, faults);
  AddEntries(pins, root, manifest, faults);
  AddEntries(drains, root, manifest, faults);
  RETURN_IF_ERROR(faults.status());
  return manifest;
}

}  // namespace uptier
