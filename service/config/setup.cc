#include "service/config/setup.h"

#include <sys/stat.h>

#include <map>

#include "base/text.h"
#include "base/timestamp.h"
#include "ipranges/feeds/merge.h"
#include "ipranges/feeds/range_files.h"
#include "ipranges/fetch/folder.h"
#include "store/files/origin_addresses.h"
#include "store/store.h"

namespace uptier {

namespace {

// Loads the inventory and the deployment. A contour's own service may be given the whole fleet's
// files, and keeps only its contour's part.
absl::Status LoadFleet(Setup& setup) {
  const Config& config = setup.config;
  ASSIGN_OR_RETURN(Inventory pops, LoadInventory(config.files));
  ASSIGN_OR_RETURN(setup.deployment, LoadDeployment(config.files, pops));
  for (const Witness& witness : config.failover.witnesses) {
    if (pops.Find(witness.name) != kNoPop)
      return BadInput("witness ", Quote(witness.name), " has the name of a PoP");
    RETURN_IF_ERROR(
        Annotate(pops.RequireContour(witness.contour).status(), "witness " + witness.name));
  }
  if (!config.contour.name.empty()) {
    ASSIGN_OR_RETURN(const ContourId own,
                     Annotate(pops.RequireContour(config.contour.name), "contour.name"));
    pops = pops.Only(own);
    setup.deployment = setup.deployment.Within(pops);
  }
  setup.pops = std::make_shared<const Inventory>(std::move(pops));
  return absl::OkStatus();
}

std::map<std::string, absl::Time> ModificationTimes(const std::vector<Feed>& files) {
  std::map<std::string, absl::Time> times;
  for (const Feed& file : files) {
    if (struct stat status = {}; stat(file.source.c_str(), &status) == 0)
      times[file.source] = absl::TimeFromTimespec(status.st_mtim);
  }
  return times;
}

absl::Status LoadKeys(Setup& setup) {
  const Config& config = setup.config;
  for (const std::string& file :
       {config.fetch_ca_file, config.failover.webhook_ca_file, config.contour.ca_file}) {
    if (!file.empty()) RETURN_IF_ERROR(ReadSmallFile(file).status());
  }
  for (const DnsRecord& record : config.failover.dns) {
    ASSIGN_OR_RETURN(const std::string text, ReadSmallFile(record.key_file));
    ASSIGN_OR_RETURN(setup.dns_keys.emplace_back(),
                     Annotate(TsigKey::Parse(text), record.key_file));
  }
  if (config.contour.token_file.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const std::string token, ReadSmallFile(config.contour.token_file));
  setup.follow_token = std::string(Trim(token));
  if (setup.follow_token.empty() || HasControlCharacter(setup.follow_token))
    return BadInput(config.contour.token_file, ": a token is one line");
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::shared_ptr<const Setup>> Setup::Load(Config config, absl::Time now,
                                                         Warnings& warnings) {
  RETURN_IF_ERROR(config.Validate());
  auto setup = std::make_shared<Setup>(Setup{.config = std::move(config)});
  const InputFiles& files = setup->config.files;
  ASSIGN_OR_RETURN(setup->tls, LoadTls(setup->config, now, warnings));
  ASSIGN_OR_RETURN(setup->admin_token_hash, LoadAdminTokenHash(setup->config));
  RETURN_IF_ERROR(LoadKeys(*setup));
  RETURN_IF_ERROR(LoadFleet(*setup));
  ASSIGN_OR_RETURN(setup->catalogue, LoadCatalogue(files));
  ASSIGN_OR_RETURN(setup->range_files, ReadRangeFiles(files.ranges, warnings));
  setup->range_files_modified = ModificationTimes(setup->range_files);
  const MergedRanges merged = MergeRanges(*setup, warnings);
  for (const RangeSource& source : merged.sources) {
    if (std::string old = source.AgeWarning(now); !old.empty()) warnings.Add(std::move(old));
  }
  const std::shared_ptr<const RangeTable>& ranges = merged.table;
  ASSIGN_OR_RETURN(setup->file_hints, LoadHints(files, ranges->catalogue()));

  ASSIGN_OR_RETURN(setup->weights, LoadWeights(files, warnings));
  ASSIGN_OR_RETURN(setup->resolve, Annotate(MakeResolver(files.resolvers), "origins.resolvers"));

  const AddressGuard guard = setup->deployment.Guard();
  std::map<Zone, int64_t> counts;
  const auto check = [&](const Registration& origin) {
    RETURN_IF_ERROR(CheckQuota(origin.zone, ++counts[origin.zone], setup->config));
    if (setup->config.contour.name.empty()) RETURN_IF_ERROR(CheckContours(origin, *setup->pops));
    return CheckAddresses(origin, {}, guard);
  };
  ASSIGN_OR_RETURN(setup->file_origins, LoadOrigins(files, ranges->catalogue(), check));

  // The window has the default options, so that the service reads a recording just as `uptier plan`
  // does.
  SampleWindow recording;
  ASSIGN_OR_RETURN(const absl::Time newest, LoadProbes(files, *setup->pops, recording, warnings));
  setup->recorded_probes = std::move(recording).Summarize(newest);
  for (ProbedAddress& probed : setup->recorded_probes.addresses) probed.as_of = 0;
  if (newest > absl::UnixEpoch()) setup->recorded_until = newest;
  return setup;
}

std::string RangeSource::AgeWarning(absl::Time now) const {
  if (!published || now - *published <= kOldAge) return "";
  return absl::StrCat(fetched ? "feed " + vendor : path, " is dated ", FormatTimestamp(*published),
                      ", so it is ", FormatAge(now - *published),
                      " old and may lack newer prefixes: ",
                      fetched ? "check that its URLs are kept up to date" : "download it again");
}

const RangeSource* MergedRanges::CopyOf(string_view vendor) const {
  for (const RangeSource& source : sources) {
    if (source.fetched && source.vendor == vendor) return &source;
  }
  return nullptr;
}

MergedRanges MergeRanges(const Setup& setup, Warnings& warnings) {
  const FeedFolder folder(StateFolder{setup.config.state}.feeds());
  MergedRanges merged;
  std::vector<Feed> feeds;
  const auto use = [&](Feed feed, bool fetched) {
    merged.sources.push_back(
        {feed.vendor, feed.source, fetched, feed.version, feed.claims.size(), feed.published});
    feeds.push_back(std::move(feed));
  };
  for (const FeedSource& source : setup.config.ActiveFeeds()) {
    absl::StatusOr<Feed> copy = folder.ReadCopy(source, warnings);
    if (copy.ok()) {
      use(*std::move(copy), /*fetched=*/true);
    } else if (!absl::IsNotFound(copy.status())) {
      warnings.Add(
          absl::StrCat(copy.status().message(), "; it is left out until it is fetched again"));
    }
  }
  for (const Feed& file : setup.range_files) {
    if (merged.CopyOf(file.vendor) == nullptr) use(file, /*fetched=*/false);
  }
  merged.table = std::make_shared<const RangeTable>(MergeFeeds(setup.catalogue, feeds, warnings));
  return merged;
}

}  // namespace uptier
