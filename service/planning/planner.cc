#include "service/planning/planner.h"

#include <malloc.h>

#include "base/os/log.h"
#include "engine/health/admission.h"
#include "engine/plan/diff.h"
#include "engine/stability/capacity.h"
#include "engine/stability/hysteresis.h"
#include "report/move_text.h"
#include "service/planning/plan_inputs.h"
#include "store/blobs.h"
#include "store/codec/codec.h"

namespace uptier {
namespace {

// Removes from `operator_state` the health that the failover settings do not enforce, and marks the
// PoPs that it adds to `before` as unproven.
void ApplyFailoverModes(const Setup& setup, const OperatorState& before,
                        OperatorState& operator_state) {
  Health& health = operator_state.health;
  if (!setup.config.failover.admission) {
    health.witnessed.clear();
    std::erase_if(health.pops, [](const auto& entry) { return entry.second == Outage::kUnproven; });
  }
  HoldNewPops(before.deployment.nodes, operator_state.deployment.nodes, *setup.pops, health);
  if (setup.config.failover.pops == kShadow) health = {.witnessed = health.witnessed};
}

// Returns the inputs of version 0, which is the plan before anything has been published.
PlanInputs Empty(const Setup& setup) {
  return {std::make_shared<const Measurements>(
      setup.pops, std::make_shared<const RangeTable>(Catalogue(), std::vector<Range>()),
      Aggregate())};
}

}  // namespace

absl::Status Planner::Resume(std::shared_ptr<const Setup> setup,
                             absl::FunctionRef<absl::Status()> prepare) {
  const absl::MutexLock lock(&mutex_);
  setup_ = std::move(setup);
  shadow_.reset();
  sample_buffer_.Configure(setup_);
  RETURN_IF_ERROR(publisher_.Resume([&]() -> absl::StatusOr<std::pair<PlanInputs, uint64_t>> {
    mutex_.AssertHeld();
    RETURN_IF_ERROR(prepare());
    // A replica reads the plan by catching up, since the others may be writing.
    if (store_.shared()) return std::pair(Empty(*setup_), 0);
    ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, store_.Read(NewestVersion));
    if (!newest) return std::pair(Empty(*setup_), 0);
    ASSIGN_OR_RETURN(PlanInputs inputs, LoadPlanInputs(store_, *newest));
    return std::pair(std::move(inputs), newest->version);
  }));
  Warnings reported_by_setup;
  ranges_.Set(std::make_shared<const MergedRanges>(MergeRanges(*setup_, reported_by_setup)));
  if (store_.shared()) return publisher_.Sync();
  sample_buffer_.Take();  // After a restore, only the backup's samples count.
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
    mutex_.AssertHeld();
    RETURN_IF_ERROR(publisher_.Sync());
    base_ = publisher_.inputs();
    absl::Status status = job();
    base_.reset();
    return status;
  });
}

bool Planner::IsHeld(const Setup& setup, const OperatorState& operator_state) const {
  return operator_state.frozen ||
         operator_state.health.alarmed.contains(setup.pops->ContourName(kHomeContour)) ||
         (setup.config.selection_mode == kShadow && publisher_.plan()->version() > 0);
}

// Samples are always summarized as of the last round, so that only a round can age a sample, and a
// restart or a reload cannot.
absl::StatusOr<PlanInputs> Planner::MakePlanInputs(const Setup& setup, const MergedRanges& ranges,
                                                   SampleWindow& window,
                                                   OperatorState operator_state, bool ends_round) {
  const std::shared_ptr<const PlanInputs> current = base_;
  window.set_options(setup.config.window_options());
  std::shared_ptr<const Measurements> measurements;
  if (IsHeld(setup, operator_state)) {
    ASSIGN_OR_RETURN(measurements, LoadMeasurements(store_, current->digests, setup.pops,
                                                    ranges.table->catalogue()));
  } else {
    measurements = std::make_shared<const Measurements>(
        setup.pops, ranges.table, Overlay(setup.recorded_probes, window.Summarize(last_round())));
  }
  ASSIGN_OR_RETURN(PlanInputs inputs, SaveMeasurements(store_, std::move(measurements)));
  ASSIGN_OR_RETURN(inputs, WithOperatorState(store_, std::move(inputs), std::move(operator_state)));

  inputs.choices = current->choices;
  const bool same_fleet = inputs.digests.fleet == current->digests.fleet;
  if (!same_fleet) {
    ASSIGN_OR_RETURN(StickyChoices renumbered,
                     LoadChoices(store_, current->digests.choices, *setup.pops));
    inputs.choices = std::make_shared<const StickyChoices>(std::move(renumbered));
  }
  // Under another inventory the same samples have another digest.
  const bool new_evidence = same_fleet && inputs.digests.aggregate != current->digests.aggregate;
  ReplanReason reason = new_evidence ? ReplanReason::kNewEvidence : ReplanReason::kSameEvidence;
  if (ends_round) reason = ReplanReason::kRound;
  StickyChoices choices = ApplyHysteresis(inputs.PlanWith(publisher_.plan()->overrides(), 0),
                                          reason, setup.config.stability, setup.weights);
  return WithChoices(store_, std::move(inputs), std::move(choices));
}

