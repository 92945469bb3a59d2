#include "base/format/csv_record.h"

#include "absl/strings/str_join.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(CsvRecord, UnquotesAndTrimsFields) {
  const std::string first = " a , \"b,\"\"c\"\"\nd\",\r\n";
  const std::string text = first + "next";
  CsvRecord record;
  record.Parse(text, ',');
  EXPECT_EQ(absl::StrJoin(record.fields(), "|"), "a|b,\"c\"\nd|");
  EXPECT_EQ(record.bytes(), first.size());
  EXPECT_EQ(record.lines(), 2);
}

TEST(CsvRecord, BrokenQuotingEndsWithItsFirstLine) {
  for (const char* text : {"a,\"b\nc,d\n", "a,\"b\nc\"d\n"}) {
    CsvRecord record;
    record.Parse(text, ',');
    EXPECT_NE(record.problem(), "") << text;
    EXPECT_EQ(record.bytes(), 5) << text;
  }
}

TEST(RecordReader, PassesOverBlankRecordsAndCountsTheirLines) {
  RecordReader records(File("# comment\r;;\n\r\na;b"), ';');
  ASSERT_TRUE(records.Next().value());
  EXPECT_EQ(records.Where(), "f.csv:4");
  EXPECT_FALSE(records.record().terminated());
  EXPECT_FALSE(records.Next().value());
}

TEST(RecordReader, RefusesAnOverlongLine) {
  RecordReader records(File("a\n" + std::string(70'000, 'x')), ',');
  ASSERT_TRUE(records.Next().value());
  EXPECT_ERROR(records.Next(), "f.csv:2: the line is longer");
}

}  // namespace
}  // namespace uptier
