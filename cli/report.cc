#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "base/text.h"
#include "cli/client.h"
#include "probes/formats/probe_file.h"
#include "proto/convert/convert.h"
#include "store/files/input_files.h"
#include "uptier/v1/probes.pb.h"

namespace uptier {
namespace {

// This many samples are well within the service's default limit on a message.
constexpr int kSamplesPerCall = 2000;

v1::Sample SampleToProto(const Sample& sample, const Inventory& pops) {
  v1::Sample message;
  message.set_pop(pops[sample.pop].name);
  message.set_target(TargetName(sample.target, pops));
  message.set_rtt_ms(sample.rtt_ms);
  if (sample.time) *message.mutable_time() = ToProto(*sample.time);
  message.set_ttfb_ms(sample.ttfb_ms.value_or(0));
  message.set_zone(sample.zone.name());
  return message;
}

struct ReportOptions {
  InputFiles files;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{{"--pops", &files.pops, "FILE", "The inventory", true},
                             {"--probes", &files.probes, "FILE",
                              "CSV of probes, or - for standard input", true}} +
           client.Flags();
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const Inventory pops, LoadInventory(files));

    std::vector<v1::ReportProbesRequest> requests(1);
    RETURN_IF_ERROR(
        ForEachProbeIn(files.probes, pops, warnings, [&](const Sample& sample, size_t /*line*/) {
          if (requests.back().samples_size() == kSamplesPerCall) requests.emplace_back();
          *requests.back().add_samples() = SampleToProto(sample, pops);
        }));

    uint64_t accepted = 0;
    std::map<std::string, uint64_t> dropped;
    for (const v1::ReportProbesRequest& request : requests) {
      ASSIGN_OR_RETURN(const auto response, client.Call<v1::ReportProbesResponse>(request));
      accepted += response.accepted();
      for (const auto& entry : response.dropped()) dropped[entry.first] += entry.second;
    }
    for (const auto& [cause, count] : dropped) {
      warnings.Add(
          absl::StrCat("the service dropped ", Count(count, "sample"), ": ", cause,
                       cause == "bad_time" ? ", older than its window or ahead of its clock" : ""));
    }
    if (accepted == 0) return BadInput("the service accepted no sample");
    std::cout << "The service accepted " << Count(accepted, "sample") << ".\n";
    return absl::OkStatus();
  }
};

}  // namespace

Command ReportCommand() {
  return MakeCommand<ReportOptions>("report", "Send a file of fresh probes to the service");
}

}  // namespace uptier
