#include <map>
#include <memory>
#include <optional>
#include <regex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "base/os/log.h"
#include "edge/agent/cache.h"
#include "edge/agent/config.h"
#include "edge/agent/installer.h"
#include "edge/agent/pacer.h"
#include "edge/agent/probing.h"
#include "edge/agent/reconciler.h"
#include "edge/nginx/config_warnings.h"
#include "edge/nginx/nginx.h"
#include "google/protobuf/text_format.h"
#include "probes/prober/probe_schedule.h"
#include "tests/support/matchers.h"
#include "tests/support/simulated_clock.h"

namespace uptier::edge {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

template <typename Message>
Message Parse(const std::string& text) {
  Message message;
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
  return message;
}

constexpr char kFleet[] = R"(fleet { pop: "FRA"
  nodes { name: "fra-1" pop: "FRA" ip: "198.51.100.1" port: 7443 weight: 1 }
  nodes { name: "sin-1" pop: "SIN" ip: "198.51.100.2" port: 7443 weight: 1 }
  nodes { name: "hkg-1" pop: "HKG" ip: "198.51.100.3" port: 7443 weight: 1 }
  address_rules { own: "198.51.100.0/24" } })";

std::string Site(string_view zone, string_view rest) {
  return absl::Substitute(
      R"(sites { zone: "$0" hostname: "$0.example" host_header: "$0.example" $1 })", zone, rest);
}

// Stands in for a cache, so that hours can pass. tests/e2e has the real ones.
class CountingCache final : public Cache {
 public:
  std::string name() const override { return "nginx"; }

  Rendering Render(const View& view, Warnings& /*warnings*/) const override {
    Rendering rendering = RenderNginx(view, {});
    rendered_ = rendering.version;
    return rendering;
  }

  absl::Status CheckAlone(const Path& /*folder*/) override { return alone; }

  absl::Status Reload() override {
    ++reloads;
    if (whole.ok()) running = rendered_;
    return whole;
  }

  std::string RunningVersion() override { return running; }

  absl::Status alone;
  absl::Status whole;
  std::string running;
  int reloads = 0;

 private:
  mutable std::string rendered_;
};

class ReconcilerTest : public testing::Test {
 protected:
  ReconcilerTest() {
    SetLogLevel("off");
    Publish(kFleet + Site("shop", "via: 'SIN'") + Site("blog", "via: 'SIN'"));
    Pass(absl::Minutes(1));
    cache->reloads = 0;
  }

  void Publish(const std::string& update) {
    const uint64_t version = plan_.version + 1;
    plan_.Apply(Parse<v1::WatchResponse>(update));
    plan_.version = version;
    offered_ = std::make_shared<const HeldPlan>(plan_);
  }

  void Pass(absl::Duration duration) {
    for (const absl::Time end = clock_.Now() + duration; clock_.Now() < end;
         clock_.Advance(absl::Seconds(1)))
      reconciler.Reconcile(offered_);
  }

  void Toggle(absl::Duration duration) {
    for (int i = 0; i < duration / absl::Seconds(7); ++i) {
      Publish(Site("shop", i % 2 == 0 ? "via: 'HKG'" : "via: 'SIN'"));
      Pass(absl::Seconds(7));
    }
  }

  bool Applied() const { return reconciler.report().applied_version() == plan_.version; }
  Path Link() const { return read_symlink(scratch_.path() / "nginx"); }

 private:
  std::vector<std::unique_ptr<Cache>> Caches() const {
    std::vector<std::unique_ptr<Cache>> caches;
    caches.emplace_back(cache);
    return caches;
  }

  const ScratchFolder scratch_ = ScratchFolder::MakeIn(testing::TempDir()).value();
  const AgentConfig config_ = {.pop = "FRA", .node = "fra-1", .state = scratch_.path()};
  SimulatedClock clock_;
  HeldPlan plan_;
  std::shared_ptr<const HeldPlan> offered_;

 protected:
  CountingCache* const cache = new CountingCache;
  Installer installer{config_, clock_, Caches()};
  Reconciler reconciler{config_, installer, clock_};
};

