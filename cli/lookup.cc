#include <iostream>

#include "base/format/csv_record.h"
#include "cli/common_flags.h"
#include "report/lookup_output.h"

namespace uptier {
namespace {

constexpr size_t kMaxInputBytes = size_t{1} << 30;

absl::StatusOr<std::vector<IpAddress>> ReadStandardInput() {
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open("-", kMaxInputBytes));
  RecordReader lines(std::move(stream), ' ');
  std::vector<IpAddress> addresses;
  while (true) {
    ASSIGN_OR_RETURN(const bool more, lines.Next());
    if (!more) return addresses;
    if (!lines.record().problem().empty()) {
      return BadInput(lines.Where(), ": ", lines.record().problem());
    }
    for (const string_view word : lines.record().fields()) {
      if (word.empty()) continue;
      ASSIGN_OR_RETURN(addresses.emplace_back(), Annotate(IpAddress::Parse(word), lines.Where()));
    }
  }
}

struct LookupOptions {
  InputFiles files;
  FormatFlag format;
  std::vector<std::string> ips;

  std::vector<Flag> Flags() {
    return RangeFlags(files) + format.Flags() +
           std::vector<Flag>{{"IP", &ips, "", "With none, they are read from standard input"}};
  }

  absl::Status Run(Warnings& warnings) const {
    if (files.ranges.empty()) return BadInput("--ranges is required");
    ASSIGN_OR_RETURN(const RangeTable ranges, LoadRanges(files, warnings));
    std::vector<IpAddress> addresses;
    if (ips.empty()) {
      ASSIGN_OR_RETURN(addresses, ReadStandardInput());
    }
    for (const std::string& ip : ips) {
      ASSIGN_OR_RETURN(addresses.emplace_back(), IpAddress::Parse(ip));
    }
    PrintLookups(ranges, addresses, format.value(), std::cout);
    return absl::OkStatus();
  }
};

}  // namespace

Command LookupCommand() {
  return MakeCommand<LookupOptions>("lookup", "Find the cloud region that lists each address");
}

}  // namespace uptier
