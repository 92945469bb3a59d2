#include "doctor/visit.h"

#include "tests/doctor/doctor_test.h"
#include "tests/support/loopback_ports.h"

namespace uptier::doctor {
namespace {

VisitResult VisitPort(uint16_t port) {
  return MakeVisit({.server = {"127.0.0.1", port},
                    .name = "a.example",
                    .host_header = "b.example",
                    .path = "/c"});
}

TEST(MakeVisit, TellsAnAnswerFromAHangUpAndARefusal) {
  ScriptedServer server;
  server.Send({Reply(301, "moved", "Location: https://b.example/c\r\n"), ""});
  const VisitResult answer = VisitPort(PortOf(server));
  EXPECT_EQ(answer.end, End::kAnswered);
  EXPECT_EQ(answer.status, 301);
  EXPECT_EQ(answer.location, "https://b.example/c");
  EXPECT_THAT(server.requests(), Only("GET /c ", "Host: b.example\r\n"));
  EXPECT_EQ(VisitPort(PortOf(server)).end, End::kHungUp);
  EXPECT_EQ(VisitPort(BoundPort().port()).end, End::kRefused);
}

}  // namespace
}  // namespace uptier::doctor
