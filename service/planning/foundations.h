// Saves and loads what a plan version rests on.

#pragma once

#include <memory>

#include "service/planning/publisher.h"

namespace uptier {

// Stores the survey's inputs. The result has no controls yet.
absl::StatusOr<Foundation> SaveSurvey(Store& store, std::shared_ptr<const Survey> survey);

absl::StatusOr<Foundation> WithControls(Store& store, Foundation foundation, Controls controls);

absl::StatusOr<Foundation> WithSeats(Store& store, Foundation foundation, Seats seats);

// Those of PoPs that `pops` lacks are empty.
absl::StatusOr<Seats> LoadSeats(Store& store, string_view digest, const Inventory& pops);

// The survey as it was, or under `pops` if that is not null. It gains the regions of `today` that
// it lacks, so that hints to them go on working.
absl::StatusOr<std::shared_ptr<const Survey>> LoadSurvey(
    Store& store, const SurveyDigests& digests, std::shared_ptr<const Inventory> pops = nullptr,
    const Catalogue& today = {});

absl::StatusOr<Controls> LoadControls(Store& store, string_view digest);

// The parts that it shares with `known` are not read again.
absl::StatusOr<Foundation> LoadFoundation(Store& store, const VersionEntry& version,
                                          Foundation known = {});

}  // namespace uptier
