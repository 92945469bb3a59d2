#include <iostream>
#include <memory>
#include <vector>

#include "base/os/clock.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "cli/config_flags.h"
#include "service/config/readiness.h"
#include "service/config/setup.h"
#include "service/config/shrink_guard.h"

namespace uptier {
namespace {

void PrintRangeDates(const Setup& setup) {
  Warnings reported_by_setup;
  const MergedRanges ranges = MergeRanges(setup, reported_by_setup);
  for (const RangeSource& source : ranges.sources) {
    std::cout << "  " << source.path << " has " << Count(source.prefixes, "prefix") << " of "
              << source.vendor << ", and "
              << (source.published ? "is dated " + FormatTimestamp(*source.published) : "no date")
              << '\n';
  }
}

struct CheckOptions : ConfigFlags {
  std::string contour;

  std::vector<Flag> Flags() {
    return ConfigFlags::Flags() +
           std::vector<Flag>{{"--contour", &contour, "NAME",
                              "List what this contour still needs from the outside"}};
  }

  absl::Status ListDependencies(const Setup& setup, const FleetContents& contents) const {
    ASSIGN_OR_RETURN(const std::vector<std::string> lines,
                     Annotate(OutsideDependencies(setup, contents, contour), "--contour"));
    std::cout << "Contour " << contour
              << (lines.empty() ? " needs nothing from the outside.\n"
                                : " depends on the outside:\n");
    for (const std::string& line : lines) std::cout << "  " << line << '\n';
    return absl::OkStatus();
  }

  absl::Status Run(Warnings& warnings) const {
    ASSIGN_OR_RETURN(const Config config, Read());
    ASSIGN_OR_RETURN(const std::shared_ptr<const Setup> setup,
                     Setup::Load(config, Clock::Real().Now(), warnings));
    RETURN_IF_ERROR(CheckOrAcceptShrink(*setup, accept_shrink, warnings));
    ASSIGN_OR_RETURN(const FleetContents contents, FleetContents::Of(*setup));
    CheckFailover(*setup, contents, warnings);
    if (!contour.empty()) return ListDependencies(*setup, contents);

    std::cout << "The configuration is valid.\n"
              << "  " << Count(setup->pops->size(), "PoP") << ", "
              << Count(setup->range_files.size(), "range file") << ", "
              << Count(setup->recorded_probes.addresses.size(), "address")
              << " with recorded probes\n"
              << "  " << Count(setup->file_origins.size(), "named origin") << " and "
              << Count(setup->deployment.nodes.size(), "node") << " in files\n"
              << "  gRPC on " << config.listen.grpc.ToString() << " and HTTP on "
              << config.listen.http.ToString()
              << (setup->tls.certificate.empty() ? ", without TLS\n" : ", with TLS\n")
              << "  a round of probes every " << FormatAge(config.round_interval) << '\n';
    for (const FeedSource& feed : config.FetchedFeeds()) {
      std::cout << "  fetches " << feed.vendor << " from " << Count(feed.urls.size(), "URL")
                << " every " << FormatAge(config.fetch_interval) << '\n';
    }
    PrintRangeDates(*setup);
    return absl::OkStatus();
  }
};

}  // namespace

Command CheckCommand() {
  return MakeCommand<CheckOptions>("check",
                                   "Validate a configuration and every file that it names");
}

}  // namespace uptier
