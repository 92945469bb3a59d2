// A fixture with a configuration and its files, for a fleet that has the contour "isle".

#pragma once

#include "service/config/setup.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {

class ConfigFilesTest : public testing::Test {
 protected:
  ConfigFilesTest() {
    config.files.pops = service.Write(
        "pops.csv",
        "pop,lat,lon,asn,contour\nFRA,50,9,1\nIAD,39,-77,1\nORD,42,-88,1\nAKL,-37,175,2,isle\n");
  }

  auto Load() { return uptier::Setup::Load(config, clock.Now(), warnings); }

  SimulatedClock clock;
  TestService service{clock};
  Config& config = service.config;
  Warnings warnings;
};

}  // namespace uptier
