#include "store/files/inventory_json.h"

#include <algorithm>
#include <deque>
#include <initializer_list>
#include <span>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/format/json_reader.h"
#include "base/text.h"
#include "probes/formats/probe_formats.h"
#include "store/files/inventory_builder.h"
#include "store/files/inventory_file.h"

namespace uptier {
namespace {

// One PoP of a JSON list, as the keys and values of a row.
struct JsonPop {
  const JsonValue* object;
  std::vector<string_view> keys;
  std::vector<const JsonValue*> values;

  void Add(string_view key, const JsonValue& value) {
    keys.push_back(key);
    values.push_back(&value);
  }

  bool HasAny(std::initializer_list<string_view> names) const {
    return std::ranges::find_first_of(keys, names, absl::EqualsIgnoreCase) != keys.end();
  }

  bool named() const { return MissingColumns(keys, InventoryBuilder::Columns().first(1)).empty(); }
  bool complete() const { return MissingColumns(keys, InventoryBuilder::Columns()).empty(); }
};

// Returns the object's members, with the coordinates that it nests as Fastly's list does.
JsonPop FlattenPop(const JsonValue& object) {
  JsonPop pop = {&object};
  if (!object.IsObject()) return pop;
  for (const auto& member : object.GetObject()) pop.Add(AsString(member.name), member.value);
  for (const char* holder : {"coordinates", "location"}) {
    const JsonValue* place = FindMember(object, holder);
    if (place == nullptr) continue;
    for (const char* name : {"latitude", "longitude", "lat", "lon", "lng", "long"}) {
      if (const JsonValue* degrees = FindMember(*place, name)) pop.Add(name, *degrees);
    }
  }
  return pop;
}

bool IsArrayOfObjects(const JsonValue& value) {
  return value.IsArray() && !value.Empty() && value[0].IsObject();
}

// Returns the entries of an array, of an object keyed by code, or of the array that an object
// wraps. An object with a name or an id is itself the one entry.
std::vector<JsonPop> ListPops(const JsonValue& root) {
  std::vector<JsonPop> pops;
  if (root.IsArray()) {
    for (const JsonValue& object : root.GetArray()) pops.push_back(FlattenPop(object));
    return pops;
  }
  const JsonPop whole = FlattenPop(root);
  if (whole.complete() || FindMember(root, "id") != nullptr) return {whole};
  const auto is_list = [](const JsonValue* value) { return IsArrayOfObjects(*value); };
  if (std::ranges::count_if(whole.values, is_list) == 1) {
    return ListPops(**std::ranges::find_if(whole.values, is_list));
  }
  for (const auto& member : root.GetObject()) {
    JsonPop& pop = pops.emplace_back(FlattenPop(member.value));
    if (member.value.IsObject() && !pop.HasAny({"code"})) pop.Add("code", member.name);
  }
  return pops;
}

// Many lists number their entries, so an id alone does not show that a list is Atlas's.
bool IsAtlasList(std::span<const JsonPop> pops) {
  const auto any = [pops](const auto& test) { return std::ranges::any_of(pops, test); };
  if (!any([](const JsonPop& pop) { return pop.HasAny({"id"}); })) return false;
  if (any([](const JsonPop& pop) { return pop.HasAny({"asn_v4", "is_anchor"}); })) return true;
  if (any([](const JsonPop& pop) { return pop.named() || pop.HasAny({"lat", "city"}); }))
    return false;
  return any([](const JsonPop& pop) {
    return pop.keys.size() == 1 || pop.HasAny({"geometry", "country_code"}) ||
           FindMember(*pop.object, "latitude") != nullptr;
  });
}

// Returns whether `text` has one of Atlas's probes on its first line, as it may on every line.
bool BeginsWithAtlasProbe(string_view text) {
  text = Trim(text);
  const absl::StatusOr<JsonDocument> line =
      JsonDocument::Parse("", text.substr(0, text.find('\n')));
  return line.ok() && IsAtlasList(ListPops(line->root()));
}

// Returns a string, number or boolean as a CSV file would hold it, and "" for any other value.
std::string FieldText(const JsonValue& value) {
  if (value.IsBool()) return value.GetBool() ? "true" : "false";
  if (value.IsNumber()) return absl::StrFormat("%.15g", value.GetDouble());
  return std::string(Trim(AsString(value)));
}

absl::Status AddJsonPop(const JsonPop& pop, size_t line, InventoryBuilder& inventory) {
  if (!pop.object->IsObject()) return BadInput("it is not an object");
  const std::span<const CsvColumn> columns = InventoryBuilder::Columns();
  NamedFields row(columns, /*comma_delimited=*/true);
  RETURN_IF_ERROR(row.SetHeader(pop.keys));
  std::deque<std::string> texts;
  std::vector<string_view> fields(pop.keys.size());
  for (size_t column = 0; column < columns.size(); ++column) {
    const size_t position = row.PositionOf(column);
    if (position == string_view::npos) continue;
    const JsonValue& value = *pop.values[position];
    if (value.IsObject() || value.IsArray()) {
      return BadInput(Quote(pop.keys[position]), " must be text or a number");
    }
    fields[position] = texts.emplace_back(FieldText(value));
  }
  row.SetFields(fields);
  return inventory.Add(row, line);
}

}  // namespace

absl::StatusOr<Inventory> ReadJsonInventory(const std::string& source, const std::string& text) {
  const absl::StatusOr<JsonDocument> json = JsonDocument::Parse(source, text);
  const std::vector<JsonPop> pops = json.ok() ? ListPops(json->root()) : std::vector<JsonPop>();
  if (json.ok() ? IsAtlasList(pops) : BeginsWithAtlasProbe(text)) {
    return ReadAtlasProbes(TextStream::FromBytes(source, text, kMaxInventoryBytes));
  }
  if (!json.ok())
    return BadInput(absl::StripSuffix(json.status().message(), "."), ". ", kInventoryFormats);
  if (std::ranges::none_of(pops, &JsonPop::complete)) {
    return BadInput(source, ":1: this JSON lists no PoP with a name and coordinates. ",
                    kInventoryFormats);
  }
  InventoryBuilder inventory;
  for (size_t i = 0; i < pops.size(); ++i) {
    const size_t line = json->LineOf(*pops[i].object);
    RETURN_IF_ERROR(Annotate(AddJsonPop(pops[i], line, inventory),
                             absl::StrCat(source, ":", line, ": entry ", i + 1)));
  }
  return std::move(inventory).Finish();
}

}  // namespace uptier
