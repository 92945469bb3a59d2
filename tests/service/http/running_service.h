// The fixture of the routes' tests.

#pragma once

#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {

class RunningServiceTest : public testing::Test {
 protected:
  RunningServiceTest() { service.Start(); }

  SimulatedClock clock;
  TestService service{clock};
};

}  // namespace uptier
