// pin, unpin, undrain, freeze, unfreeze, rollback and replan: one call each.

#include <iostream>
#include <string>
#include <vector>

#include "base/web_names.h"
#include "cli/client.h"
#include "cli/common_flags.h"
#include "cli/drain.h"
#include "uptier/v1/admin.pb.h"

namespace uptier {
namespace {

struct UnpinOptions {
  std::string target;
  std::string zone;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"TARGET", &target, "", "An origin's address or hostname, or vendor:region", true},
               {"--zone", &zone, "ZONE", "For this zone alone. Default: for every zone"}} +
           client.Flags();
  }

  template <typename Request>
  Request Make() const {
    Request request;
    IpAddress::TryParse(target) || LooksLikeHostname(target) ? request.set_ip(target)
                                                             : request.set_region(target);
    request.set_zone(zone);
    return request;
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    return SendChange<v1::UnpinResponse>(client, Make<v1::UnpinRequest>());
  }
};

struct PinOptions : UnpinOptions {
  std::string primary;
  std::string fallback;

  std::vector<Flag> Flags() {
    return UnpinOptions::Flags() +
           std::vector<Flag>{{"PRIMARY", &primary, "", "A PoP", true},
                             {"FALLBACK", &fallback, "", "Default: the usual rules choose"}};
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    auto request = Make<v1::PinRequest>();
    request.set_primary(primary);
    request.set_fallback(fallback);
    return SendChange<v1::PinResponse>(client, request);
  }
};

struct UndrainOptions {
  std::string pop;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"POP", &pop, "", "", true}} + client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    v1::UndrainRequest request;
    request.set_pop(pop);
    return SendChange<v1::UndrainResponse>(client, request);
  }
};

template <typename Request, typename Response>
struct PlainOptions : Client {
  absl::Status Run(Warnings& /*warnings*/) const { return SendChange<Response>(*this, Request()); }
};

struct RollbackOptions {
  std::string version;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"VERSION", &version, "", "As `uptier history versions` lists it", true}} +
           client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const uint64_t number, ParseWholeNumber("VERSION", version));
    v1::RollbackRequest request;
    request.set_version(number);
    return SendChange<v1::RollbackResponse>(client, request,
                                            " It is frozen until `uptier unfreeze`. Hints, drains "
                                            "and failovers are as they were a moment ago.");
  }
};

}  // namespace

std::vector<Command> OperatorCommands() {
  return {
      MakeCommand<PinOptions>("pin", "Choose an origin's or a region's upper tiers yourself"),
      MakeCommand<UnpinOptions>("unpin", "Remove a pin"),
      DrainPopCommand(),
      MakeCommand<UndrainOptions>("undrain", "Use a drained PoP again"),
      MakeCommand<PlainOptions<v1::FreezeRequest, v1::FreezeResponse>>(
          "freeze", "Stop following new probes and ranges"),
      MakeCommand<PlainOptions<v1::UnfreezeRequest, v1::UnfreezeResponse>>("unfreeze",
                                                                           "Follow them again"),
      MakeCommand<RollbackOptions>(
          "rollback", "Go back to an earlier version's probes, ranges and pins, and freeze"),
      MakeCommand<PlainOptions<v1::ReplanRequest, v1::ReplanResponse>>(
          "replan", "End the round of probes now"),
  };
}

}  // namespace uptier