absl::Status Planner::Publish(PlanInputs inputs, const std::string& cause,
                              std::optional<AuditEntry> audit, Author author) {
  const std::shared_ptr<const PlanInputs> current = base_;
  if (inputs.digests == current->digests && inputs.operator_state == current->operator_state) {
    return absl::OkStatus();
  }
  if (audit) audit->time = clock_.Now();
  return publisher_.Replace(*base_, std::move(inputs), cause, [&](Database& db) {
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
    mutex_.AssertHeld();
    const OperatorState before = base_->operator_state;
    OperatorState operator_state = before;
    operator_state.deployment.AdoptFileNodes(setup->deployment.nodes);
    operator_state.deployment.allowed_ranges = setup->deployment.allowed_ranges;
    operator_state.deployment.fleet_ranges = setup->deployment.fleet_ranges;
    operator_state.deployment.sealed_contours = setup->deployment.sealed_contours;
    ApplyFailoverModes(*setup, before, operator_state);
    ASSIGN_OR_RETURN(PlanInputs inputs,
                     MakePlanInputs(*setup, *ranges, window, std::move(operator_state)));
    return Publish(std::move(inputs), cause, std::nullopt, Author::kLeader);
  };
  if (store_.leads()) RETURN_IF_ERROR(Attempt(replan));
  shadow_.reset();
  window_ = std::move(window);
  ranges_.Set(std::move(ranges));
  setup_ = std::move(setup);
  sample_buffer_.Configure(setup_);
  return absl::OkStatus();
}

void Planner::RunShadowRound() {
  const Config& config = setup_->config;
  const std::shared_ptr<const Plan> live = publisher_.plan();
  PlanInputs last = *base_;
  if (shadow_)
    std::tie(last.measurements, last.choices) = std::tie(shadow_->measurements, shadow_->choices);
  PlanInputs next = last;
  next.measurements = std::make_shared<const Measurements>(
      setup_->pops, ranges()->table,
      Overlay(setup_->recorded_probes, window_.Summarize(last_round())));
  next.choices = std::make_shared<const StickyChoices>(
      ApplyHysteresis(next.PlanWith(live->overrides(), 0), ReplanReason::kRound, config.stability,
                      setup_->weights));

  const Plan after = next.PlanWith(live->overrides(), 0);
  std::vector<Event> events;
  for (const Move& move :
       Diff(last.PlanWith(live->overrides(), 0), after, Publisher::kMaxMovesPerVersion).moves) {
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
  const absl::Status status = TryEndRound();
  // Without this, each thread that has ever ended a round would keep a round's memory.
  malloc_trim(0);
  return round_error_.Note(status, "round.failed");
}

absl::Status Planner::TryEndRound() {
  const absl::MutexLock lock(&mutex_);
  const Config& config = setup_->config;
  RETURN_IF_ERROR(GatherSamples());
  last_round_micros_ = absl::ToUnixMicros(clock_.Now());
  window_.DropOldest(config.max_samples);
  // Pruning comes before writing, so that on a full disk this round can use the room that it frees.
  if (const absl::Status pruned = PruneStore(); !pruned.ok()) {
    Log(Level::kWarning, "state.not_tidied", {{"error", pruned.message()}});
  }

  return Attempt([&] {
    mutex_.AssertHeld();
    return PublishRound();
  });
}

absl::Status Planner::PublishRound() {
  const Config& config = setup_->config;
  const OperatorState operator_state = base_->operator_state;
  std::optional<PlanInputs> inputs;
  if (config.selection_mode == kShadow) {
    RunShadowRound();
  } else if (IsHeld(*setup_, operator_state)) {
    window_.Summarize(last_round());  // Drops the samples that no longer count.
  } else {
    ASSIGN_OR_RETURN(
        inputs, MakePlanInputs(*setup_, *ranges(), window_, operator_state, /*ends_round=*/true));
  }
  ASSIGN_OR_RETURN(const std::string window_digest,
                   PutBlob(store_, Encode(window_, *setup_->pops)));
  const auto save_round = [&](Database& db) {
    mutex_.AssertHeld();
    return SaveRound(db, window_digest);
  };
  if (!inputs) return store_.Write(save_round);
  RETURN_IF_ERROR(publisher_.Replace(*base_, *std::move(inputs), "round of probes", save_round));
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
    mutex_.AssertHeld();
    ASSIGN_OR_RETURN(PlanInputs inputs,
                     MakePlanInputs(*setup_, *ranges(), window_, base_->operator_state));
    return Publish(std::move(inputs), "new ranges from " + vendor, std::nullopt, Author::kLeader);
  });
}