TEST_F(ReconcilerTest, ABurstOfChangesIsOneReload) {
  for (int i = 0; i < 2; ++i) {
    Publish(Site(absl::StrCat("new", i), ""));
    Pass(absl::Seconds(1));
  }
  EXPECT_FALSE(Applied());
  Pass(absl::Seconds(5));
  EXPECT_TRUE(Applied());
  Publish(Site("shop", "via: 'SIN'"));
  Pass(absl::Minutes(5));
  EXPECT_TRUE(Applied());
  EXPECT_EQ(cache->reloads, 1);
}

TEST_F(ReconcilerTest, AZoneThatTogglesIsSlowedToFourReloadsAnHour) {
  Toggle(absl::Hours(1));
  cache->reloads = 0;
  Toggle(absl::Hours(2));
  EXPECT_THAT(cache->reloads, testing::AllOf(testing::Ge(6), testing::Le(8)));

  Pass(absl::Hours(2));
  for (const char* via : {"via: ['SIN', 'HKG']", "via: ['HKG', 'SIN']"}) {
    Publish(Site("shop", via));
    Pass(absl::Seconds(21));
    EXPECT_TRUE(Applied()) << "it has been forgiven";
  }
}

TEST_F(ReconcilerTest, AZoneThatTogglesHoldsUpNobodyElse) {
  Toggle(absl::Hours(1));
  for (const std::string& update :
       {Site("blog", "via: 'HKG'"),
        absl::StrReplaceAll(kFleet, {{"100.3", "100.4"}}) + Site("shop", "")}) {
    Publish(update);
    Pass(absl::Seconds(21));
    EXPECT_TRUE(Applied()) << update;
  }
  Publish(Site("shop", "generation: 7"));
  Pass(absl::Seconds(126));
  EXPECT_TRUE(Applied()) << "its own purge waits two minutes at most";
}

TEST_F(ReconcilerTest, FilesThatFailAreNeverLinkedAndAreTriedAgainSlowly) {
  const Path good = Link();
  cache->alone = BadInput("bad alone");
  Publish(Site("shop", "via: 'HKG'"));
  Pass(absl::Minutes(1));
  EXPECT_EQ(cache->reloads, 0);
  EXPECT_EQ(reconciler.report().error(), "bad alone");

  cache->alone = absl::OkStatus();
  cache->whole = BadInput("bad together");
  Pass(absl::Hours(1));
  EXPECT_EQ(Link(), good);
  EXPECT_LE(cache->reloads, 10);
  EXPECT_FALSE(Applied());

  cache->whole = absl::OkStatus();
  Pass(absl::Minutes(9));
  EXPECT_TRUE(Applied());
  EXPECT_NE(Link(), good);
}

TEST_F(ReconcilerTest, ACacheThatHasGoneBackIsReloaded) {
  cache->running = "older";
  Pass(absl::Seconds(7));
  EXPECT_EQ(cache->reloads, 1);
}

TEST(ReloadPacer, StaggersNodesWithUpperTiersFirst) {
  std::set<absl::Time> edges;
  std::set<absl::Time> upper_tiers;
  for (int i = 0; i < 20; ++i) {
    const ReloadPacer pacer(absl::Seconds(15), absl::Seconds(10), absl::StrCat("fra-", i));
    edges.insert(pacer.Due({.zones = {{"shop", true}}}, absl::UnixEpoch()));
    upper_tiers.insert(
        pacer.Due({.upper_tier = true, .zones = {{"shop", true}}}, absl::UnixEpoch()));
  }
  EXPECT_GE(edges.size(), 18);
  EXPECT_LT(*upper_tiers.rbegin(), *edges.begin());
  EXPECT_LE(*edges.rbegin(), absl::FromUnixSeconds(10));
}

