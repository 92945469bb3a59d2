// `uptier doctor`, which checks a node or the fleet.

#include <iostream>
#include <string>
#include <vector>

#include "base/text.h"
#include "base/web_names.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/machine.h"
#include "doctor/certificates.h"
#include "doctor/fleet.h"
#include "doctor/node.h"

namespace uptier {
namespace {

constexpr uint32_t kMostOriginsExamined = 1'000'000;
constexpr absl::Duration kDoctorsCallTimeout = absl::Seconds(10);

struct DoctorOptions {
  std::string file;
  bool fleet = false;
  std::vector<std::string> hostnames;
  std::string limit = "100";
  Client client;
  FormatFlag format;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"--config", &file, "FILE",
                absl::StrCat("Check the node of this agent. Default: ", kPackagedAgentFile,
                             ", if it is in use")},
               {"--fleet", &fleet, "",
                "Check the fleet, even on a node. The flags that reach the service imply it"},
               {"--origin", &hostnames, "HOSTNAME", "Try only this origin. It may be repeated"},
               {"--limit", &limit, "N", "The most origins to try, and PoPs. Default: 100"}} +
           client.Flags() + format.Flags();
  }

  bool HasClientFlag() {
    return std::ranges::any_of(client.Flags(), [](const Flag& flag) {
      const auto* text = std::get_if<std::string*>(&flag.value);
      const auto* on = std::get_if<bool*>(&flag.value);
      return (text != nullptr && !(*text)->empty()) || (on != nullptr && **on);
    });
  }

  absl::StatusOr<doctor::Findings> CheckNode(doctor::Context context) const {
    ASSIGN_OR_RETURN(const edge::AgentConfig config,
                     edge::ReadAgentConfig(file.empty() ? kPackagedAgentFile : file));
    edge::SilenceGrpc();
    edge::Connection service(config.service);
    context.call = [&](const auto& request, auto& response) {
      return service.Call(request, response, kDoctorsCallTimeout);
    };
    return doctor::CheckNode(config, context);
  }

  doctor::Findings CheckFleet(doctor::Context context) const {
    context.call = [&](const auto& request, auto& response) {
      return client.Invoke(request, response);
    };
    doctor::Findings findings = doctor::CheckFleet(context);
    if (const absl::StatusOr<edge::ConnectionOptions> service = client.Options(); service.ok())
      doctor::CheckServiceCertificate(*service, context, findings);
    return findings;
  }

  absl::Status Run(Warnings& /*warnings*/) {
    const bool wants_fleet = fleet || HasClientFlag();
    if (wants_fleet && !file.empty())
      return BadInput("--config checks a node, and takes neither --fleet nor the service's flags");
    doctor::Context context = {.visit = doctor::MakeVisit, .clock = Clock::Real()};
    ASSIGN_OR_RETURN(context.hostnames, Annotate(ParseEach(hostnames, ParseSiteName), "--origin"));
    ASSIGN_OR_RETURN(context.limit, ParseNumberFrom1("--limit", limit, kMostOriginsExamined));

    const bool on_node = !file.empty() || (!wants_fleet && doctor::HasAgent(kPackagedAgentFile));
    ASSIGN_OR_RETURN(const doctor::Findings findings,
                     on_node ? CheckNode(context) : CheckFleet(context));
    findings.Print(format.value(), std::cout);
    const size_t faults = findings.CountOf(doctor::Severity::kFault);
    const std::string summary =
        absl::StrCat(" has ", faults == 0 ? "no fault" : Count(faults, "fault"), ", and ",
                     Count(findings.CountOf(doctor::Severity::kWarning), "warning"));
    if (faults > 0)
      return absl::FailedPreconditionError((on_node ? "this node" : "the fleet") + summary);
    if (format.value() == Format::kTable)
      std::cout << (on_node ? "This node" : "The fleet") << summary << ".\n";
    return absl::OkStatus();
  }
};

}  // namespace

Command DoctorCommand() {
  return MakeCommand<DoctorOptions>("doctor",
                                    "Find what would break on this node or in the fleet, and why");
}

}  // namespace uptier
