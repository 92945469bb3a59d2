#include "edge/render/rendering.h"

#include <utility>

#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

TEST(RenderSettings, ValidateSaysWhatIsWrong) {
  ASSERT_OK(RenderSettings().Validate());
  const std::pair<RenderSettings, const char*> cases[] = {
      {{.mode = "other"}, "mode"},
      {{.bind_address = "eth0"}, "bind_address"},
      {{.tier_certificate = "/c"}, "together"},
      {{"varnish", "routing", "", "/c", "/k", "/ca"}, "no TLS"},
      {{.origin_ca_file = "/a\";b"}, "a path"},
      {{.local = {"127.0.0.1", 7410}}, "nginx.local"},
      {{.http_entry = {"localhost", 80}}, "IPv4"},
      {{.listen = {"443 ssl"}}, "nginx.certificates"},
  };
  for (const auto& [settings, words] : cases) EXPECT_ERROR(settings.Validate(), words);
}

TEST(Rendering, TheVersionCoversEveryFileAndIsWrittenIntoTheFirst) {
  const Rendering sealed = Rendering::Seal({{"a", "is {version}"}, {"b", "1"}});
  EXPECT_EQ(sealed.files[0].text, "is " + sealed.version);
  EXPECT_EQ(Rendering::Seal({{"a", "is {version}"}, {"b", "1"}}).version, sealed.version);
  EXPECT_NE(Rendering::Seal({{"a", "is {version}"}, {"b", "2"}}).version, sealed.version);
}

TEST(Fill, DoesNotLookForKeysInValues) {
  EXPECT_EQ(Fill("{a} {b} {c}", {{"a", "{b}"}, {"b", "x"}}), "{b} x {c}");
}

TEST(Millis, IsNeverZero) {
  EXPECT_EQ(Millis(absl::Seconds(1.5)), "1500ms");
  EXPECT_EQ(Millis(absl::Microseconds(1)), "1ms");
}

}  // namespace
}  // namespace uptier::edge
