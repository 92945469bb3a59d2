#include "doctor/node.h"

#include "edge/held_plan.h"
#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

// A node with no cache. tests/e2e/fleet_doctor_test.py has one with nginx.
class NodeTest : public DoctorTest {
 protected:
  NodeTest() {
    answers["GetDutyRequest"] = DutyAt(absl::ZeroDuration());
    answers["ExplainRequest"] = "standings { typical_ms: 1 } standings { typical_ms: 2 }";
    servers["http://192.0.2.1:80"] = {End::kAnswered, 200};
    const std::string site =
        edge::SiteText("shop", R"(servers { ip: "192.0.2.1" port: 80 weight: 1 })");
    EXPECT_EQ(SavePlan(edge::HeldPlanOf(edge::kFleetText + site), config.saved_plan()),
              absl::OkStatus());
  }

  std::vector<std::string> Run() { return Problems(CheckNode(config, context)); }

  edge::AgentConfig config = {.pop = "FRA",
                              .node = "fra-1",
                              .state = folder.path(),
                              .render = {.cache = "none", .origin_ca_file = ca_file}};
  std::optional<FileLock> agents_lock = FileLock::Take(config.lock_file()).value();
};

TEST_F(NodeTest, TheAgentMustRunAndHaveAPlan) {
  EXPECT_THAT(Run(), IsEmpty());
  agents_lock.reset();
  EXPECT_THAT(Run(), Only("fault", "the agent is not running"));
  agents_lock.emplace(FileLock::Take(config.lock_file()).value());
  std::filesystem::remove(config.saved_plan());
  EXPECT_THAT(Run(), Only("fault", "with no plan"));
}

TEST_F(NodeTest, EachRefusalOfTheServiceHasItsRemedy) {
  answers.clear();
  EXPECT_THAT(Run(), Only("fault", "no answer => Start the service"));
  refusal = absl::PermissionDeniedError("no");
  EXPECT_THAT(Run(), Only("fault", "own PoP's token"));
  refusal = absl::NotFoundError("no");
  EXPECT_THAT(Run(), Only("fault", "uptier node add"));
  EXPECT_EQ(visits.size(), 3) << "the origin is tried without the service";
}

TEST_F(NodeTest, TheClockMayBeALittleOff) {
  answers["GetDutyRequest"] = DutyAt(absl::Seconds(9));
  EXPECT_THAT(Run(), IsEmpty());
  answers["GetDutyRequest"] = DutyAt(absl::Minutes(3));
  EXPECT_THAT(Run(), Only("fault", "the clock is 3 min behind the service's => Synchronise"));
  answers["GetDutyRequest"] = DutyAt(absl::Seconds(-11));
  EXPECT_THAT(Run(), Only("fault", "11 s ahead of"));
}

TEST_F(NodeTest, ASlowCallIsNoClockOffset) {
  config.witness = "home";
  answers["GetDutyRequest"] = DutyAt(absl::Seconds(15));
  context.call = [this, answer = context.call](const auto& request, auto& response) {
    clock.Advance(absl::Minutes(1));
    return answer(request, response);
  };
  EXPECT_THAT(Run(), IsEmpty());
}

TEST_F(NodeTest, TwoPopsMustHaveHadAnAnswerToAProbe) {
  answers["ExplainRequest"] = "standings { typical_ms: 1 }";
  EXPECT_THAT(Run(), Only("warning shop.example", "1 PoP had an answer, and 2 must => Keep"));
  answers["ExplainRequest"] += " standings { loss: 1 }";
  EXPECT_THAT(Run(), Only("warning shop.example", "firewall"));
  answers["ExplainRequest"] += " standings { typical_ms: 1 }";
  config.probes_enabled = false;
  EXPECT_THAT(Run(), Only("warning", "sends no probes"));
}

TEST_F(NodeTest, ThePackagesOwnFileIsNoAgent) {
  const std::string example = ReadFile("examples/agent.toml").value();
  const std::string unused = "state = 'unused'\n" + example;
  EXPECT_FALSE(HasAgent(folder.path() / "missing.toml"));
  EXPECT_FALSE(HasAgent(folder.Write("agent.toml", unused)));
  EXPECT_TRUE(HasAgent(folder.Write("agent.toml", "state = '.'\n" + example)));
  EXPECT_TRUE(HasAgent(folder.Write("agent.toml", "not TOML")));
  EXPECT_TRUE(HasAgent(folder.Write(
      "agent.toml", "witness = 'a'\nstate = 'unused'\nservice.address = 'a.example:1'")));
}

}  // namespace
}  // namespace uptier::doctor
