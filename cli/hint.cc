#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "cli/client.h"
#include "cli/common_flags.h"
#include "cli/message_output.h"
#include "proto/convert/convert.h"
#include "uptier/v1/hints.pb.h"

namespace uptier {
namespace {

absl::StatusOr<v1::ListHintsResponse> ListAll(const Client& client, const std::string& zone) {
  v1::ListHintsRequest request;
  request.set_zone(zone);
  return client.CallAllPages<v1::ListHintsResponse>(
      request, std::mem_fn(&v1::ListHintsResponse::hints_size));
}

// The flags of a command about one hint.
struct OneHint {
  std::string ip;
  std::string zone;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"IP", &ip, "", "The origin's address, or a named origin's hostname", true},
               {"--zone", &zone, "ZONE", "The customer's account", true}} +
           client.Flags();
  }

  template <typename Request>
  Request Make() const {
    Request request;
    request.set_zone(zone);
    request.set_origin_ip(ip);
    return request;
  }
};

struct HintSetOptions : OneHint {
  std::string region;

  std::vector<Flag> Flags() {
    return OneHint::Flags() +
           std::vector<Flag>{{"REGION", &region, "", "Such as aws:ap-southeast-1", true}};
  }

  absl::Status Run(Warnings& warnings) const {
    const size_t colon = region.find(':');
    if (colon == std::string::npos) {
      return BadInput(Quote(region), " needs its vendor, as in aws:ap-southeast-1");
    }
    auto request = Make<v1::SetHintRequest>();
    request.set_vendor(region.substr(0, colon));
    request.set_region(region.substr(colon + 1));
    ASSIGN_OR_RETURN(const auto response, client.Call<v1::SetHintResponse>(request));
    const v1::Origin& origin = response.origin();
    std::cout << origin.ip() << origin.hostname() << " is in " << origin.region() << " for zone "
              << zone << ". Upper tiers: " << DescribeTiers(origin) << " (basis: " << origin.basis()
              << ").\n";
    for (const std::string& warning : origin.warnings()) warnings.Add(warning);
    return absl::OkStatus();
  }
};

struct HintGetOptions : OneHint {
  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const auto response,
                     client.Call<v1::GetHintResponse>(Make<v1::GetHintRequest>()));
    std::cout << response.hint().vendor() << ':' << response.hint().region() << '\n';
    return absl::OkStatus();
  }
};

struct HintDeleteOptions : OneHint {
  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const auto response,
                     client.Call<v1::DeleteHintResponse>(Make<v1::DeleteHintRequest>()));
    const v1::Hint& hint = response.hint();
    std::cout << "Deleted the hint that " << hint.origin_ip() << " is in " << hint.vendor() << ':'
              << hint.region() << ".\n";
    return absl::OkStatus();
  }
};

struct HintExportOptions : ZoneFilter {
  absl::Status Print(Format format) const {
    ASSIGN_OR_RETURN(const auto response, ListAll(client, zone));
    PrintList(response, "hints", format);
    return absl::OkStatus();
  }

  absl::Status Run(Warnings& /*warnings*/) const { return Print(Format::kCsv); }
};

struct HintListOptions : HintExportOptions {
  FormatFlag format;

  std::vector<Flag> Flags() { return HintExportOptions::Flags() + format.Flags(); }
  absl::Status Run(Warnings& /*warnings*/) const { return Print(format.value()); }
};

struct OriginsOptions {
  std::string zone;
  Client client;
  FormatFlag format;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"--zone", &zone, "ZONE", "The customer's account", true}} +
           client.Flags() + format.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    v1::ListOriginsRequest request;
    request.set_zone(zone);
    ASSIGN_OR_RETURN(const auto response,
                     client.CallAllPages<v1::ListOriginsResponse>(
                         request, std::mem_fn(&v1::ListOriginsResponse::origins_size)));
    if (format.value() == Format::kJson) {
      std::cout << MessageToJson(response) << '\n';
      return absl::OkStatus();
    }
    Table table(
        std::cout, format.value(),
        {"ip", "anycast", "region", "basis", "primary", "fallback", "spread", "suggested_region"});
    for (const v1::ListOriginsResponse::Entry& entry : response.origins()) {
      const v1::Origin& origin = entry.origin();
      table.Add({origin.ip() + origin.hostname(), origin.anycast(), origin.region(), origin.basis(),
                 origin.primary(), origin.fallback(), absl::StrJoin(origin.spread(), " "),
                 entry.suggested_region()});
    }
    table.Finish();
    return absl::OkStatus();
  }
};

}  // namespace

Command HintCommand() {
  return {
      .name = "hint",
      .summary = "Manage the service's region hints",
      .subcommands = {
          MakeCommand<HintSetOptions>("set", "Say which region an origin is in"),
          MakeCommand<HintGetOptions>("get", "Print an origin's hinted region"),
          MakeCommand<HintListOptions>("list", "List hints"),
          MakeCommand<HintDeleteOptions>("delete", "Delete a hint"),
          HintImportCommand(),
          MakeCommand<HintExportOptions>("export",
                                         "Print hints as CSV that `import` and --hints read"),
          MakeCommand<OriginsOptions>("origins", "List a zone's origins, with suggested regions"),
      }};
}

}  // namespace uptier
