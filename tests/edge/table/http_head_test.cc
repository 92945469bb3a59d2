#include "edge/table/http_head.h"

#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

TEST(HttpHead, EndsAtItsEmptyLineHoweverLinesEnd) {
  EXPECT_EQ(HeadSize("HTTP/1.1 200 OK\r\nA: b\r\n\r\nbody\n\n"), 25);
  EXPECT_EQ(HeadSize("HTTP/1.1 200\n\nbody"), 14);
  EXPECT_EQ(HeadSize("HTTP/1.1 200 OK\r\nA: b\r\n\r"), 0);
}

TEST(HttpHead, HasAStatusOnlyInAStatusLine) {
  EXPECT_EQ(StatusOf("HTTP/1.0 404 Not Found\r\n"), 404);
  EXPECT_EQ(StatusOf("HTTP/1.1 103\r\n"), 103);
  for (const string_view head :
       {"", "HTTP/1.1 2000 OK", "HTTP/1.1 099 x\n", "http/1.1 200 OK\n", "<html>hello\n\n"})
    EXPECT_EQ(StatusOf(head), 0) << head;
}

TEST(HttpHead, SplitsIntoTrimmedLines) {
  const string_view text = "HTTP/1.1 200 OK\r\nA:b\nDate: \t1:2 \r\nEmpty:\r\nBare\r\n\r\n";
  std::vector<uptier_field> room(Head::MostFields(text));
  const Head head = Head::Split(text, room);
  EXPECT_EQ(head.first_line, "HTTP/1.1 200 OK");
  EXPECT_EQ(LinesOf(ListOf(head.fields)),
            (Lines{{"A", "b"}, {"Date", "1:2"}, {"Empty", ""}, {"Bare", ""}}));
}

}  // namespace
}  // namespace uptier::table
