#include "service/config/shrink_guard.h"

#include "absl/strings/substitute.h"
#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {
namespace {

struct FollowedFile {
  std::string InputFiles::*path;
  const char* header;
  const char* row;  // $0 stands for its number.
};

class ShrinkGuardTest : public testing::TestWithParam<FollowedFile> {
 protected:
  void WriteRows(int rows) {
    std::string text = GetParam().header;
    for (int i = 1; i <= rows; ++i)
      absl::StrAppend(&text, "\n", absl::Substitute(GetParam().row, i));
    service.config.files.*GetParam().path = service.Write("followed.csv", text + "\n");
  }

  SimulatedClock clock;
  TestService service{clock};
};

TEST_P(ShrinkGuardTest, ALargeShrinkChangesNothingUntilItIsAccepted) {
  WriteRows(20);
  service.Start();
  WriteRows(10);
  ASSERT_OK(service.Reload());
  const uint64_t version = service.service().plan()->version();
  WriteRows(2);
  EXPECT_ERROR(service.Reload(), "followed.csv has shrunk from 10");
  EXPECT_EQ(service.service().plan()->version(), version);

  service.Stop();
  // A new replica has only the URL.
  if (!service.config.database.empty()) service.config.state += "-new";
  Warnings warnings;
  const auto setup = uptier::Setup::Load(service.config, clock.Now(), warnings).value();
  EXPECT_ERROR(CheckOrAcceptShrink(*setup, /*accept=*/false, warnings), "--accept-shrink");
  EXPECT_ERROR(Service::Open(setup, clock, 1), "--accept-shrink");
  ASSERT_OK(CheckOrAcceptShrink(*setup, /*accept=*/true, warnings));
  service.Start();
  EXPECT_EQ(service.service().reload_error(), "");
}

INSTANTIATE_TEST_SUITE_P(
    Each, ShrinkGuardTest,
    testing::Values(FollowedFile{&InputFiles::origins, "zone,hostname,origin",
                                 "shop,h$0.example,192.0.2.1"},
                    FollowedFile{&InputFiles::hints, "zone,origin_ip,vendor,region",
                                 "shop,192.0.2.$0,aws,us-east-1"},
                    FollowedFile{&InputFiles::nodes, "pop,address", "FRA,198.51.100.$0"},
                    FollowedFile{&InputFiles::probes, "pop,target,rtt_ms", "FRA,192.0.2.$0,5"},
                    FollowedFile{&InputFiles::pops, "pop,lat,lon", "P$0,0,$0"}),
    [](const auto& each) { return absl::StrCat(each.index); });

}  // namespace
}  // namespace uptier
