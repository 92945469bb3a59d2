#include "base/format/csv.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

constexpr CsvColumn kPeopleColumns[] = {{"full_name", "who"}, {.name = "age", .optional = true}};

// Returns "NAME=AGE " for each row, with 0 for a missing age.
absl::StatusOr<std::string> ReadPeople(const std::string& text) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(File(text), kPeopleColumns));
  std::string people;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const uint32_t age, csv.WholeNumber(1, {1, 150}, 0));
    absl::StrAppend(&people, csv[0], "=", age, " ");
    return absl::OkStatus();
  }));
  return people;
}

TEST(CsvReader, FindsTheHeaderHoweverItWasSaved) {
  for (const char* text : {"full_name,age\nA,7\nB,\n", "A title\n\nAGE;Full Name\n7;A\nNULL;B\n",
                           "who\tother\tage\nA\tx\t7\nB\n", "who,age\nA,7\nwho,age\nB,\n"}) {
    EXPECT_EQ(ReadPeople(text).value_or("refused"), "A=7 B=0 ") << text;
  }
}

TEST(CsvReader, AnErrorNamesTheLineAndTheColumn) {
  EXPECT_ERROR(ReadPeople(" \n"), "empty");
  EXPECT_ERROR(ReadPeople("age\n7\n"), "no column full_name");
  EXPECT_ERROR(ReadPeople("who,age\nA,7\nB,7.5\n"), "f.csv:3: age");
}

TEST(CsvReader, MayGoOnPastBadRows) {
  CsvReader csv = CsvReader::Open(File("who,age\nA,1,extra\nB,2\nC,3\n"), kPeopleColumns).value();
  std::string skipped;
  ASSERT_OK(csv.ForEachRow(
      [&] { return csv[0] == "C" ? BadInput("refused") : absl::OkStatus(); },
      [&](const absl::Status& problem) { skipped += ErrorOf(problem).substr(0, 8); }));
  EXPECT_EQ(skipped, "f.csv:2:f.csv:4:");
}

TEST(CsvReader, AnyNumberOfCommentsMayPrecedeTheHeader) {
  std::string comments;
  for (int i = 0; i < 200; ++i) comments += "# note\n\n";
  EXPECT_EQ(ReadPeople(comments + "who\nA\n").value_or("refused"), "A=0 ");
}

}  // namespace
}  // namespace uptier
