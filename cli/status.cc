#include <iostream>

#include "absl/strings/str_join.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/client.h"
#include "cli/common_flags.h"
#include "cli/message_output.h"
#include "probes/statistics.h"
#include "proto/convert/convert.h"
#include "uptier/v1/admin.pb.h"

namespace uptier {
namespace {

void PrintFeeds(const v1::GetStatusResponse& status) {
  Table table(std::cout, Format::kTable, {"feed", "age", "version", "prefixes", "last error"});
  for (const v1::FeedStatus& feed : status.feeds()) {
    table.Add(
        {feed.name(),
         feed.has_confirmed() ? FormatAge(absl::Seconds(feed.age_seconds())) : "never fetched",
         feed.version() == 0 ? "" : absl::StrCat(feed.version()), WithCommas(feed.prefixes()),
         feed.last_error()});
  }
  table.Finish();
}

void PrintRangeFiles(const v1::GetStatusResponse& status) {
  Table table(std::cout, Format::kTable, {"range file", "vendor", "dated", "age", "prefixes"});
  for (const v1::RangeFileStatus& file : status.range_files()) {
    const bool dated = file.has_published();
    table.Add({file.path(), file.vendor(),
               dated ? FormatTimestamp(FromProto(file.published())) : "no date",
               dated ? FormatAge(absl::Seconds(file.published_age_seconds())) : "",
               WithCommas(file.prefixes())});
  }
  table.Finish();
}

void PrintLine(string_view title, string_view text) {
  if (!text.empty()) std::cout << title << ": " << text << '\n';
}

struct StatusOptions {
  Client client;
  FormatFlag format;

  std::vector<Flag> Flags() { return client.Flags() + format.Flags(); }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const auto status, client.Call<v1::GetStatusResponse>(v1::GetStatusRequest()));
    for (const v1::RangeFileStatus& file : status.range_files()) {
      if (!file.warning().empty()) warnings.Add(file.warning());
    }
    if (format.value() != Format::kTable) {
      PrintList(status, "feeds", format.value());
      return absl::OkStatus();
    }
    std::cout << "Plan version " << status.plan_version() << (status.frozen() ? ", frozen: " : ": ")
              << Count(status.pops(), "PoP") << ", "
              << Count(status.probed_addresses(), "probed address") << ", "
              << Count(status.prefixes(), "prefix") << '\n';
    PrintLine("Last round of probes", status.has_last_round()
                                          ? FormatTimestamp(FromProto(status.last_round()))
                                          : "none yet");
    if (status.has_probe_ages())
      PrintLine("Median age of an origin's newest probe",
                FormatAge(absl::Seconds(status.probe_ages().median_seconds())));
    PrintLine("The last round failed", status.round_error());
    PrintLine("The last reload failed", status.reload_error());
    PrintLine("This replica", status.replica());
    PrintLine("Leader", status.leader());
    PrintLine("The leader's address", status.leader_address());
    PrintLine("Writes are refused", status.database_error());
    PrintLine("Disk space", status.disk_warning());
    PrintLine("Drained", absl::StrJoin(status.drained(), ", "));
    PrintLine("Suspect locations", absl::StrJoin(status.suspect_pops(), ", "));
    if (!status.pins().empty()) {
      std::cout << "\nPins\n";
      PrintList(status, "pins", Format::kTable);
    }
    if (!status.feeds().empty()) {
      std::cout << '\n';
      PrintFeeds(status);
    }
    if (!status.range_files().empty()) {
      std::cout << '\n';
      PrintRangeFiles(status);
    }
    return absl::OkStatus();
  }
};

}  // namespace

Command StatusCommand() {
  return MakeCommand<StatusOptions>("status",
                                    "Show the service's plan version, pins, drains and feeds");
}

}  // namespace uptier
