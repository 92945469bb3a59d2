#include "service/planning/planner.h"

#include "base/os/log.h"
#include "engine/health/admission.h"
#include "engine/plan/diff.h"
#include "engine/stability/capacity.h"
#include "engine/stability/reseat.h"
#include "report/move_text.h"
#include "service/planning/foundations.h"
#include "store/blobs.h"
#include "store/codec/codec.h"

namespace uptier {
namespace {

// Keeps out of the plan what the witnesses may not do, and holds back the PoPs that `controls`
// adds.
void ApplyFailoverModes(const Setup& setup, const Controls& before, Controls& controls) {
  Health& health = controls.health;
  if (!setup.config.failover.admission) {
    health.witnessed.clear();
    std::erase_if(health.pops, [](const auto& entry) { return entry.second == Outage::kUnproven; });
  }
  HoldNewPops(before.deployment.nodes, controls.deployment.nodes, *setup.pops, health);
  if (setup.config.failover.pops == kShadow) health = {.witnessed = health.witnessed};
}

// Version 0: what there is before anything has been published.
Foundation Empty(const Setup& setup) {
  return {std::make_shared<const Survey>(
      setup.pops, std::make_shared<const RangeTable>(Catalogue(), std::vector<Range>()),
      Aggregate())};
}

}  // namespace

absl::Status Planner::Resume(std::shared_ptr<const Setup> setup,
                             absl::FunctionRef<absl::Status()> prepare) {
  const absl::MutexLock lock(&mutex_);
  setup_ = std::move(setup);
  shadow_.reset();
  intake_.Configure(setup_);
  RETURN_IF_ERROR(publisher_.Resume([&]() -> absl::StatusOr<std::pair<Foundation, uint64_t>> {
    RETURN_IF_ERROR(prepare());
    // A replica reads the plan by catching up, since the others may be writing.
    if (store_.shared()) return std::pair(Empty(*setup_), 0);
    ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, store_.Read(NewestVersion));
    if (!newest) return std::pair(Empty(*setup_), 0);
    ASSIGN_OR_RETURN(Foundation foundation, LoadFoundation(store_, *newest));
    return std::pair(std::move(foundation), newest->version);
  }));
  Warnings reported_by_setup;
  ranges_.Set(std::make_shared<const MergedRanges>(MergeRanges(*setup_, reported_by_setup)));
  if (store_.shared()) return publisher_.Sync();
  intake_.Take();  // After a restore, only the backup's samples count.
  return LoadSamples();
}

absl::Status Planner::TakeOver(int64_t token) {
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(publisher_.Sync());
  RETURN_IF_ERROR(LoadSamples());
  shadow_.reset();
  samples_gathered_ = 0;
  store_.set_fencing_token(token);
  return absl::OkStatus();
}

absl::Status Planner::Attempt(absl::FunctionRef<absl::Status()> job) {
  return RetryRaces([&] {
    RETURN_IF_ERROR(publisher_.Sync());
    base_ = publisher_.foundation();
    absl::Status status = job();
    base_.reset();
    return status;
  });
}

bool Planner::IsHeld(const Setup& setup, const Controls& controls) const {
  return controls.frozen ||
         controls.health.alarmed.contains(setup.pops->ContourName(kHomeContour)) ||
         (setup.config.selection_mode == kShadow && publisher_.plan()->version() > 0);
}

// Always as of the last round, so that only a round can age a sample: a restart or a reload cannot.
absl::StatusOr<Foundation> Planner::MakeFoundation(const Setup& setup, const MergedRanges& ranges,
                                                   SampleWindow& window, Controls controls,
                                                   bool ends_round) {
  const std::shared_ptr<const Foundation> current = base_;
  window.set_options(setup.config.window_options());
  std::shared_ptr<const Survey> survey;
  if (IsHeld(setup, controls)) {
    ASSIGN_OR_RETURN(survey,
                     LoadSurvey(store_, current->digests, setup.pops, ranges.table->catalogue()));
  } else {
    survey = std::make_shared<const Survey>(
        setup.pops, ranges.table, Overlay(setup.recorded_probes, window.Summarize(last_round())));
  }
  ASSIGN_OR_RETURN(Foundation foundation, SaveSurvey(store_, std::move(survey)));
  ASSIGN_OR_RETURN(foundation, WithControls(store_, std::move(foundation), std::move(controls)));

  foundation.seats = current->seats;
  const bool same_fleet = foundation.digests.fleet == current->digests.fleet;
  if (!same_fleet) {
    ASSIGN_OR_RETURN(Seats renumbered, LoadSeats(store_, current->digests.seats, *setup.pops));
    foundation.seats = std::make_shared<const Seats>(std::move(renumbered));
  }
  // Under another inventory the same samples have another digest.
  const bool new_evidence =
      same_fleet && foundation.digests.aggregate != current->digests.aggregate;
  Occasion occasion = new_evidence ? Occasion::kNewEvidence : Occasion::kSameEvidence;
  if (ends_round) occasion = Occasion::kRound;
  Seats seats = Reseat(foundation.PlanWith(publisher_.plan()->directives(), 0), occasion,
                       setup.config.stability, setup.weights);
  return WithSeats(store_, std::move(foundation), std::move(seats));
}

