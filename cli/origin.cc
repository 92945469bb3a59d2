// `uptier origin`: named origins.

#include <algorithm>
#include <iostream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/format/text_stream.h"
#include "base/text.h"
#include "base/warnings.h"
#include "cli/client.h"
#include "cli/command.h"
#include "cli/common_flags.h"
#include "cli/message_output.h"
#include "engine/plan/diff.h"
#include "proto/convert/convert.h"
#include "proto/convert/origins.h"
#include "report/phrases.h"
#include "store/files/origins_file.h"

namespace uptier {
namespace {

void PrintOrigin(const v1::RegisteredOrigin& result, Warnings& warnings) {
  const v1::SetOriginRequest& registration = result.registration();
  std::cout << registration.hostname() << " in zone " << registration.zone()
            << (result.addresses().empty()
                    ? " has no address in use yet"
                    : absl::StrCat(" is served from ", absl::StrJoin(result.addresses(), ", "),
                                   " over ", registration.scheme()))
            << ".\nUpper tiers: " << DescribeTiers(result.origin())
            << " (basis: " << result.origin().basis() << ").\n";
  if (!result.webhook_secret().empty())
    std::cout << "Its webhook is signed with " << result.webhook_secret() << '\n';
  for (const std::string& warning : result.origin().warnings()) warnings.Add(warning);
}

struct OneOrigin {
  std::string hostname;
  std::string zone;
  Client client;

  std::vector<Flag> Flags(bool needs_zone = false) {
    return std::vector<Flag>{{"HOSTNAME", &hostname, "", "What clients ask for", true},
                             {"--zone", &zone, "ZONE", "The customer's account", needs_zone}} +
           client.Flags();
  }

  template <typename Request>
  Request Make() const {
    Request request;
    request.set_zone(zone);
    request.set_hostname(hostname);
    return request;
  }
};

absl::Status AddMember(const std::string& text, const ServerGroup& group,
                       Registration& registration) {
  const std::pair<string_view, string_view> parts = absl::StrSplit(text, absl::MaxSplits('=', 1));
  ASSIGN_OR_RETURN(Member member, Member::Parse(parts.first));
  if (absl::StrContains(text, '=')) {
    ASSIGN_OR_RETURN(member.weight,
                     ParseNumberFrom1("weight", parts.second, Registration::kMaxWeight));
  }
  member.group = group;
  registration.members.push_back(std::move(member));
  return absl::OkStatus();
}

struct OriginSetOptions : OneOrigin {
  std::vector<std::string> members;
  std::vector<std::string> standbys;
  std::vector<std::string> copies;
  std::string timeout;
  std::string max_upload;
  Registration fields;

  std::vector<Flag> Flags() {
    return OneOrigin::Flags(true) +
           std::vector<Flag>{
               {"MEMBER", &members, "",
                "An address or a DNS name, as NAME[:PORT][=WEIGHT]. Several make a pool", true},
               {"--scheme", &fields.scheme, "SCHEME", "Default: https, or http for port 80"},
               {"--host-header", &fields.host_header, "NAME",
                "Default: the hostname, or a bucket's endpoint"},
               {"--sni", &fields.sni, "NAME",
                "The name in its certificate. Default: the Host header"},
               {"--bucket-region", &fields.bucket_region, "VENDOR:REGION",
                "For a bucket whose endpoint names no region"},
               {"--probe-path", &fields.probe_path, "PATH", "Where uncached requests may be timed"},
               {"--bypass", &fields.bypass, "PATH",
                "A path prefix that goes straight to the origin"},
               {"--timeout", &timeout, "DURATION",
                "How long it may be silent, such as 90s. Default: each node's origins.timeout"},
               {"--max-upload", &max_upload, "SIZE", "The largest request body, such as 100MB"},
               {"--path-prefix", &fields.path_prefix, "PATH",
                "Put before every path that it is asked for, such as /BUCKET"},
               {"--upper-tiers-only", &fields.upper_tiers_only, "",
                "Let no other PoP connect to it. See `uptier origin allowlist`"},
               {"--standby", &standbys, "MEMBER", "Where `uptier failover` sends it"},
               {"--webhook", &fields.webhook, "URL",
                "Called before the witnesses switch it. The word none lets them do without"},
               {"--auto-failback", &fields.auto_failback, "",
                "Let the witnesses switch it back too"},
               {"--copy", &copies, "CONTOUR=MEMBER", "What that contour's edges use in its place"}};
  }

