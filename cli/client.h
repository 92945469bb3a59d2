// How subcommands call a running service.

#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <iostream>
#include <string>
#include <vector>

#include "cli/command.h"
#include "edge/connection.h"
#include "ipranges/catalogue.h"

namespace uptier {

// The flags that say how to reach the service. The token comes from --token-file, UPTIER_TOKEN,
// UPTIER_ADMIN_TOKEN or the Profile, and never from the command line, which other users can see.
struct Client {
  std::string server;
  std::string token_file;
  bool tls = false;
  std::string ca_file;
  std::string certificate;
  std::string private_key;

  std::vector<Flag> Flags();

  // Returns the flags, with the environment and then the Profile in place of those that are
  // missing.
  absl::StatusOr<edge::ConnectionOptions> Options() const;

  // Calls the method that takes `request`'s type.
  absl::Status Invoke(const google::protobuf::Message& request,
                      google::protobuf::Message& response) const;

  template <typename Response>
  absl::StatusOr<Response> Call(const google::protobuf::Message& request) const {
    Response response;
    RETURN_IF_ERROR(Invoke(request, response));
    return response;
  }

  // Returns every page, merged into one response. `size_of` counts a response's items.
  template <typename Response>
  absl::StatusOr<Response> CallAllPages(auto request, auto size_of) const {
    Response all;
    for (uint32_t page = 1;; ++page) {
      request.set_page(page);
      ASSIGN_OR_RETURN(const Response response, Call<Response>(request));
      all.MergeFrom(response);
      if (size_of(response) == 0 || size_of(all) >= static_cast<int>(response.total_count()))
        return all;
    }
  }

  // Returns the service's regions, so that a file's bad row can be found, with its line, before
  // anything is sent.
  absl::StatusOr<Catalogue> ServersCatalogue() const;
};

// The flags of a command that lists one zone's things, or all.
struct ZoneFilter {
  std::string zone;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"--zone", &zone, "ZONE", "Default: every zone that the token may see"}} +
           client.Flags();
  }
};

// Makes a call that changes the plan, and prints the resulting version and any warning.
template <typename Response>
absl::Status SendChange(const Client& client, const google::protobuf::Message& request,
                        string_view note = "") {
  ASSIGN_OR_RETURN(const Response response, client.Call<Response>(request));
  std::cout << "The plan is at version " << response.plan_version() << '.' << note << '\n';
  if constexpr (requires { response.warning(); }) {
    if (!response.warning().empty()) std::cerr << "warning: " << response.warning() << '\n';
  }
  return absl::OkStatus();
}

}  // namespace uptier