TEST(MakeView, TrustsNeitherTheTextNorTheAddressesOfAPlan) {
  HeldPlan plan;
  plan.Apply(Parse<v1::WatchResponse>(absl::StrCat(
      kFleet, Site("good", R"(via: ['GONE', 'SIN'] servers { ip: "192.0.2.1" port: 80 weight: 1 }
          servers { ip: "127.0.0.1" port: 80 weight: 1 } servers { ip: "198.51.100.2" port: 80 weight: 1 })"),
      Site("a;}", ""), Site("b", R"(sni: "b.example; x")"), Site("c", R"(bypass: "/\"; }")"),
      Site("d", R"(purged_urls { path: "/\n" })"))));
  Warnings warnings;
  const View view = MakeView(plan, "FRA-1", false, warnings);
  ASSERT_EQ(view.sites.size(), 1);
  EXPECT_THAT(view.sites[0].servers, ElementsAre(Backend{Ip("192.0.2.1"), 80}));
  EXPECT_THAT(view.sites[0].hops, ElementsAre("sin"));
  EXPECT_THAT(warnings.Lines(), testing::Contains(HasSubstr("skipped 4 sites")));
  EXPECT_THAT(MakeView(plan, "sin-1", false, warnings).sites[0].hops, testing::IsEmpty())
      << "it is another PoP's";
}

TEST(TasksOf, LeavesOutOriginsThatTheGuardRefuses) {
  Warnings warnings;
  const std::vector<ProbeTask> tasks = TasksOf(Parse<v1::GetAssignmentResponse>(R"(
      targets { ip: "10.0.0.1" pop: "SIN" } targets { ip: "10.0.0.2" } targets { ip: "10.9.0.1" } targets { ip: "192.0.2.1" }
      address_rules { allowed: "10.9.0.0/16" own: "192.0.2.1" })"),
                                               warnings);
  const auto at = [](const char* ip) { return testing::Field(&ProbeTask::address, Ip(ip)); };
  EXPECT_THAT(tasks, ElementsAre(at("10.0.0.1"), at("10.9.0.1")));
}

TEST(ProbeSchedule, KeepsToItsRateGivesEachATurnAndEndsByItself) {
  std::vector<ProbeTask> tasks(3000);
  for (uint32_t i = 0; i < tasks.size(); ++i) tasks[i].address = IpAddress::V4(i);
  ProbeSchedule schedule(10);
  std::map<IpAddress, int> turns;
  int taken = 0;
  for (int tick = 0; tick < 60'000; ++tick) {
    const absl::Time now = absl::FromUnixMillis(int64_t{20} * tick);
    if (tick % 3000 == 0 && tick < 30'000) schedule.Assign(tasks, absl::Minutes(1), now);
    while (const std::optional<ProbeTask> task = schedule.Take(now)) {
      ++turns[task->address];
      ASSERT_LE(++taken, 1 + tick / 5);
    }
  }
  EXPECT_EQ(turns.size(), 3000);
  EXPECT_NEAR(taken, 10 * 60 * 13, 2);
}

TEST(NginxConfigWarnings, NamesWhatGoesWrongWithTiers) {
  const std::string sound =
      "proxy_cache_key $host$uri$uptier_generation;\n# proxy_cache_key $uri;\nserver { listen 80; "
      "real_ip_header X-Real-IP; }\n";
  EXPECT_THAT(NginxConfigWarnings(sound + "listen 192.0.2.1:81; sub_filter_once off;", {}).notes,
              testing::IsEmpty());
  EXPECT_TRUE(NginxConfigWarnings("proxy_cache one;", {}).ignores_purges);
  for (const auto& [line, note] :
       {std::pair("proxy_cache_key $host;", "ignores purges"),
        {"proxy_cache_key $uri$uptier_generation;", "lacks $host"},
        {"server {listen 192.0.2.1:443 ssl;}", "nginx.https_entry is 127.0.0.1:443"},
        {"real_ip_header True-Client-IP;", "could choose"},
        {"sub_filter a b;", "each tier"}}) {
    EXPECT_THAT(NginxConfigWarnings(sound + line, {}).notes, ElementsAre(HasSubstr(note)));
  }
}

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
                      r.listen);
  };
  EXPECT_TRUE(defaults(ReadAgentConfig(scratch.path() / "agent.toml").value()) ==
              defaults(AgentConfig()));
}

}  // namespace
}  // namespace uptier::edge