  absl::Status Run(Warnings& warnings) const {
    Registration registration = fields;
    registration.hostname = hostname;
    ASSIGN_OR_RETURN(registration.zone, Zone::Parse(zone));
    RETURN_IF_ERROR(registration.ParseTimeout(timeout));
    RETURN_IF_ERROR(registration.ParseMaxUpload(max_upload));
    for (const std::string& text : members) RETURN_IF_ERROR(AddMember(text, {}, registration));
    for (const std::string& text : standbys)
      RETURN_IF_ERROR(AddMember(text, kStandbyGroup, registration));
    for (const std::string& text : copies) {
      const std::pair<std::string, std::string> parts =
          absl::StrSplit(text, absl::MaxSplits('=', 1));
      if (parts.first.empty() || parts.second.empty())
        return BadInput("--copy ", Quote(text), " is not CONTOUR=MEMBER");
      RETURN_IF_ERROR(AddMember(parts.second, {parts.first}, registration));
    }
    ASSIGN_OR_RETURN(const auto response,
                     client.Call<v1::SetOriginResponse>(ToProto(registration)));
    PrintOrigin(response.result(), warnings);
    return absl::OkStatus();
  }
};

struct OriginGetOptions : OneOrigin {
  bool json = false;

  std::vector<Flag> Flags() {
    return OneOrigin::Flags() + std::vector<Flag>{{"--json", &json, "", "Print every field"}};
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const auto response,
                     client.Call<v1::GetOriginResponse>(Make<v1::GetOriginRequest>()));
    if (json) {
      std::cout << MessageToJson(response.result()) << '\n';
    } else {
      PrintOrigin(response.result(), warnings);
    }
    return absl::OkStatus();
  }
};

struct OriginAllowlistOptions : OneOrigin {
  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const auto response,
                     client.Call<v1::GetOriginResponse>(Make<v1::GetOriginRequest>()));
    for (const std::string& warning : response.result().origin().warnings()) warnings.Add(warning);
    if (!response.result().registration().upper_tiers_only())
      warnings.Add("It is not --upper-tiers-only, so every node is listed.");
    if (response.allowlist().empty()) return BadInput("no enrolled node may connect to ", hostname);
    for (const std::string& address : response.allowlist()) std::cout << address << '\n';
    return absl::OkStatus();
  }
};

struct OriginDeleteOptions : OneOrigin {
  absl::Status Run(Warnings& /*warnings*/) const {
    return SendChange<v1::DeleteOriginResponse>(client, Make<v1::DeleteOriginRequest>());
  }
};

struct OriginExportOptions : ZoneFilter {
  absl::StatusOr<v1::ListRegistrationsResponse> ListAll() const {
    v1::ListRegistrationsRequest request;
    request.set_zone(zone);
    return client.CallAllPages<v1::ListRegistrationsResponse>(
        request, std::mem_fn(&v1::ListRegistrationsResponse::results_size));
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    ASSIGN_OR_RETURN(const auto response, ListAll());
    Table table(std::cout, Format::kCsv, OriginsFileHeader());
    for (const v1::RegisteredOrigin& result : response.results()) {
      ASSIGN_OR_RETURN(const Registration registration, FromProto(result.registration()));
      for (const std::vector<std::string>& row : OriginsFileRows(registration))
        table.Add({row.begin(), row.end()});
    }
    table.Finish();
    return absl::OkStatus();
  }
};

// Returns the ports of the members that take the origin's traffic outside any contour.
std::string PortsInUse(const v1::RegisteredOrigin& result) {
  std::set<uint32_t> ports;
  for (const v1::SetOriginRequest::Member& member : result.registration().members()) {
    if (member.standby() == result.on_standby() && member.contour().empty())
      ports.insert(member.port());
  }
  return absl::StrJoin(ports, " ");
}

