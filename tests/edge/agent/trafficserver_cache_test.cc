#include <filesystem>
#include <memory>
#include <string>

#include "base/os/files.h"
#include "edge/agent/cache.h"
#include "tests/support/matchers.h"
#include "tests/support/scripted_server.h"

namespace uptier::edge {
namespace {

class TrafficServerCacheTest : public testing::Test {
 protected:
  // Returns a cache whose plugin answers with `headers`.
  std::unique_ptr<Cache> Answering(const std::string& headers) {
    server.Send({Reply(200, "", headers)});
    const std::string url = server.Url("");
    config.trafficserver_entry.port = std::stoi(url.substr(url.rfind(':') + 1));
    return MakeTrafficServer(config);
  }

  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  AgentConfig config = {.state = scratch.path(), .render = {.cache = "trafficserver"}};
  ScriptedServer server;
};

TEST_F(TrafficServerCacheTest, NamesTheLineThatIsMissing) {
  for (const auto& [headers, words] :
       {std::pair("", "plugin.config"), {"Uptier-Rule: 0\r\nUptier-Version: a\r\n", "remap"}}) {
    const std::unique_ptr<Cache> cache = Answering(headers);
    EXPECT_TRUE(absl::IsUnavailable(cache->Reload()));
    EXPECT_ERROR(cache->Reload(), words);
    EXPECT_EQ(cache->RunningVersion(), "");
  }
  EXPECT_EQ(Answering("Uptier-Rule: 1\r\nUptier-Version: a\r\n")->RunningVersion(), "a");
}

TEST_F(TrafficServerCacheTest, FilesThatThePluginRefusesAreAtFault) {
  const absl::Status status = Answering("Uptier-Rule: 1\r\nUptier-Error: no key\r\n")->Reload();
  EXPECT_FALSE(absl::IsUnavailable(status));
  EXPECT_ERROR(status, "no key");
}

TEST_F(TrafficServerCacheTest, WarnsUnlessTheTierPortIsOpenInTheRightWay) {
  const auto warnings = [&](const std::string& ports, const char* ip = "192.0.2.1") {
    return Answering("Uptier-Rule: 1\r\nUptier-Ports: " + ports + "\r\n")
        ->FindConfigWarnings({.self = Peer{.backend = {Ip(ip), 7443}}})
        ->notes.size();
  };
  EXPECT_EQ(warnings("8080,ipv4:7443"), 0);
  EXPECT_EQ(warnings("8080,ipv6:7443"), 1);
  EXPECT_EQ(warnings("8080,ipv6:7443", "2001:db8::1"), 0);
  EXPECT_EQ(warnings("8080 7443", "2001:db8::1"), 1);
  EXPECT_EQ(warnings("8080 17443"), 1);
  EXPECT_EQ(warnings("8080 7443:ssl"), 1);
}

TEST_F(TrafficServerCacheTest, IsSickWithNoTableOrNoStorage) {
  const auto fault = [&](const std::string& table, const std::string& storage) {
    return Answering("Uptier-Rule: 1\r\nUptier-Table: " + table + "\r\nUptier-Storage: " + storage +
                     "\r\n")
        ->FindFault();
  };
  EXPECT_EQ(fault("7", "1"), "");
  EXPECT_THAT(fault("0", "1"), testing::HasSubstr("table"));
  EXPECT_THAT(fault("7", "0"), testing::HasSubstr("storage"));
}

TEST_F(TrafficServerCacheTest, ANewKeyIsANewVersionAndIsInNoPublicFile) {
  const Path pem = scratch.path() / "fra.pem";
  config.render.tier_certificate = config.render.tier_private_key = pem;
  config.render.tier_ca_file = scratch.path() / "ca.pem";
  ASSERT_OK(WriteFile(config.render.tier_ca_file, "authority", Access::kOwner));
  const std::unique_ptr<Cache> cache = MakeTrafficServer(config);
  EXPECT_ERROR(cache->CheckAlone(scratch.path()), "fra.pem");

  Warnings warnings;
  ASSERT_OK(WriteFile(pem, "old secret", Access::kOwner));
  const Rendering old = cache->Render({}, warnings);
  ASSERT_OK(WriteFile(pem, "new secret", Access::kOwner));
  EXPECT_NE(cache->Render({}, warnings).version, old.version);
  EXPECT_THAT(old.files.front().text, testing::Not(testing::HasSubstr("secret")));
  ASSERT_OK(cache->CheckAlone(scratch.path()));
  EXPECT_EQ(ReadFile(scratch.path() / "tier.pem").value_or(""), "new secret");
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(scratch.path() / "tier.pem").permissions() & perms::others_all,
            perms::none);
}

}  // namespace
}  // namespace uptier::edge
