// `uptier token`. Its subcommands work on the state folder itself, so they need no token and no
// running service.

#include <pwd.h>
#include <unistd.h>

#include <iostream>

#include "absl/time/clock.h"
#include "base/os/clock.h"
#include "base/timestamp.h"
#include "cli/common_flags.h"
#include "store/blobs.h"
#include "store/codec/codec.h"
#include "store/history.h"
#include "store/store.h"
#include "store/tokens.h"

namespace uptier {
namespace {

std::string LocalActor() {
  const passwd* user = getpwuid(getuid());
  return absl::StrCat("local user ", user != nullptr ? user->pw_name : absl::StrCat(getuid()));
}

// Checks the PoP `name` against the inventory of the last plan. The PoP may be about to join, so
// the caller treats an error as a warning.
absl::Status CheckPop(Store& store, const std::string& name) {
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, store.Read(NewestVersion));
  if (!newest) return absl::OkStatus();
  ASSIGN_OR_RETURN(const Blob fleet, GetBlob(store, newest->digests.fleet));
  ASSIGN_OR_RETURN(const Inventory pops, DecodeInventory(fleet));
  return pops.Require(name).status();
}

struct StateFlag {
  std::string state;

  std::vector<Flag> Flags() {
    return {{"--state", &state, "DIR", "The service's state folder", true}};
  }
};

struct CreateOptions : StateFlag {
  std::string zone;
  std::string pop;
  std::string witness;
  std::string contour;
  bool for_operator = false;
  std::string label;

  std::vector<Flag> Flags() {
    return StateFlag::Flags() +
           std::vector<Flag>{
               {"--zone", &zone, "ZONE", "For a customer: that zone's hints and answers"},
               {"--pop", &pop, "POP", "For a PoP: reading routes, and reporting its own probes"},
               {"--witness", &witness, "NAME",
                "For a witness outside the fleet: checking, and nothing else"},
               {"--contour", &contour, "NAME",
                "For a contour's own service: reading every zone's hints and origins"},
               {"--operator", &for_operator, "", "For an operator: everything"},
               {"--label", &label, "TEXT", "Shown in lists and in the audit log"}};
  }

  absl::Status Run(Warnings& warnings) const {
    Token token = {.role = Role::kOperator, .label = label, .created = Clock::Real().Now()};
    int roles = for_operator ? 1 : 0;
    for (const auto& [role, subject] : {std::pair(Role::kZone, zone),
                                        {Role::kPop, pop},
                                        {Role::kWitness, witness},
                                        {Role::kContour, contour}}) {
      if (subject.empty()) continue;
      token.role = role;
      token.subject = subject;
      ++roles;
    }
    if (roles != 1)
      return BadInput("give one of --zone, --pop, --witness, --contour and --operator");
    if (!StateFolder{state}.in_use()) {
      warnings.Add(state + " held no state, so a new one was made");
    }
    ASSIGN_OR_RETURN(const std::unique_ptr<Store> store,
                     Store::Open(state, Database::Mode::kCreate));
    if (!pop.empty()) {
      if (const absl::Status known = CheckPop(*store, pop); !known.ok()) {
        warnings.Add(std::string(known.message()));
      }
    }
    ASSIGN_OR_RETURN(const std::string secret, store->WriteAndGet([&](Database& db) {
      return CreateToken(db, token, LocalActor());
    }));
    std::cout << secret << '\n';
    std::cerr << "Created token " << token.id << ". It cannot be shown again.\n";
    return absl::OkStatus();
  }
};

struct TokenListOptions : StateFlag {
  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const std::unique_ptr<Store> store,
                     Store::Open(state, Database::Mode::kExisting));
    ASSIGN_OR_RETURN(const std::vector<Token> tokens, store->Read(ListTokens));
    Table table(std::cout, Format::kTable,
                {"id", "role", "subject", "created", "revoked", "label"});
    for (const Token& token : tokens) {
      table.Add({token.id, Name(token.role), token.subject, FormatTimestamp(token.created),
                 token.revoked ? "yes" : "no", token.label});
    }
    table.Finish();
    return absl::OkStatus();
  }
};

struct RevokeOptions : StateFlag {
  std::string id;

  std::vector<Flag> Flags() {
    return StateFlag::Flags() +
           std::vector<Flag>{
               {"ID", &id, "", "As `token list` shows it, or the token itself", true}};
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const std::unique_ptr<Store> store,
                     Store::Open(state, Database::Mode::kExisting));
    RETURN_IF_ERROR(store->Write([&](Database& db) -> absl::Status {
      ASSIGN_OR_RETURN(const std::optional<Token> by_secret, FindToken(db, id));
      return RevokeToken(db, by_secret ? by_secret->id : id, LocalActor(), Clock::Real().Now());
    }));
    // Replicas keep tokens in memory, and check for changes several times within this wait.
    if (store->shared()) absl::SleepFor(absl::Seconds(1));
    return absl::OkStatus();
  }
};

}  // namespace

Command TokenCommand() {
  return {
      .name = "token",
      .summary = "Manage bearer tokens, whether or not the service is running",
      .subcommands = {MakeCommand<CreateOptions>("create", "Print a new token"),
                      MakeCommand<TokenListOptions>("list", "List tokens, without their secrets"),
                      MakeCommand<RevokeOptions>("revoke", "Revoke a token, with effect at once")}};
}

}  // namespace uptier