absl::Status Planner::EditOperatorState(
    const AuditEntry& audit,
    absl::FunctionRef<absl::Status(OperatorState&, const Measurements&)> edit, Author author) {
  const absl::MutexLock lock(&mutex_);
  return Attempt([&]() -> absl::Status {
    mutex_.AssertHeld();
    const std::shared_ptr<const PlanInputs> current = base_;
    OperatorState operator_state = current->operator_state;
    RETURN_IF_ERROR(edit(operator_state, *current->measurements));
    ApplyFailoverModes(*setup_, current->operator_state, operator_state);
    // Only the leader has the samples. On another replica, unfreezing takes effect at the next
    // round.
    const bool unfrozen =
        current->operator_state.frozen && !operator_state.frozen && store_.leads();
    ASSIGN_OR_RETURN(PlanInputs inputs,
                     unfrozen
                         ? MakePlanInputs(*setup_, *ranges(), window_, std::move(operator_state))
                         : WithOperatorState(store_, *current, std::move(operator_state)));
    const std::string cause =
        absl::StrCat(audit.action, audit.detail.empty() ? "" : " ", audit.detail);
    return Publish(std::move(inputs), cause, audit, unfrozen ? Author::kLeader : author);
  });
}

absl::Status Planner::Rollback(uint64_t version, const std::string& actor) {
  const absl::MutexLock lock(&mutex_);
  return Attempt([&] {
    mutex_.AssertHeld();
    return TryRollback(version, actor);
  });
}

absl::Status Planner::TryRollback(uint64_t version, const std::string& actor) {
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> found,
                   store_.Read([&](Database& db) { return VersionAtMost(db, version); }));
  if (!found || found->version != version) {
    return absl::NotFoundError(absl::StrCat(
        "version ", version, " is not kept: `uptier history versions` lists those that are"));
  }
  ASSIGN_OR_RETURN(OperatorState operator_state, LoadOperatorState(store_, found->operator_state));
  // Undoing a drain could send traffic to a PoP that is still dead.
  operator_state.drained = base_->operator_state.drained;
  operator_state.deployment = base_->operator_state.deployment;
  operator_state.health = base_->operator_state.health;
  operator_state.frozen = true;
  ASSIGN_OR_RETURN(
      std::shared_ptr<const Measurements> measurements,
      LoadMeasurements(store_, found->digests, setup_->pops, ranges()->table->catalogue()));
  ASSIGN_OR_RETURN(PlanInputs inputs, SaveMeasurements(store_, std::move(measurements)));
  ASSIGN_OR_RETURN(inputs, WithOperatorState(store_, std::move(inputs), std::move(operator_state)));
  ASSIGN_OR_RETURN(StickyChoices choices,
                   LoadChoices(store_, found->digests.choices, *setup_->pops));
  ASSIGN_OR_RETURN(inputs, WithChoices(store_, std::move(inputs), std::move(choices)));
  const std::string detail = absl::StrCat("to version ", version);
  return Publish(std::move(inputs), "rollback " + detail,
                 AuditEntry{.actor = actor, .action = "rollback", .detail = detail},
                 Author::kAnyReplica);
}

}  // namespace uptier
