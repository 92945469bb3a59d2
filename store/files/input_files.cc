#include "store/files/input_files.h"

#include <future>

#include "base/net/resolver.h"
#include "engine/stability/capacity.h"
#include "engine/stability/hysteresis.h"
#include "ipranges/feeds/catalogue_file.h"
#include "ipranges/feeds/merge.h"
#include "ipranges/feeds/range_files.h"
#include "probes/formats/probe_file.h"
#include "store/files/hints_file.h"
#include "store/files/inventory_file.h"
#include "store/files/nodes_file.h"
#include "store/files/origin_addresses.h"
#include "store/files/origins_file.h"
#include "store/files/weights_file.h"

namespace uptier {

namespace {

// Reads the origins file and resolves its names. No address is refused here: planning accepts any,
// and the renderers apply the address guard.
absl::StatusOr<Registry> LoadRegistry(const InputFiles& files, const Inventory& pops,
                                      const Catalogue& catalogue) {
  ASSIGN_OR_RETURN(const std::vector<Registration> registrations,
                   LoadOrigins(files, catalogue, [&](const Registration& origin) {
                     return CheckContours(origin, pops);
                   }));
  ASSIGN_OR_RETURN(const Resolver resolve, MakeResolver(files.resolvers));
  const DnsAnswers answers = resolve(DnsNamesOf(registrations));
  const AddressGuard allow_all({IpPrefix()}, {});
  Registry registry;
  for (const Registration& registration : registrations) {
    NamedOrigin origin = {registration};
    AdoptAnswers(answers, allow_all, origin);
    registry.Put(std::move(origin));
  }
  return registry;
}

absl::Status CheckHintedHostnames(const Overrides& overrides) {
  absl::Status status;
  overrides.hints.ForEach([&](const OriginId& origin, const std::string&) {
    if (origin.named() && overrides.origins.Find(origin) == nullptr)
      status.Update(NoSuchOrigin(origin));
  });
  return status;
}

}  // namespace

absl::StatusOr<Inventory> LoadInventory(const InputFiles& files) {
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(files.pops, kMaxInventoryBytes));
  return ReadInventory(std::move(stream));
}

absl::StatusOr<Catalogue> LoadCatalogue(const InputFiles& files) {
  Catalogue catalogue = Catalogue::BuiltIn();
  for (const std::string& path : files.regions) {
    ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(path, kMaxCatalogueBytes));
    ASSIGN_OR_RETURN(std::vector<Region> regions, ReadRegions(std::move(stream)));
    catalogue = catalogue.With(std::move(regions));
  }
  return catalogue;
}

absl::StatusOr<RangeTable> LoadRanges(const InputFiles& files, Warnings& warnings) {
  ASSIGN_OR_RETURN(const Catalogue catalogue, LoadCatalogue(files));
  ASSIGN_OR_RETURN(const std::vector<Feed> feeds, ReadRangeFiles(files.ranges, warnings));
  return MergeFeeds(catalogue, feeds, warnings);
}

absl::StatusOr<absl::Time> LoadProbes(const InputFiles& files, const Inventory& pops,
                                      SampleWindow& window, Warnings& warnings) {
  if (files.probes.empty()) return absl::UnixEpoch();
  return ReadProbesIn(files.probes, pops, window, warnings);
}

absl::StatusOr<Hints> LoadHints(const InputFiles& files, const Catalogue& catalogue) {
  if (files.hints.empty()) return Hints();
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(files.hints, kMaxHintFileBytes));
  return ReadHints(std::move(stream), catalogue);
}

absl::StatusOr<Deployment> LoadDeployment(const InputFiles& files, const Inventory& pops) {
  Deployment deployment = {.allowed_ranges = files.allowed_ranges,
                           .fleet_ranges = files.fleet_ranges};
  for (const std::string& name : files.sealed_contours) {
    if (name.empty()) return BadInput("a sealed contour needs a name");
    ASSIGN_OR_RETURN(const ContourId contour,
                     Annotate(pops.RequireContour(name), "contour.sealed"));
    deployment.sealed_contours.insert(pops.ContourName(contour));
  }
  if (files.nodes.empty()) return deployment;
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(files.nodes, kMaxInventoryBytes));
  ASSIGN_OR_RETURN(deployment.nodes, ReadNodes(std::move(stream), pops));
  return deployment;
}

absl::StatusOr<std::vector<Registration>> LoadOrigins(
    const InputFiles& files, const Catalogue& catalogue,
    absl::FunctionRef<absl::Status(const Registration&)> check) {
  if (files.origins.empty()) return std::vector<Registration>();
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(files.origins, kMaxOriginsFileBytes));
  return ReadOrigins(std::move(stream), catalogue, check);
}

absl::StatusOr<Weights> LoadWeights(const InputFiles& files, Warnings& warnings) {
  if (files.weights.empty()) return Weights();
  ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(files.weights, kMaxOriginsFileBytes));
  return ReadWeights(std::move(stream), warnings);
}

absl::StatusOr<DeclaredInputs> LoadDeclaredInputs(const InputFiles& files,
                                                  std::shared_ptr<const Inventory> pops,
                                                  const std::vector<std::string>& down,
                                                  Warnings& warnings) {
  Overrides overrides;
  for (const std::string& name : down) {
    ASSIGN_OR_RETURN(overrides.down.emplace_back(), Annotate(pops->Require(name), "--down"));
  }
  ASSIGN_OR_RETURN(RangeTable ranges, LoadRanges(files, warnings));
  ASSIGN_OR_RETURN(overrides.hints, LoadHints(files, ranges.catalogue()));
  ASSIGN_OR_RETURN(overrides.origins, LoadRegistry(files, *pops, ranges.catalogue()));
  RETURN_IF_ERROR(Annotate(CheckHintedHostnames(overrides), files.hints));
  ASSIGN_OR_RETURN(Deployment deployment, LoadDeployment(files, *pops));
  overrides.deployment = std::make_shared<const Deployment>(std::move(deployment));
  ASSIGN_OR_RETURN(Weights weights, LoadWeights(files, warnings));
  return DeclaredInputs{std::move(pops), std::make_shared<const RangeTable>(std::move(ranges)),
                        std::move(overrides), std::move(weights)};
}

absl::StatusOr<Plan> LoadPlan(const InputFiles& files, const WindowOptions& window_options,
                              const std::vector<std::string>& down, Warnings& warnings) {
  ASSIGN_OR_RETURN(Inventory inventory, LoadInventory(files));
  const auto pops = std::make_shared<const Inventory>(std::move(inventory));

  // The range files are read while the probes are.
  auto declared = std::async(std::launch::async,
                             [&] { return LoadDeclaredInputs(files, pops, down, warnings); });
  SampleWindow window(window_options);
  Warnings of_probes;
  const absl::StatusOr<absl::Time> now = LoadProbes(files, *pops, window, of_probes);
  ASSIGN_OR_RETURN(DeclaredInputs given, declared.get());
  for (std::string& line : of_probes.Lines()) warnings.Add(std::move(line));
  RETURN_IF_ERROR(now.status());

  const auto measurements =
      std::make_shared<const Measurements>(pops, given.ranges, std::move(window).Summarize(*now));
  // With no earlier round, only a capacity can keep an origin from its best PoP.
  if (!given.pops->AnyHasCapacity()) return Plan(measurements, std::move(given.overrides));
  Plan plan = PlanRound(measurements, std::move(given.overrides), {}, given.weights);
  for (std::string& line : CapacityWarnings(plan, given.weights)) warnings.Add(std::move(line));
  return plan;
}

}  // namespace uptier
