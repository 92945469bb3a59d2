#include "report/table.h"

#include <sstream>

#include "base/format/csv_record.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Table, AlignsColumnsByCharactersAndMarksEmptyCells) {
  std::ostringstream out;
  Table table(out, Format::kTable, {"city", "pop"});
  table.Add({"Zürich", "ZRH"});
  table.Add({"", "X"});
  table.Finish();
  EXPECT_EQ(out.str(), "CITY    POP\nZürich  ZRH\n-       X\n");
}

TEST(Table, WritesCsvAtOnceAndQuotesOnlyWhereItMust) {
  std::ostringstream out;
  Table table(out, Format::kCsv, {"a", "b", "c", "d"});
  table.Add({"x,y", "", "\"", "\n"});
  EXPECT_EQ(out.str(), "a,b,c,d\n\"x,y\",,\"\"\"\",\"\n\"\n");
}

TEST(CsvLine, AFormulaIsWrittenAsTextAndReadBackAsItWas) {
  const std::vector<string_view> fields = {"=1+1", "@a,b", "'=x", "-2+3", "-1.5", "'a", "-"};
  const std::string line = CsvLine(fields);
  EXPECT_EQ(line, "'=1+1,\"'@a,b\",''=x,'-2+3,-1.5,'a,-\n");
  CsvRecord record;
  record.Parse(line, ',');
  EXPECT_EQ(record.fields(), fields);
}

}  // namespace
}  // namespace uptier
