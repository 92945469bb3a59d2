// `uptier init`, which sets up a new service.

#include <algorithm>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/format/settings.h"
#include "base/os/certificates.h"
#include "base/os/clock.h"
#include "base/os/digest.h"
#include "base/text.h"
#include "cli/common_flags.h"
#include "cli/machine.h"
#include "cli/profile.h"
#include "service/config/config.h"
#include "store/store.h"

namespace uptier {
namespace {

constexpr absl::Duration kAuthorityLifetime = absl::Hours(24 * 3650);
constexpr size_t kAdminTokenBytes = 24;
constexpr char kServiceUser[] = "uptier";

// Parses HOST or HOST:PORT.
absl::StatusOr<Endpoint> ParseServiceAddress(const std::string& text) {
  Endpoint address = {text, ListenConfig().grpc.port};
  if (!IpAddress::TryParse(text) && absl::StrContains(text, ':')) {
    ASSIGN_OR_RETURN(address, Endpoint::Parse(text));
  }
  const auto in_name = [](char c) { return absl::ascii_isalnum(c) || c == '.' || c == '-'; };
  if (!IpAddress::TryParse(address.host) &&
      (address.host.empty() || !std::ranges::all_of(address.host, in_name)))
    return BadInput(Quote(address.host), " is not an IP address or a DNS name");
  if (address.host == "0.0.0.0" || address.host == "::")
    return BadInput("give an address that nodes can connect to");
  if (address.port == 0 || address.port == UINT16_MAX)
    return BadInput("the port must be from 1 to 65534, since the next one serves HTTP");
  return address;
}

// Returns the inventory file for flags such as "FRA=50.11,8.68", after checking it.
absl::StatusOr<std::string> InventoryOf(const std::vector<std::string>& pops, const Path& folder) {
  std::ostringstream text;
  text << "pop,latitude,longitude\n";
  for (const std::string& pop : pops) {
    const std::vector<std::string> words = absl::StrSplit(pop, absl::ByAnyChar("=,"));
    double latitude = 0;
    double longitude = 0;
    if (words.size() != 3 || !absl::SimpleAtod(words[1], &latitude) ||
        !absl::SimpleAtod(words[2], &longitude))
      return BadInput(Quote(pop), " is not NAME=LATITUDE,LONGITUDE, such as FRA=50.11,8.68");
    text << words[0] << ',' << latitude << ',' << longitude << '\n';
  }
  ASSIGN_OR_RETURN(const ScratchFolder scratch, ScratchFolder::MakeIn(folder));
  const InputFiles files = {.pops = scratch.path() / "pops.csv"};
  RETURN_IF_ERROR(WriteFile(files.pops, text.str(), Access::kOwner));
  const absl::Status checked = LoadInventory(files).status();
  if (checked.ok()) return text.str();
  return BadInput(absl::StrReplaceAll(checked.message(), {{files.pops, "as pops.csv"}}));
}

absl::Status WriteCertificates(const Path& folder, const std::string& host) {
  const absl::Time now = Clock::Real().Now();
  ASSIGN_OR_RETURN(const std::string suffix, RandomHex(4));
  Certificate terms = {.common_name = "uptier authority " + suffix,
                       .not_before = now - absl::Hours(24),
                       .not_after = now + kAuthorityLifetime};
  ASSIGN_OR_RETURN(const Authority authority, NewAuthority(terms));
  terms.common_name = "uptier service";
  (IpAddress::TryParse(host) ? terms.addresses : terms.dns_names).push_back(host);
  ASSIGN_OR_RETURN(const std::string key, NewPrivateKey());
  ASSIGN_OR_RETURN(const std::string request, SigningRequest(key));
  ASSIGN_OR_RETURN(const std::string certificate, Issue(authority, request, terms));
  RETURN_IF_ERROR(WriteSecret(folder / "ca.key", authority.private_key, kServiceUser));
  RETURN_IF_ERROR(WriteFile(folder / "ca.pem", authority.certificate, Access::kEveryone));
  RETURN_IF_ERROR(WriteSecret(folder / "server.key", key, kServiceUser));
  return WriteFile(folder / "server.pem", certificate, Access::kEveryone);
}

// Returns the address to listen on. Behind NAT, the one that nodes use is not the machine's own.
std::string ListeningHost(const Endpoint& address) {
  if (address.is_loopback()) return address.host;
  return absl::StrContains(address.host, ':') ? "::" : "0.0.0.0";
}

std::string ServiceSettings(const Endpoint& address, const Path& state, const std::string& token) {
  Config config = {.state = state,
                   .files = {.pops = "pops.csv"},
                   .tls_certificate = "server.pem",
                   .tls_private_key = "server.key",
                   .tls_pop_ca = "ca.pem",
                   .tls_pop_ca_key = "ca.key",
                   .admin_token_sha256 = Sha256(token)};
  Endpoint grpc = {ListeningHost(address), address.port};
  Endpoint http = {grpc.host, static_cast<uint16_t>(grpc.port + 1)};
  const SettingsFormat format = {1,
                                 {{"", "state", &config.state},
                                  {"files", "pops", &config.files.pops},
                                  {"listen", "grpc", &grpc},
                                  {"listen", "http", &http},
                                  {"tls", "certificate", &config.tls_certificate},
                                  {"tls", "private_key", &config.tls_private_key},
                                  {"tls", "pop_ca", &config.tls_pop_ca},
                                  {"tls", "pop_ca_key", &config.tls_pop_ca_key},
                                  {"auth", "admin_token_sha256", &config.admin_token_sha256}}};
  return "# /usr/share/doc/uptier/examples/uptier.toml explains every setting.\n" + format.Write();
}

struct InitOptions {
  std::string address;
  std::vector<std::string> pops;
  std::string folder;

