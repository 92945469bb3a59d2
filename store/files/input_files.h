// Reads the operator's files that a plan is made from.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/warnings.h"
#include "engine/plan/plan.h"
#include "ipranges/catalogue.h"
#include "ipranges/range_table.h"
#include "model/weights.h"
#include "probes/sample_window.h"

namespace uptier {

// The paths of the input files, and the settings that are needed to read them. All but `pops` may
// be empty.
struct InputFiles {
  std::string pops;
  std::string probes;
  std::vector<std::string> ranges;  // As ReadRangeFiles takes them.
  std::vector<std::string> regions;
  std::string hints;
  std::string origins;
  std::string nodes;
  std::string weights;

  std::vector<std::string> resolvers;    // As MakeResolver takes them.
  std::vector<IpPrefix> allowed_ranges;  // As in Deployment.
  std::vector<IpPrefix> fleet_ranges;
  std::vector<std::string> sealed_contours;
};

absl::StatusOr<Inventory> LoadInventory(const InputFiles& files);

// Returns the built-in catalogue with the operator's region files laid over it. The last file wins.
absl::StatusOr<Catalogue> LoadCatalogue(const InputFiles& files);

absl::StatusOr<RangeTable> LoadRanges(const InputFiles& files, Warnings& warnings);

// Adds the recorded probes to `window`. Returns the time that counts as now for the recording.
absl::StatusOr<absl::Time> LoadProbes(const InputFiles& files, const Inventory& pops,
                                      SampleWindow& window, Warnings& warnings);

absl::StatusOr<Hints> LoadHints(const InputFiles& files, const Catalogue& catalogue);

absl::StatusOr<Deployment> LoadDeployment(const InputFiles& files, const Inventory& pops);

// Returns the registrations in the origins file, or an error if `check` refuses any.
absl::StatusOr<std::vector<Registration>> LoadOrigins(
    const InputFiles& files, const Catalogue& catalogue,
    absl::FunctionRef<absl::Status(const Registration&)> check);

absl::StatusOr<Weights> LoadWeights(const InputFiles& files, Warnings& warnings);

// The contents of all the input files except the probes.
struct DeclaredInputs {
  std::shared_ptr<const Inventory> pops;
  std::shared_ptr<const RangeTable> ranges;
  Overrides overrides;
  Weights weights;
};

// Reads every file but the inventory and the probes. `down` names PoPs to plan without.
absl::StatusOr<DeclaredInputs> LoadDeclaredInputs(const InputFiles& files,
                                                  std::shared_ptr<const Inventory> pops,
                                                  const std::vector<std::string>& down,
                                                  Warnings& warnings);

// Returns the plan that follows from the files alone, as of their newest sample, without the PoPs
// that `down` names.
absl::StatusOr<Plan> LoadPlan(const InputFiles& files, const WindowOptions& window_options,
                              const std::vector<std::string>& down, Warnings& warnings);

}  // namespace uptier
