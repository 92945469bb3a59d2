#include "service/planning/foundations.h"

#include "store/blobs.h"
#include "store/codec/codec.h"

namespace uptier {

absl::StatusOr<Foundation> SaveSurvey(Store& store, std::shared_ptr<const Survey> survey) {
  SurveyDigests digests;
  ASSIGN_OR_RETURN(digests.fleet, PutBlob(store, Encode(survey->pops())));
  ASSIGN_OR_RETURN(digests.ranges, PutBlob(store, Encode(survey->ranges())));
  ASSIGN_OR_RETURN(digests.aggregate, PutBlob(store, Encode(survey->probes(), survey->pops())));
  return Foundation{std::move(survey), std::move(digests)};
}

absl::StatusOr<Foundation> WithControls(Store& store, Foundation foundation, Controls controls) {
  ASSIGN_OR_RETURN(foundation.controls_digest, PutBlob(store, Encode(controls)));
  foundation.controls = std::move(controls);
  return foundation;
}

absl::StatusOr<std::shared_ptr<const Survey>> LoadSurvey(Store& store, const SurveyDigests& digests,
                                                         std::shared_ptr<const Inventory> pops,
                                                         const Catalogue& today) {
  if (pops == nullptr) {
    ASSIGN_OR_RETURN(const Blob fleet, GetBlob(store, digests.fleet));
    ASSIGN_OR_RETURN(Inventory decoded, DecodeInventory(fleet));
    pops = std::make_shared<const Inventory>(std::move(decoded));
  }
  ASSIGN_OR_RETURN(Blob blob, GetBlob(store, digests.ranges));
  ASSIGN_OR_RETURN(RangeTable ranges, DecodeRanges(blob, today));
  ASSIGN_OR_RETURN(blob, GetBlob(store, digests.aggregate));
  ASSIGN_OR_RETURN(Aggregate aggregate, DecodeAggregate(blob, *pops));
  return std::make_shared<const Survey>(
      std::move(pops), std::make_shared<const RangeTable>(std::move(ranges)), std::move(aggregate));
}

absl::StatusOr<Foundation> WithSeats(Store& store, Foundation foundation, Seats seats) {
  ASSIGN_OR_RETURN(foundation.digests.seats,
                   PutBlob(store, Encode(seats, foundation.survey->pops())));
  foundation.seats = std::make_shared<const Seats>(std::move(seats));
  return foundation;
}

absl::StatusOr<Seats> LoadSeats(Store& store, string_view digest, const Inventory& pops) {
  if (digest.empty()) return Seats();
  ASSIGN_OR_RETURN(const Blob blob, GetBlob(store, digest));
  return DecodeSeats(blob, pops);
}

absl::StatusOr<Controls> LoadControls(Store& store, string_view digest) {
  ASSIGN_OR_RETURN(const Blob blob, GetBlob(store, digest));
  return DecodeControls(blob);
}

absl::StatusOr<Foundation> LoadFoundation(Store& store, const VersionEntry& version,
                                          Foundation known) {
  const SurveyDigests had = std::exchange(known.digests, version.survey);
  const SurveyDigests& wanted = version.survey;
  if (std::tie(had.fleet, had.ranges, had.aggregate) !=
      std::tie(wanted.fleet, wanted.ranges, wanted.aggregate)) {
    ASSIGN_OR_RETURN(known.survey, LoadSurvey(store, wanted));
  }
  if (had.seats != wanted.seats || had.fleet != wanted.fleet) {
    ASSIGN_OR_RETURN(Seats seats, LoadSeats(store, wanted.seats, known.survey->pops()));
    known.seats = std::make_shared<const Seats>(std::move(seats));
  }
  if (std::exchange(known.controls_digest, version.controls) != version.controls) {
    ASSIGN_OR_RETURN(known.controls, LoadControls(store, version.controls));
  }
  return known;
}

}  // namespace uptier
