// `uptier demo`: the service, on the example that is built into the binary.

#include <iostream>

#include "base/os/clock.h"
#include "base/os/digest.h"
#include "base/os/log.h"
#include "cli/command.h"
#include "cli/demo_traffic.h"
#include "examples/demo_files.h"
#include "service/daemon.h"
#include "store/store.h"
#include "store/tokens.h"

namespace uptier {
namespace {

constexpr char kDemoZone[] = "blog";

absl::Status Unpack(const Path& folder) {
  for (const EmbeddedFile& file : DemoFiles()) {
    RETURN_IF_ERROR(MakeFolder((folder / file.name).parent_path(), Access::kOwner));
    RETURN_IF_ERROR(
        WriteFile(folder / file.name, {file.bytes.data(), file.bytes.size()}, Access::kOwner));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> NewToken(const std::string& state, Token token) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(state, Database::Mode::kCreate));
  token.created = Clock::Real().Now();
  return store->WriteAndGet([&](Database& db) { return CreateToken(db, token, "demo"); });
}

absl::Status StoreDemoTraffic(const std::string& state) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Store> store, Store::Open(state, Database::Mode::kCreate));
  return store->Write([](Database& db) { return AddDemoTraffic(db, Clock::Real().Now()); });
}

struct DemoOptions {
  std::string http = "127.0.0.1:0";

  std::vector<Flag> Flags() {
    return {{"--http", &http, "HOST:PORT", "On loopback. Default: any free port"}};
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    Config config = {.state = "state",
                     .files = {.pops = "synthetic/pops.csv",
                               .probes = "synthetic/probes.csv",
                               .ranges = {"synthetic/ranges"},
                               .hints = "synthetic/hints.csv",
                               .origins = "demo_origins.csv"},
                     .fetch_enabled = false,
                     .log_level = "error"};
    config.listen.grpc.port = 0;
    ASSIGN_OR_RETURN(config.listen.http, Annotate(Endpoint::Parse(http), "--http"));
    if (!config.listen.http.is_loopback())
      return BadInput("--http: the demo listens on loopback only");

    ASSIGN_OR_RETURN(const ScratchFolder folder,
                     ScratchFolder::MakeIn(std::filesystem::temp_directory_path()));
    RETURN_IF_ERROR(Unpack(folder.path()));
    config.ResolvePaths(folder.path());
    ASSIGN_OR_RETURN(const std::string for_operator,
                     NewToken(config.state, {.role = Role::kOperator}));
    ASSIGN_OR_RETURN(const std::string for_customer,
                     NewToken(config.state, {.role = Role::kZone, .subject = kDemoZone}));
    RETURN_IF_ERROR(StoreDemoTraffic(config.state));

    SetLogLevel(config.log_level);
    return RunDaemon(
        [&] { return config; }, /*accept_shrink=*/false,
        [&](const Endpoint& /*grpc*/, const Endpoint& page) {
          const std::string link = absl::StrCat("http://", page.ToString(), "/#token=");
          std::cout << "Serving a synthetic fleet. It sends no probe, and downloads nothing.\n\n"
                    << "  As the operator:\n  " << link << for_operator << "\n\n"
                    << "  As the customer \"" << kDemoZone
                    << "\", whose anycast origin needs a hint:\n  " << link << for_customer
                    << "\n\n"
                    << "Ctrl-C stops it, and forgets your changes." << std::endl;
        });
  }
};

}  // namespace

Command DemoCommand() {
  return MakeCommand<DemoOptions>(
      "demo", "Serve the dashboard on a synthetic fleet, and print a link that signs in");
}

}  // namespace uptier
