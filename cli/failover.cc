// `uptier health`, `reach`, `failover`, `failback` and `shadow`.

#include <iostream>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/message_output.h"
#include "proto/convert/convert.h"
#include "report/phrases.h"
#include "uptier/v1/failover.pb.h"

namespace uptier {
namespace {

template <bool kToStandby>
struct OriginSwitchOptions {
  std::string hostname;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"HOSTNAME", &hostname, "", "A named origin with a standby", true}} +
           client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    v1::SwitchOriginRequest request;
    request.set_hostname(hostname);
    request.set_to(kToStandby ? "standby" : "main");
    return SendChange<v1::SwitchOriginResponse>(
        client, request, absl::StrCat(" ", hostname, " is on its ", request.to(), " server."));
  }
};

struct AdmitOptions {
  std::string hostname;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"HOSTNAME", &hostname, "", "A named origin", true}} + client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    v1::AdmitOriginRequest request;
    request.set_hostname(hostname);
    return SendChange<v1::AdmitOriginResponse>(client, request);
  }
};

struct ListingOptions {
  Client client;
  FormatFlag format;

  std::vector<Flag> Flags() { return client.Flags() + format.Flags(); }
  bool for_people() const { return format.value() == Format::kTable; }
};

struct ReachOptions : ListingOptions {
  std::string target;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"TARGET", &target, "",
                              "A PoP, a registered hostname, or IP[:PORT]. Default port: 443",
                              true}} +
           ListingOptions::Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    v1::ReachRequest request;
    request.set_target(target);
    ASSIGN_OR_RETURN(const auto response, client.Call<v1::ReachResponse>(request));
    if (for_people())
      std::cout << Count(response.networks_up(), "network") << " reached " << target << ", and "
                << response.networks_down() << " could not.\n";
    PrintList(response, "witnesses", format.value());
    return absl::OkStatus();
  }
};

struct HealthOptions : ListingOptions {
  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const auto health, client.Call<v1::GetHealthResponse>(v1::GetHealthRequest()));
    if (!for_people()) {
      PrintList(health, "outages", format.value());
      return absl::OkStatus();
    }
    std::cout << "PoP failover: " << health.pop_mode()
              << ". Origin failover: " << health.origin_mode()
              << ". Tier selection: " << health.selection_mode() << ".\n";
    for (const std::string& alert : health.alerts()) std::cout << "Alert: " << alert << '\n';
    if (!health.on_standby().empty())
      std::cout << "On standby: " << absl::StrJoin(health.on_standby(), ", ") << '\n';
    if (!health.waiting().empty())
      std::cout << "Waiting to be reached: "
                << SomeOf({health.waiting().begin(), health.waiting().end()}, 10) << '\n';
    if (!health.following().empty()) {
      std::cout << "Following " << health.following() << ", which "
                << (health.has_followed()
                        ? "last answered at " + FormatTimestamp(FromProto(health.followed()))
                        : "has not answered since the start")
                << ".\n";
    }
    std::cout << (health.outages().empty() ? "No PoP has been taken out.\n" : "\n");
    if (!health.outages().empty()) PrintList(health, "outages", Format::kTable);
    std::cout << (health.witnesses().empty() ? "There are no witnesses.\n" : "\n");
    if (!health.witnesses().empty()) PrintList(health, "witnesses", Format::kTable);
    return absl::OkStatus();
  }
};

struct ShadowReportOptions : ListingOptions {
  bool all = false;
  std::string limit = "100";
  std::string before = "0";

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"--all", &all, "", "Also list what was enforced"},
               {"--limit", &limit, "N", "Default: 100"},
               {"--before", &before, "N", "Only events numbered below this, for paging"}} +
           ListingOptions::Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    v1::ListEventsRequest request;
    ASSIGN_OR_RETURN(const uint32_t most, ParseNumberFrom1("--limit", limit, 10'000));
    ASSIGN_OR_RETURN(const uint64_t below, ParseWholeNumber("--before", before));
    request.set_limit(most);
    request.set_before(below);
    request.set_all(all);
    ASSIGN_OR_RETURN(const auto report, client.Call<v1::ListEventsResponse>(request));
    if (for_people() && !report.totals().empty()) {
      PrintList(report, "totals", Format::kTable);
      std::cout << '\n';
    }
    if (for_people() && report.events().empty()) {
      std::cout << (all ? "Nothing has been detected.\n"
                        : "Nothing has been detected and left undone.\n");
    } else {
      PrintList(report, "events", format.value());
    }
    return absl::OkStatus();
  }
};

}  // namespace

std::vector<Command> FailoverCommands() {
  return {
      MakeCommand<HealthOptions>("health", "Show outages, alerts and witnesses"),
      MakeCommand<ReachOptions>("reach", "Ask every witness whether it can reach a target"),
      MakeCommand<AdmitOptions>("admit",
                                "Use an origin's new addresses without waiting for the witnesses"),
      MakeCommand<OriginSwitchOptions<true>>("failover", "Switch an origin to its standby"),
      MakeCommand<OriginSwitchOptions<false>>("failback", "Switch an origin back from its standby"),
      {.name = "shadow",
       .summary = "See what shadow mode has held back",
       .subcommands = {MakeCommand<ShadowReportOptions>(
           "report", "List what would have been done, with the evidence")}},
  };
}

}  // namespace uptier
