#include "service/http/dashboard.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(Dashboard, EachFileHasItsTypeAndMayLoadNothingForeign) {
  for (const auto& [path, type] : {std::pair("/", "text/html"),
                                   {"/app.js", "text/javascript"},
                                   {"/app.css", "text/css"},
                                   {"/icon.svg", "image/svg+xml"}}) {
    std::optional<HttpResponse> file = DashboardFile(path);
    ASSERT_TRUE(file) << path;
    EXPECT_THAT(file->headers["Content-Type"], StartsWith(type));
    EXPECT_THAT(file->headers["Content-Security-Policy"], HasSubstr("default-src 'none'"));
  }
}

TEST(Dashboard, NoOtherPathIsAFile) {
  for (const char* path : {"", "/v1/status", "/../index.html"})
    EXPECT_FALSE(DashboardFile(path)) << path;
}

}  // namespace
}  // namespace uptier
