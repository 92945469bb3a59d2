#include <memory>
#include <string>

#include "base/net/url.h"
#include "edge/agent/cache.h"
#include "tests/support/matchers.h"
#include "tests/support/scripted_server.h"

namespace uptier::edge {
namespace {

class NginxCacheTest : public testing::Test {
 protected:
  NginxCacheTest() { version_listener.Send({Reply(404)}); }

  // Returns a cache whose `nginx` prints `dump`, and whose reload command fails.
  std::unique_ptr<Cache> NginxWith(const std::string& dump) const {
    AgentConfig config = {.nginx = {"echo", dump}, .nginx_reload = {"false"}};
    config.render.local = ServerOfUrl(version_listener.Url()).value();
    --config.render.local.port;
    return MakeNginx(config);
  }

  ScriptedServer version_listener;
};

TEST_F(NginxCacheTest, AsksTheListenerForTheRunningVersion) {
  EXPECT_EQ(NginxWith("")->RunningVersion(), "");
  version_listener.Send({Reply(200, "uptier_version abc\n")});
  EXPECT_EQ(NginxWith("")->RunningVersion(), "abc");
}

TEST_F(NginxCacheTest, AFailedReloadIsUnavailableUnlessNginxRunsTheFiles) {
  EXPECT_ERROR(NginxWith("http {}")->Reload(), "does not include");
  EXPECT_TRUE(absl::IsUnavailable(NginxWith("uptier_version abc")->Reload()));
  version_listener.Send({Reply(200, "uptier_version abc\n")});
  const absl::Status status = NginxWith("uptier_version abc")->Reload();
  EXPECT_FALSE(status.ok() || absl::IsUnavailable(status)) << status;
}

TEST_F(NginxCacheTest, AZoneIsAtFaultOnlyIfNginxHasItAndGivesNoHit) {
  const std::unique_ptr<Cache> nginx = NginxWith(
      "# configuration file /n:\nproxy_cache_path /disk keys_zone=a:1m; # uptier_version abc");
  ASSERT_OK(nginx->FindConfigWarnings({}));
  const auto fault_with = [&](std::vector<std::string> replies) {
    version_listener.Send(std::move(replies));
    return nginx->FindFault();
  };
  const std::string miss = "Uptier-Cache: MISS\r\n";
  EXPECT_EQ(
      fault_with({Reply(200, "", miss), Reply(200, "uptier_version a", "Uptier-Cache: HIT\r\n")}),
      "");
  EXPECT_EQ(fault_with({Reply(500)}), "");
  EXPECT_THAT(fault_with({Reply(500, "", miss)}), testing::HasSubstr("/disk"));
}

}  // namespace
}  // namespace uptier::edge
