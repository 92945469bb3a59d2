// HTTP requests to a real service with no ports. An input is "METHOD PATH", a new line, and the
// body.

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "base/os/digest.h"
#include "base/os/log.h"
#include "service/app/service.h"
#include "service/http/router.h"
#include "tests/fuzz/fuzz.h"

namespace uptier::fuzz {
namespace {

constexpr char kToken[] = "a-token-for-the-fuzzer-only";

// It has no scheduler and fetches nothing, and its only name server is a closed port on loopback.
std::unique_ptr<Service> StartService() {
  SetLogLevel("error");
  Config config = {.state = Scratch() / "state",
                   .files = {.pops = Scratch() / "pops.csv", .resolvers = {"127.0.0.1:1"}},
                   .fetch_enabled = false};
  config.admin_token_sha256 = Sha256(kToken);
  WriteFile(config.files.pops, kPops, Access::kOwner).IgnoreError();
  Warnings warnings;
  return Service::Open(Setup::Load(config, Clock::Real().Now(), warnings).value(), Clock::Real(),
                       /*seed=*/1)
      .value();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const std::unique_ptr<Service> service = StartService();
  static const Router router(service->api_parts(), service->authorizer());

  const std::pair<string_view, std::string> parts =
      absl::StrSplit(string_view(data, size), absl::MaxSplits('\n', 1));
  const std::pair<std::string, std::string> line = absl::StrSplit(parts.first, ' ');
  // These wait for witnesses.
  if (absl::StrContains(line.second, "reach")) return -1;
  router.Handle({.method = line.first,
                 .path = line.second,
                 .authorization = absl::StrCat("Bearer ", kToken),
                 .body = parts.second});
  return 0;
}

}  // namespace uptier::fuzz
