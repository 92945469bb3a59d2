#include "base/format/json_reader.h"
#include "base/warnings.h"
#include "store/files/inventory_file.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

absl::StatusOr<Inventory> Pops(const std::string& rows) {
  return ReadInventory(File("pop,latitude,longitude,tier\n" + rows));
}

TEST(InventoryFile, AppliesDefaults) {
  const Inventory pops = Pops("b,,,\nA,1,2,3\n").value();
  EXPECT_EQ(pops[0].name, "A");
  EXPECT_EQ(pops[1].tier, 1);
  EXPECT_EQ(pops[1].facility, "b");
  EXPECT_FALSE(pops[1].location.has_value());
  EXPECT_EQ(pops.Find("B"), 1);
}

TEST(InventoryFile, NamesLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"A,95,0,1\n", "f.csv:2: latitude \"95\" is not between -90 and 90"},
      {"A,1,,1\n", "f.csv:2: longitude is empty"},
      {"A,1,2,1\n\na,1,2,1\n", "f.csv:4: PoP \"a\" is repeated: it is already on line 2"},
      {"A,1,2,1.5\n", "f.csv:2: tier \"1.5\" is not 1, 2 or 3"},
      {"A,1,5,2,5,1\n", "f.csv:2: 6 fields where the header has 4"},
      {"A,1,2,1\nB,1,2", "f.csv:3: 3 fields where the header has 4: the file looks truncated"},
      {"A,1,2,1\n\"B,1,2,1\n", "f.csv:3: a quote is never closed"},
      {"192.0.2.1,1,2,1\n", "mistaken for an origin"},
      {"", "lists no PoPs"},
  };
  for (const auto& [rows, message] : cases) EXPECT_ERROR(Pops(rows), message);
}

TEST(InventoryFile, RefusesAnAmbiguousOrIncompleteHeader) {
  EXPECT_ERROR(ReadInventory(File("pop,lat,latitude,lon\n")), "columns 2 and 3 both give latitude");
  EXPECT_ERROR(ReadInventory(File("title\npop;lat\n")),
               "f.csv:2: the header has no column longitude");
}

TEST(InventoryFile, APlaceholderIsNoFacility) {
  EXPECT_FALSE(
      ReadInventory(File("pop,lat,lon,facility\nA,1,2,N/A\nB,1,2,N/A\n"))->ShareFacility(0, 1));
}

TEST(InventoryFile, RefusesAMistypedColumn) {
  EXPECT_ERROR(ReadInventory(File("pop,lat,lon,teir\nA,1,2,3\n")), "mistyped tier");
}

TEST(InventoryFile, CountsLinesInsideQuotes) {
  EXPECT_ERROR(ReadInventory(File("pop,lat,lon,note\nA,1,2,\"two\nlines\"\nB,99,2,\n")),
               "f.csv:4:");
}

TEST(InventoryFile, HoldsExactlyTheLimit) {
  std::string rows;
  for (size_t i = 0; i < Inventory::kMaxPops; ++i) absl::StrAppend(&rows, "p", i, ",1,2,1\n");
  EXPECT_EQ(Pops(rows).value().size(), 20'000);
  EXPECT_ERROR(Pops(rows + "extra,1,2,1\n"), "limit of 20,000 PoPs");
}

TEST(TextStream, KeepsCharactersThatStraddleChunks) {
  std::string text;
  for (int i = 0; i < 200'000; ++i) text += "é東x";
  TextStream stream = File(text);
  EXPECT_TRUE(stream.PeekAll().value() == text);
}

TEST(TextStream, ReadsWindows1252) { EXPECT_EQ(File("S\xE3o").PeekAll().value(), "São"); }

TEST(TextStream, RefusesWhatItCannotRead) {
  EXPECT_ERROR(File(std::string("\xFF\xFEp\0o", 5)).PeekAll(), "truncated");
  EXPECT_ERROR(File("\x1F\x8B\x08").PeekAll(), "truncated");
  EXPECT_ERROR(File(std::string("\177ELF\0\0", 6)).PeekAll(), "not a text file");
  EXPECT_ERROR(TextStream::FromBytes("f", std::string(3 << 20, 'x'), 2 << 20).PeekAll(),
               "limit of 2 MiB");
  EXPECT_ERROR(Pops(std::string(70'000, 'x')), "f.csv:2: the line is longer");
}

TEST(JsonDocument, NamesLineAndCause) {
  EXPECT_ERROR(JsonDocument::Parse("f", "{\n\"a\": [1,\n2"), "f:3: the JSON ends early");
  EXPECT_ERROR(JsonDocument::Parse("f", "{\n\"a\" 1}"), "f:2: invalid JSON");
  EXPECT_ERROR(JsonDocument::Parse("f", std::string(1'000'000, '[')), "nested deeper");
  ASSERT_OK(JsonDocument::Parse("f", "[\"\\\"" + std::string(100, '[') + "\"]"));
}

// Under ASan, this shows that nothing past the end is touched.
TEST(JsonDocument, EndsInTheMiddleOfACharacter) {
  for (const char* text : {"\"\xC3", "\"\xE2", "\"\xE2\x82", "\"\xF0", "\"\xF0\x9F", "{\"\\n\xF4"})
    EXPECT_ERROR(JsonDocument::Parse("f", text), "f:1: invalid JSON");
}

TEST(Warnings, CountsAllAndShowsAFew) {
  Warnings warnings;
  for (int i = 0; i < 1500; ++i) warnings.Skipped("f.csv", "row", "bad");
  EXPECT_EQ(warnings.Lines().size(), Warnings::kExamplesPerKind + 1);
  EXPECT_THAT(warnings.Lines().back(), testing::HasSubstr("skipped 1,500 rows"));
}

}  // namespace
}  // namespace uptier