absl::Status Planner::Publish(Foundation foundation, const std::string& cause,
                              std::optional<AuditEntry> audit, Author author) {
  const std::shared_ptr<const Foundation> current = base_;
  if (foundation.digests == current->digests && foundation.controls == current->controls) {
    return absl::OkStatus();
  }
  if (audit) audit->time = clock_.Now();
  return publisher_.Replace(*base_, std::move(foundation), cause, [&](Database& db) {
    if (author == Author::kLeader) RETURN_IF_ERROR(store_.CheckFence(db));
    return audit ? AddAudit(db, *audit) : absl::OkStatus();
  });
}

absl::Status Planner::Configure(std::shared_ptr<const Setup> setup, const std::string& cause) {
  const absl::MutexLock lock(&mutex_);
  Warnings reported_by_setup;
  auto ranges = std::make_shared<const MergedRanges>(MergeRanges(*setup, reported_by_setup));
  SampleWindow window = Renumber(window_, *setup_->pops, *setup->pops);
  const auto replan = [&]() -> absl::Status {
    const Controls before = base_->controls;
    Controls controls = before;
    controls.deployment.AdoptFileNodes(setup->deployment.nodes);
    controls.deployment.allowed_ranges = setup->deployment.allowed_ranges;
    controls.deployment.fleet_ranges = setup->deployment.fleet_ranges;
    controls.deployment.sealed_contours = setup->deployment.sealed_contours;
    ApplyFailoverModes(*setup, before, controls);
    ASSIGN_OR_RETURN(Foundation foundation,
                     MakeFoundation(*setup, *ranges, window, std::move(controls)));
    return Publish(std::move(foundation), cause, std::nullopt, Author::kLeader);
  };
  if (store_.leads()) RETURN_IF_ERROR(Attempt(replan));
  shadow_.reset();
  window_ = std::move(window);
  ranges_.Set(std::move(ranges));
  setup_ = std::move(setup);
  intake_.Configure(setup_);
  return absl::OkStatus();
}

void Planner::RunShadowRound() {
  const Config& config = setup_->config;
  const std::shared_ptr<const Plan> live = publisher_.plan();
  Foundation last = *base_;
  if (shadow_) std::tie(last.survey, last.seats) = std::tie(shadow_->survey, shadow_->seats);
  Foundation next = last;
  next.survey = std::make_shared<const Survey>(
      setup_->pops, ranges()->table,
      Overlay(setup_->recorded_probes, window_.Summarize(last_round())));
  next.seats = std::make_shared<const Seats>(Reseat(
      next.PlanWith(live->directives(), 0), Occasion::kRound, config.stability, setup_->weights));

  const Plan after = next.PlanWith(live->directives(), 0);
  std::vector<Event> events;
  for (const Move& move :
       Diff(last.PlanWith(live->directives(), 0), after, Publisher::kMaxMovesPerVersion).moves) {
    events.push_back(
        {.kind = "tier.move",
         .subject = move.region.empty() ? move.origin.ToString() : move.region,
         .action = absl::StrCat("move from ", Describe(move.from), " to ", Describe(move.to)),
         .evidence = WhyMoved(move, after)});
  }
  events_.Record(events);
  shadow_ = std::move(next);
}

absl::Status Planner::EndRound() {
  const absl::MutexLock lock(&mutex_);
  const Config& config = setup_->config;
  RETURN_IF_ERROR(GatherSamples());
  last_round_micros_ = absl::ToUnixMicros(clock_.Now());
  window_.DropOldest(config.max_samples);
  // Before writing, so that on a disk that has filled up, the room it makes is there for this
  // round.
  if (const absl::Status tidied = Tidy(); !tidied.ok()) {
    Log(Level::kWarning, "state.not_tidied", {{"error", tidied.message()}});
  }

  return Attempt([&] { return PublishRound(); });
}

