#include "cli/client.h"

#include "base/endpoint.h"
#include "cli/common_flags.h"
#include "cli/profile.h"
#include "service/api/caller.h"
#include "uptier/v1/hints.pb.h"

namespace uptier {
namespace {

// Long enough for a fetch that backs off through several mirrors.
constexpr absl::Duration kDeadline = absl::Minutes(15);

}  // namespace

std::vector<Flag> Client::Flags() {
  return {
      {"--server", &server, "HOST:PORT",
       "The service's gRPC port, or several with commas between. Default: $UPTIER_SERVER, the "
       "profile's, or 127.0.0.1:7400"},
      {"--token-file", &token_file, "FILE",
       "Default: the token in $UPTIER_TOKEN, $UPTIER_ADMIN_TOKEN or the profile"},
      {"--tls", &tls, "", "Use TLS on loopback too. Elsewhere it is always used"},
      {"--ca-file", &ca_file, "FILE", "Trust this authority in place of the system's"},
      {"--cert", &certificate, "FILE", "A PoP's client certificate"},
      {"--key", &private_key, "FILE", "Its private key"},
  };
}

absl::StatusOr<edge::ConnectionOptions> Client::Options() const {
  edge::ConnectionOptions options = {.token = TokenInEnvironment(),
                                     .token_file = token_file,
                                     .tls = tls,
                                     .ca_file = ca_file,
                                     .certificate = certificate,
                                     .private_key = private_key};
  ASSIGN_OR_RETURN(const Profile profile, Profile::Read());
  std::string address = server.empty() ? Environment("UPTIER_SERVER") : server;
  if (address.empty()) address = profile.server;
  if (!address.empty()) {
    RETURN_IF_ERROR(Annotate(edge::ParseServers(address).status(), "--server"));
    options.server = address;
  }
  // The profile's token must not go to any other service.
  if (address == profile.server) {
    if (options.token.empty() && certificate.empty()) options.token = profile.token;
    if (ca_file.empty()) options.ca_file = profile.ca_file;
  }
  return options;
}

absl::Status Client::Invoke(const google::protobuf::Message& request,
                            google::protobuf::Message& response) const {
  ASSIGN_OR_RETURN(const edge::ConnectionOptions options, Options());
  edge::SilenceGrpc();
  absl::Status status = edge::Connection(options).Call(request, response, kDeadline);
  if (!absl::IsUnauthenticated(status) || !options.token.empty() || !token_file.empty())
    return status;
  return absl::UnauthenticatedError(
      absl::StrCat(status.message(), ": set UPTIER_TOKEN, or pass --token-file"));
}

absl::StatusOr<Catalogue> Client::ServersCatalogue() const {
  ASSIGN_OR_RETURN(const auto response, Call<v1::ListRegionsResponse>(v1::ListRegionsRequest()));
  std::vector<Region> regions;
  for (const v1::Region& region : response.regions()) regions.push_back({.name = region.region()});
  return Catalogue().With(std::move(regions));
}

}  // namespace uptier
