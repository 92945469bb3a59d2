#include "edge/agent/config.h"

#include <regex>
#include <string>
#include <tuple>

#include "base/os/files.h"
#include "edge/agent/move.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

TEST(AgentConfig, TheExampleShowsTheTrueDefaults) {
  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  // A witness stands in place of a node, so it stays commented out.
  const std::string text = std::regex_replace(ReadFile("examples/agent.toml").value(),
                                              std::regex("\n#(?!witness)([a-z])"), "\n$1");
  ASSERT_OK(WriteFile(scratch.path() / "agent.toml", text, Access::kOwner));
  const auto defaults = [](const AgentConfig& c) {
    const RenderSettings& r = c.render;
    return std::tuple(c.state, c.service.server, c.service.tls, c.nginx, c.varnishadm, c.main_vcl,
                      c.least_reload_interval, c.stagger, c.confirm_timeout, c.probes_enabled,
                      c.probes_per_second, c.log_level, r.cache, r.mode, r.tier_connect_timeout,
                      r.origin_ca_file, r.origin_timeout, r.local, r.http_entry, r.https_entry,
                      r.listen, c.trafficserver_entry);
  };
  EXPECT_TRUE(defaults(ReadAgentConfig(scratch.path() / "agent.toml").value()) ==
              defaults(AgentConfig()));
}

class AgentConfigTest : public testing::Test {
 protected:
  absl::StatusOr<AgentConfig> Read(const std::string& text) const {
    RETURN_IF_ERROR(
        WriteFile(scratch.path() / "agent.toml", "state = 's'\n" + text, Access::kOwner));
    return ReadAgentConfig(scratch.path() / "agent.toml");
  }

  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  const std::string node = "pop = 'FRA'\nnode = 'fra-1'\n";
  const std::string spare =
      "[[alternative]]\nname = 'spare'\naddress = '192.0.2.1:1'\npop = 'AMS'\n";
};

TEST_F(AgentConfigTest, PathsAreRelativeToTheFile) {
  const AgentConfig config = Read(node + "[service]\ntoken_file = 'token'").value();
  EXPECT_EQ(config.saved_plan(), scratch.path() / "s/plan");
  EXPECT_EQ(config.service.token_file, scratch.path() / "token");
}

TEST_F(AgentConfigTest, SaysWhatIsWrong) {
  EXPECT_ERROR(Read("pop = 'FRA'"), "required");
  EXPECT_ERROR(Read(node + "witness = 'home'"), "no pop or node");
  EXPECT_ERROR(Read(node + "cache = 'squid'"), "cache must be");
  EXPECT_ERROR(Read(node + "[trafficserver]\nentry = 'localhost:8080'"), "trafficserver.entry");
  EXPECT_ERROR(Read(node + spare + spare), "name of its own");
}

TEST_F(AgentConfigTest, ACommittedMoveLastsWhileItsAlternativeIsListed) {
  const AgentConfig config = Read(node + spare).value();
  EXPECT_EQ(config.pop, "FRA");
  EXPECT_TRUE(absl::IsNotFound(config.MovedTo("other").status()));
  ASSERT_OK(CommitMove(config.MovedTo("spare").value()));
  const AgentConfig moved = Read(node + spare).value();
  EXPECT_EQ(moved.pop, "AMS");
  EXPECT_EQ(moved.service.server, "192.0.2.1:1");
  EXPECT_EQ(moved.MovedTo(kDefaultAlternative).value().pop, "FRA");
  EXPECT_EQ(Read(node).value().pop, "FRA");
}

}  // namespace
}  // namespace uptier::edge