absl::Status Planner::PublishRound() {
  const Config& config = setup_->config;
  const Controls controls = base_->controls;
  std::optional<Foundation> foundation;
  if (config.selection_mode == kShadow) {
    RunShadowRound();
  } else if (IsHeld(*setup_, controls)) {
    window_.Summarize(last_round());  // It still has to drop what no longer counts.
  } else {
    ASSIGN_OR_RETURN(foundation,
                     MakeFoundation(*setup_, *ranges(), window_, controls, /*ends_round=*/true));
  }
  ASSIGN_OR_RETURN(const std::string window_digest,
                   PutBlob(store_, Encode(window_, *setup_->pops)));
  const auto save_round = [&](Database& db) { return SaveRound(db, window_digest); };
  if (!foundation) return store_.Write(save_round);
  RETURN_IF_ERROR(
      publisher_.Replace(*base_, *std::move(foundation), "round of probes", save_round));
  for (const std::string& line : CapacityWarnings(*publisher_.plan(), setup_->weights)) {
    Log(Level::kWarning, "capacity.exceeded", {{"message", line}});
  }
  return absl::OkStatus();
}

absl::Status Planner::AdoptFeed(const std::string& vendor) {
  const absl::MutexLock lock(&mutex_);
  Warnings warnings;
  ranges_.Set(std::make_shared<const MergedRanges>(MergeRanges(*setup_, warnings)));
  LogWarnings(warnings);
  if (!store_.leads()) return absl::OkStatus();
  return Attempt([&]() -> absl::Status {
    ASSIGN_OR_RETURN(Foundation foundation,
                     MakeFoundation(*setup_, *ranges(), window_, base_->controls));
    return Publish(std::move(foundation), "new ranges from " + vendor, std::nullopt,
                   Author::kLeader);
  });
}

absl::Status Planner::EditControls(const AuditEntry& audit,
                                   absl::FunctionRef<absl::Status(Controls&, const Survey&)> edit,
                                   Author author) {
  const absl::MutexLock lock(&mutex_);
  return Attempt([&]() -> absl::Status {
    const std::shared_ptr<const Foundation> current = base_;
    Controls controls = current->controls;
    RETURN_IF_ERROR(edit(controls, *current->survey));
    ApplyFailoverModes(*setup_, current->controls, controls);
    // Only the leader has the samples. Elsewhere, a thaw shows at the next round.
    const bool thawed = current->controls.frozen && !controls.frozen && store_.leads();
    ASSIGN_OR_RETURN(Foundation foundation,
                     thawed ? MakeFoundation(*setup_, *ranges(), window_, std::move(controls))
                            : WithControls(store_, *current, std::move(controls)));
    const std::string cause =
        absl::StrCat(audit.action, audit.detail.empty() ? "" : " ", audit.detail);
    return Publish(std::move(foundation), cause, audit, thawed ? Author::kLeader : author);
  });
}

absl::Status Planner::Rollback(uint64_t version, const std::string& actor) {
  const absl::MutexLock lock(&mutex_);
  return Attempt([&] { return TryRollback(version, actor); });
}

absl::Status Planner::TryRollback(uint64_t version, const std::string& actor) {
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> found,
                   store_.Read([&](Database& db) { return VersionAtMost(db, version); }));
  if (!found || found->version != version) {
    return absl::NotFoundError(absl::StrCat(
        "version ", version, " is not kept: `uptier history versions` lists those that are"));
  }
  ASSIGN_OR_RETURN(Controls controls, LoadControls(store_, found->controls));
  // Undoing a drain could send traffic to a PoP that is still dead.
  controls.drained = base_->controls.drained;
  controls.deployment = base_->controls.deployment;
  controls.health = base_->controls.health;
  controls.frozen = true;
  ASSIGN_OR_RETURN(std::shared_ptr<const Survey> survey,
                   LoadSurvey(store_, found->survey, setup_->pops, ranges()->table->catalogue()));
  ASSIGN_OR_RETURN(Foundation foundation, SaveSurvey(store_, std::move(survey)));
  ASSIGN_OR_RETURN(foundation, WithControls(store_, std::move(foundation), std::move(controls)));
  ASSIGN_OR_RETURN(Seats seats, LoadSeats(store_, found->survey.seats, *setup_->pops));
  ASSIGN_OR_RETURN(foundation, WithSeats(store_, std::move(foundation), std::move(seats)));
  const std::string detail = absl::StrCat("to version ", version);
  return Publish(std::move(foundation), "rollback " + detail,
                 AuditEntry{.actor = actor, .action = "rollback", .detail = detail},
                 Author::kAnyReplica);
}

}  // namespace uptier
