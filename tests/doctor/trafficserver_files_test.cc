#include "doctor/trafficserver_files.h"

#include "tests/doctor/doctor_test.h"

namespace uptier::doctor {
namespace {

class TrafficServerFilesTest : public DoctorTest {
 protected:
  static constexpr char kMapped[] =
      "map http://sites.uptier/ http://sites.uptier/\nmap https://Shop.example/ http://a/\n";

  std::vector<std::string> With(const std::string& name, const std::string& text) {
    folder.Write("remap.config", kMapped);
    folder.Write("plugin.config", "# a.so\nuptier.so /state\nb.so\n");
    folder.Write("cache.config", "dest_domain=. suffix=m3u8 action=never-cache\n");
    folder.Write("records.config", "CONFIG proxy.config.http.cache.http INT 1\n");
    folder.Write(name, text);
    Findings findings;
    CheckTrafficServerFiles(folder.path(), edge::HeldPlanOf(sites), settings, findings);
    return Problems(findings);
  }

  std::string sites = edge::SiteText("shop", "");
  edge::RenderSettings settings = {.cache = "trafficserver"};
};

TEST_F(TrafficServerFilesTest, InRoutingModeTheMappedAndRegisteredNamesMustAgree) {
  EXPECT_THAT(With("remap.config", kMapped), IsEmpty());
  EXPECT_THAT(With("remap.config", "regex_map http://(.*) http://$1"), IsEmpty());
  EXPECT_THAT(With("remap.config", kMapped + std::string("map http://new.example http://a")),
              Only("warning new.example", "remap.config:3"));
  EXPECT_THAT(With("remap.config", ""), Only("warning shop.example", "has no rule"));
  EXPECT_THAT(With("remap.config", "map a"), Only("warning", "not checked"));
  sites = edge::SiteText("shop", "upper_tier: true");
  EXPECT_THAT(With("remap.config", ""), Only("fault shop.example", "peers ask"));
  settings.mode = "sites";
  EXPECT_THAT(With("remap.config", ""), IsEmpty());
}

TEST_F(TrafficServerFilesTest, FindWhatKeepsEveryReplyOutOfTheCache) {
  EXPECT_THAT(With("records.config", "CONFIG proxy.config.http.cache.http INT 0"),
              Only("warning", "keeps no copy"));
  EXPECT_THAT(With("cache.config", "\naction=never-cache dest_domain=."),
              Only("warning", "cache.config:2"));
}

TEST_F(TrafficServerFilesTest, ThePluginMustBeLoadedFirst) {
  EXPECT_THAT(With("plugin.config", "a.so\nuptier.so /state"), Only("warning", "plugin.config:1"));
  EXPECT_THAT(With("plugin.config", "#uptier.so /state"), Only("fault", "does not load"));
}

}  // namespace
}  // namespace uptier::doctor