// Adds each of the origins' warnings once, with the hostnames that have it. Only the commonest are
// added, since a warning that names an address differs for each origin.
void AddGroupedWarnings(const v1::ListRegistrationsResponse& response, Warnings& warnings) {
  constexpr size_t kMostNamed = 3;
  std::map<string_view, std::vector<string_view>> by_text;
  for (const v1::RegisteredOrigin& result : response.results()) {
    for (const std::string& text : result.origin().warnings())
      by_text[text].push_back(result.origin().hostname());
  }
  std::vector<std::pair<string_view, std::vector<string_view>>> groups(by_text.begin(),
                                                                       by_text.end());
  std::ranges::stable_sort(groups, std::greater(),
                           [](const auto& group) { return group.second.size(); });
  const size_t shown = std::min(groups.size(), Warnings::kExamplesPerKind);
  for (size_t i = 0; i < shown; ++i)
    warnings.Add(absl::StrCat(SomeOf(groups[i].second, kMostNamed), ": ", groups[i].first));
  if (shown < groups.size()) {
    warnings.Add(absl::StrCat("and ", Count(groups.size() - shown, "more warning"),
                              ", which --format json lists"));
  }
}

struct OriginListOptions : OriginExportOptions {
  FormatFlag format;

  std::vector<Flag> Flags() { return OriginExportOptions::Flags() + format.Flags(); }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const auto response, ListAll());
    if (format.value() == Format::kJson) {
      std::cout << MessageToJson(response) << '\n';
      return absl::OkStatus();
    }
    Table table(std::cout, format.value(),
                {"zone", "hostname", "addresses", "anycast", "region", "basis", "primary",
                 "fallback", "scheme", "ports"});
    for (const v1::RegisteredOrigin& result : response.results()) {
      const v1::Origin& origin = result.origin();
      table.Add({origin.zone(), origin.hostname(), absl::StrJoin(result.addresses(), " "),
                 origin.anycast(), origin.region(), origin.basis(), origin.primary(),
                 origin.fallback(), result.registration().scheme(), PortsInUse(result)});
    }
    table.Finish();
    AddGroupedWarnings(response, warnings);
    return absl::OkStatus();
  }
};

struct OriginImportOptions {
  std::string file;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"FILE", &file, "",
                              "CSV of zone, hostname, origin, or - for standard input", true}} +
           client.Flags();
  }

  absl::Status Run(Warnings& /*warnings*/) const {
    // This many registrations, even of the largest size, fit the default body limit.
    constexpr size_t kPerBatch = 100;
    ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(file, kMaxOriginsFileBytes));
    ASSIGN_OR_RETURN(const Catalogue catalogue, client.ServersCatalogue());
    ASSIGN_OR_RETURN(const std::vector<Registration> origins,
                     ReadOrigins(std::move(stream), catalogue));

    size_t imported = 0;
    std::vector<std::string> failures;
    for (size_t first = 0; first < origins.size(); first += kPerBatch) {
      v1::BatchSetOriginsRequest batch;
      for (size_t i = first; i < std::min(first + kPerBatch, origins.size()); ++i)
        *batch.add_origins() = ToProto(origins[i]);
      const auto response = client.Call<v1::BatchSetOriginsResponse>(batch);
      if (!response.ok()) {
        failures.push_back(absl::StrCat(response.status().message(), "; stopped at ",
                                        origins[first].hostname, ", and importing again is safe"));
        break;
      }
      imported += response->succeeded();
      for (const auto& failure : response->failed())
        failures.push_back(absl::StrCat(failure.hostname(), ": ", failure.error()));
    }
    std::cout << "Imported " << Count(imported, "origin") << ".\n";
    return failures.empty() ? absl::OkStatus() : BadInput(absl::StrJoin(failures, "\n"));
  }
};

}  // namespace

Command OriginCommand() {
  return {.name = "origin",
          .summary = "Register the hostnames that the CDN serves, and the servers behind them",
          .subcommands = {
              MakeCommand<OriginSetOptions>("set", "Register an origin, or replace its settings"),
              MakeCommand<OriginGetOptions>("get", "Show an origin's addresses and upper tiers"),
              MakeCommand<OriginAllowlistOptions>(
                  "allowlist", "Print the addresses that an origin's firewall must let in"),
              MakeCommand<OriginListOptions>("list", "List named origins"),
              MakeCommand<OriginDeleteOptions>("delete", "Stop serving a hostname"),
              MakeCommand<OriginImportOptions>(
                  "import", "Register the origins in a CSV file, and leave the others alone"),
              MakeCommand<OriginExportOptions>(
                  "export", "Print origins as CSV that `import` and --origins read"),
          }};
}

}  // namespace uptier
