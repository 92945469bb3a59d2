// `uptier node`: the caches in each PoP.

#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "base/os/files.h"
#include "base/timestamp.h"
#include "base/warnings.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/drain.h"
#include "cli/invitation.h"
#include "cli/message_output.h"
#include "model/deployment.h"
#include "model/registration.h"
#include "report/phrases.h"
#include "uptier/v1/enrolment.pb.h"
#include "uptier/v1/fleet.pb.h"

namespace uptier {
namespace {

constexpr size_t kMostLackingNodesNamed = 10;

struct AddOptions {
  std::string pop;
  std::string address;
  std::string name;
  std::string weight = "1";
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"POP", &pop, "", "", true},
                             {"ADDRESS", &address, "",
                              "Where its peers reach it, as IP[:PORT]. Default port: 7443", true},
                             {"--name", &name, "NAME", "Default: IP:PORT"},
                             {"--weight", &weight, "N",
                              "Its share of the PoP's objects, from 1 to 100. Default: 1"}} +
           client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const Member endpoint, Member::Parse(address));
    ASSIGN_OR_RETURN(const uint32_t share, ParseNumberFrom1("--weight", weight, Node::kMaxWeight));
    v1::EnrolNodeRequest request;
    request.set_node(name);
    request.set_pop(pop);
    request.set_ip(endpoint.name);
    request.set_port(endpoint.port);
    request.set_weight(share);
    ASSIGN_OR_RETURN(const auto response, client.Call<v1::EnrolNodeResponse>(request));
    std::cout << "Enrolled " << response.node() << ". The plan is at version "
              << response.plan_version() << ".\n";
    return absl::OkStatus();
  }
};

struct InviteOptions {
  std::vector<std::string> pops;
  std::string name;
  std::string lifetime = "1h";
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"POP", &pops, "", "One for each node", true},
               {"--name", &name, "NAME",
                "The node's name. It replaces any node of that name. Default: such as fra-1"},
               {"--expires-in", &lifetime, "DURATION", "Default: 1h"}} +
           client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    if (!name.empty() && pops.size() > 1) return BadInput("--name is for one node");
    ASSIGN_OR_RETURN(const absl::Duration life, Annotate(ParseDuration(lifetime), "--expires-in"));
    ASSIGN_OR_RETURN(const edge::ConnectionOptions service, client.Options());
    InvitationWord word;
    if (!service.ca_file.empty()) {
      ASSIGN_OR_RETURN(const std::string trusted, ReadSmallFile(service.ca_file));
      ASSIGN_OR_RETURN(word.authority, Annotate(CertificatesIn(trusted), service.ca_file));
    }
    v1::InviteNodeRequest request;
    request.set_node(name);
    request.set_lifetime_seconds(
        static_cast<uint32_t>(std::clamp<int64_t>(absl::ToInt64Seconds(life), 1, UINT32_MAX)));
    for (const std::string& pop : pops) {
      request.set_pop(pop);
      ASSIGN_OR_RETURN(const auto invited, client.Call<v1::InviteNodeResponse>(request));
      word.secret = invited.invitation();
      std::cerr << "Run this on the node in " << pop << ". It works once, until "
                << FormatTimestamp(absl::FromUnixSeconds(invited.expires().seconds()))
                << ". Its token is " << invited.token_id() << ".\n";
      // A shell would take the brackets of an IPv6 address for a pattern.
      const string_view quote = absl::StrContains(service.server, '[') ? "'" : "";
      std::cout << "sudo uptier join " << quote << service.server << quote << ' ' << word.ToString()
                << '\n'
                << std::flush;
    }
    return absl::OkStatus();
  }
};

template <typename Request, typename Response>
struct OneNode {
  std::string node;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"NODE", &node, "", "Its name or address", true}} + client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    Request request;
    request.set_node(node);
    return SendChange<Response>(client, request);
  }
};

struct NodeListOptions {
  Client client;
  FormatFlag format;

  std::vector<Flag> Flags() { return client.Flags() + format.Flags(); }

  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const auto response,
                     client.Call<v1::ListNodesResponse>(v1::ListNodesRequest()));
    if (format.value() != Format::kTable) {
      PrintList(response, "nodes", format.value());
      return absl::OkStatus();
    }
    std::cout << "The plan is at version " << response.plan_version() << ".\n";
    // What a node lacks is a long text that many share, so it goes below the table.
    PrintList(response, "nodes", Format::kTable, "lacks");
    std::map<string_view, std::vector<string_view>> lacking;
    for (const v1::ListNodesResponse::Entry& entry : response.nodes()) {
      if (!entry.lacks().empty()) lacking[entry.lacks()].push_back(entry.node());
    }
    for (const auto& [lacks, nodes] : lacking) {
      std::cout << "\nNo module runs on " << SomeOf(nodes, kMostLackingNodesNamed)
                << ".\nWhere a cache has none, " << lacks << ".\n";
    }
    return absl::OkStatus();
  }
};

}  // namespace

Command NodeCommand() {
  return {
      .name = "node",
      .summary = "Manage the caches in each PoP",
      .subcommands = {
          MakeCommand<InviteOptions>("invite", "Print the command with which a new node joins"),
          MakeCommand<AddOptions>("add", "Enrol a node, or change its address or weight"),
          DrainNodeCommand(),
          MakeCommand<OneNode<v1::UndrainNodeRequest, v1::UndrainNodeResponse>>(
              "undrain", "Use a drained node again"),
          MakeCommand<OneNode<v1::RemoveNodeRequest, v1::RemoveNodeResponse>>(
              "remove", "Stop using and trusting a node"),
          MakeCommand<NodeListOptions>("list", "List nodes, with what their agents last reported"),
      }};
}

}  // namespace uptier
