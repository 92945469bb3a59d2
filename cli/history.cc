#include "cli/client.h"
#include "cli/common_flags.h"
#include "cli/message_output.h"
#include "uptier/v1/admin.pb.h"

namespace uptier {
namespace {

// The options of one `uptier history` subcommand, with a flag for each filter that `Request` has.
template <typename Request, typename Response>
struct HistoryOptions {
  Request request;
  std::string limit = "100";
  std::string before = "0";
  Client client;
  FormatFlag format;

  std::vector<Flag> Flags() {
    std::vector<Flag> flags = {
        {"--limit", &limit, "N", "Default: 100"},
        {"--before", &before, "N", "Only entries numbered below this, for paging"}};
    if constexpr (requires { request.zone(); }) {
      flags.push_back({"--zone", request.mutable_zone(), "ZONE", "Only this zone's"});
    }
    if constexpr (requires { request.ip(); }) {
      flags.push_back({"--ip", request.mutable_ip(), "IP", "Only this address's"});
    }
    return flags + client.Flags() + format.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) {
    ASSIGN_OR_RETURN(const uint64_t most, ParseWholeNumber("--limit", limit));
    ASSIGN_OR_RETURN(const uint64_t below, ParseWholeNumber("--before", before));
    request.set_limit(std::min<uint64_t>(most, UINT32_MAX));
    request.set_before(below);
    ASSIGN_OR_RETURN(const Response response, client.Call<Response>(request));
    PrintList(response, Response::descriptor()->field(0)->name(), format.value());
    return absl::OkStatus();
  }
};

}  // namespace

Command HistoryCommand() {
  return {.name = "history",
          .summary = "List what has happened, newest first",
          .subcommands = {
              MakeCommand<HistoryOptions<v1::ListMovesRequest, v1::ListMovesResponse>>(
                  "moves", "Moves of upper tiers, with their reasons"),
              MakeCommand<HistoryOptions<v1::ListAuditRequest, v1::ListAuditResponse>>(
                  "audit", "Who changed what"),
              MakeCommand<HistoryOptions<v1::ListVersionsRequest, v1::ListVersionsResponse>>(
                  "versions", "The plan versions that can be rolled back to"),
          }};
}

}  // namespace uptier