  std::vector<Flag> Flags() {
    return {{"--address", &address, "HOST[:PORT]",
             "Where nodes and commands reach this machine. Default port: 7400", true},
            {"--pop", &pops, "NAME=LAT,LON",
             "A PoP and its place. Repeat it, or leave it out and write the folder's pops.csv"},
            {"--folder", &folder, "DIR",
             "Keep the configuration and the state here, and start nothing. Default: set up and "
             "start the packaged service, in /etc/uptier"}};
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const Endpoint server, Annotate(ParseServiceAddress(address), "--address"));
    const Path etc = folder.empty() ? kConfigFolder : std::filesystem::absolute(folder);
    const Path state = folder.empty() ? "/var/lib/uptier" : etc / "state";
    RETURN_IF_ERROR(CheckNothingIsSetUp(etc, state));
    RETURN_IF_ERROR(MakeFolder(etc, Access::kEveryone));
    ASSIGN_OR_RETURN(const std::string inventory, NewInventory(etc));

    ASSIGN_OR_RETURN(const std::string random, RandomHex(kAdminTokenBytes));
    Profile profile = {server.ToString(), etc / "ca.pem", "uptier_" + random};
    RETURN_IF_ERROR(profile.Write());
    if (!inventory.empty())
      RETURN_IF_ERROR(WriteFile(etc / "pops.csv", inventory, Access::kEveryone));
    RETURN_IF_ERROR(WriteCertificates(etc, server.host));
    const Path config = etc / "uptier.toml";
    RETURN_IF_ERROR(ReplaceConfig(config, ServiceSettings(server, state, profile.token)));

    const Endpoint dashboard = {server.host, static_cast<uint16_t>(server.port + 1)};
    std::cout << "Wrote " << config.string() << ", and a certificate authority beside it.\n"
              << "Your commands now use " << Profile::Location().string()
              << ", which holds the operator's token.\n";
    if (!folder.empty()) {
      std::cout << "Start the service with: uptier serve --config " << config.string() << '\n';
    } else if (const absl::Status started = Systemctl({"enable", "--now", "uptier"});
               !started.ok()) {
      warnings.Add(absl::StrCat("the service is set up, but not running: ", started.message()));
    }
    std::cout << "The dashboard is at https://" << dashboard.ToString()
              << "/. Add nodes with: uptier node invite POP\n";
    return absl::OkStatus();
  }

  static absl::Status CheckNothingIsSetUp(const Path& etc, const Path& state) {
    if (StateFolder{state}.in_use())
      return absl::AlreadyExistsError(state.string() + " already holds the state of a service");
    for (const Path& file : {etc / "ca.key", etc / "ca.pem", etc / "server.key", etc / "server.pem",
                             Profile::Location()}) {
      if (Exists(file))
        return absl::AlreadyExistsError(file.string() + " exists: move it away to set up afresh");
    }
    return absl::OkStatus();
  }

  // Returns the text for pops.csv, or "" if the operator has written a good one.
  absl::StatusOr<std::string> NewInventory(const Path& etc) const {
    const Path file = etc / "pops.csv";
    if (pops.empty() != Exists(file))
      return BadInput("either give --pop, or list the PoPs in ", file.string());
    if (!pops.empty()) return Annotate(InventoryOf(pops, etc), "--pop");
    RETURN_IF_ERROR(LoadInventory({.pops = file}).status());
    return "";
  }
};

}  // namespace

Command InitCommand() {
  return MakeCommand<InitOptions>(
      "init", "Set up a service: its configuration, its authority and an operator's profile");
}

}  // namespace uptier
