#include "report/table.h"

#include <sstream>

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

}  // namespace
}  // namespace uptier
