// The fixture of the tests that change named origins: a running service, and zone shop's origin.

#pragma once

#include <string>
#include <vector>

#include "absl/strings/substitute.h"
#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {

class OriginsTest : public testing::Test {
 protected:
  static constexpr char kShop[] = "www.shop.example";

  OriginsTest() { service.Start(); }

  // Registers an origin of zone shop through the API.
  void Register(string_view member, string_view hostname = kShop) {
    service.Ok(absl::StrCat("PUT /v1/zones/shop/origins/", hostname),
               absl::Substitute(R"({"members": [{"name": "$0"}]})", member));
  }

  // Returns the origin as the current plan has it, or an empty one.
  NamedOrigin Published(const std::string& hostname = kShop) {
    const std::shared_ptr<const Plan> plan = service.service().plan();
    const NamedOrigin* origin = plan->overrides().origins.Find({.hostname = hostname});
    return origin == nullptr ? NamedOrigin() : *origin;
  }

  std::vector<std::string> Addresses(const std::string& hostname = kShop) {
    std::vector<std::string> addresses;
    for (const Server& server : Published(hostname).Servers())
      addresses.push_back(server.address.ToString());
    return addresses;
  }

  uint64_t Version() { return service.service().plan()->version(); }
  Publisher& publisher() { return static_cast<const api::OriginParts&>(service.parts()).publisher; }

  SimulatedClock clock;
  TestService service{clock};
};

}  // namespace uptier
