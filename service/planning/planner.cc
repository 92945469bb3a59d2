#include "service/planning/planner.h"

#include "base/os/log.h"
#include "engine/health/admission.h"
#include "engine/plan/diff.h"
#include "engine/stability/capacity.h"
#include "engine/stability/hysteresis.h"
#include "report/move_text.h"
#include "service/planning/plan_inputs.h"
#include "service/planning/regions_in_use.h"
#include "store/codec/codec.h"
#include "store/pins.h"

namespace uptier {
namespace {

bool IsAlarmed(PopId pop, const Inventory& pops, const Health& health) {
  return health.alarmed.contains(pops.ContourName(pops.ContourOf(pop)));
}

// Returns the inputs of version 0, which is the plan before anything has been published.
PlanInputs Empty(const Setup& setup) {
  return {std::make_shared<const Measurements>(
      setup.pops, std::make_shared<const RangeTable>(Catalogue(), std::vector<Range>()),
      Aggregate())};
}

}  // namespace

void ApplyFailoverModes(const Setup& setup, const OperatorState& before,
                        OperatorState& operator_state) {
  Health& health = operator_state.health;
  HoldNewPops(before.deployment.nodes, operator_state.deployment.nodes, *setup.pops, health);
  if (!setup.config.failover.admission) {
    health.witnessed.clear();
    health.unreached.clear();
    std::erase_if(health.pops, [](const auto& entry) { return entry.second == Outage::kUnproven; });
  }
  if (setup.config.failover.pops == kShadow)
    health = {.witnessed = health.witnessed, .unreached = health.unreached};
}

absl::Status Planner::Resume(std::shared_ptr<const Setup> setup,
                             absl::FunctionRef<absl::Status()> prepare) {
  const absl::MutexLock lock(&mutex_);
  setup_.Set(setup);
  shadow_.reset();
  sample_buffer_.Configure(setup);
  RETURN_IF_ERROR(publisher_.Resume([&]() -> absl::StatusOr<std::pair<PlanInputs, uint64_t>> {
    RETURN_IF_ERROR(prepare());
    // A replica reads the plan by catching up, since the others may be writing.
    if (store_.shared()) return std::pair(Empty(*setup), 0);
    ASSIGN_OR_RETURN(const std::optional<VersionEntry> newest, store_.Read(NewestVersion));
    if (!newest) return std::pair(Empty(*setup), 0);
    ASSIGN_OR_RETURN(PlanInputs inputs, LoadPlanInputs(store_, *newest));
    return std::pair(std::move(inputs), newest->version);
  }));
  Warnings reported_by_setup;
  ranges_.Set(std::make_shared<const MergedRanges>(MergeRanges(*setup, reported_by_setup)));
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
  round_error_.Clear();
  store_.set_fencing_token(token);
  return absl::OkStatus();
}

absl::Status Planner::Attempt(Job job) {
  const absl::Status status = RetryRaces([&] {
    RETURN_IF_ERROR(publisher_.Sync());
    return job(*publisher_.inputs());
  });
  // The plan from before the job is freed only once it has been compared.
  publisher_.moves().RecordAll();
  return status;
}

bool Planner::IsHeld(const Setup& setup, const OperatorState& operator_state) const {
  const Inventory& pops = *setup.pops;
  bool all_alarmed = !operator_state.health.alarmed.empty();
  for (PopId pop = 0; pop < pops.size(); ++pop)
    all_alarmed &= IsAlarmed(pop, pops, operator_state.health);
  return operator_state.frozen || all_alarmed ||
         (setup.config.selection_mode == kShadow && publisher_.plan()->version() > 0);
}

// Samples are always summarized as of the last round, so that only a round can age a sample, and a
// restart or a reload cannot. A round that has failed may have left later samples, which must stay.
absl::StatusOr<Aggregate> Planner::ProbesFor(const PlanInputs& base, const Setup& setup,
                                             SampleWindow& window, const Health& health) {
  window.TakeInWaiting();
  uint32_t newest = 0;
  for (const SampleWindow::Row& row : window.rows())
    newest = std::max(newest, row.samples.newest());
  const absl::Time now = std::max(last_round(), absl::FromUnixSeconds(newest));
  Aggregate probes = Overlay(setup.recorded_probes, window.Summarize(now));
  if (health.alarmed.empty()) return probes;
  // What a contour measures under an alarm is not to be trusted, so it keeps what it had.
  ASSIGN_OR_RETURN(Aggregate before,
                   LoadAggregate(store_, base.digests.aggregate, *setup.pops, base));
  return Overlay(probes, RoundTripsFrom(std::move(before), [&](PopId pop) {
                   return IsAlarmed(pop, *setup.pops, health);
                 }));
}

absl::StatusOr<StickyChoices> Planner::NextChoices(PlanInputs inputs, const Setup& setup,
                                                   ReplanReason reason) {
  const Overrides overrides = publisher_.plan()->overrides();
  if (reason == ReplanReason::kRound) {
    ASSIGN_OR_RETURN(Demand demand, read_demand_(inputs.PlanWith(overrides, 0)));
    // Most fleets have no demand, and are spared a copy of all their choices.
    if (demand != inputs.choices->demand) {
      auto updated = std::make_shared<StickyChoices>(*inputs.choices);
      updated->demand = std::move(demand);
      inputs.choices = std::move(updated);
    }
  }
  return ApplyHysteresis(inputs.PlanWith(overrides, 0), reason, setup.config.stability,
                         setup.weights);
}

absl::StatusOr<PlanInputs> Planner::Replan(const PlanInputs& base, const Setup& setup,
                                           const MergedRanges& ranges, SampleWindow& window,
                                           const OperatorState& operator_state, bool ends_round) {
  std::shared_ptr<const Measurements> measurements;
  if (IsHeld(setup, operator_state)) {
    ASSIGN_OR_RETURN(measurements, LoadMeasurements(store_, base.digests, setup.pops,
                                                    ranges.table->catalogue(), base));
  } else {
    ASSIGN_OR_RETURN(Aggregate probes, ProbesFor(base, setup, window, operator_state.health));
    // The stored aggregate then stays, and the plan must have it just as it is stored.
    if (const Measurements& last = *base.measurements;
        NumberAlike(last.pops(), *setup.pops) && SayTheSame(last.probes(), probes)) {
      probes = last.probes();
    }
    measurements = std::make_shared<const Measurements>(setup.pops, ranges.table, std::move(probes),
                                                        Policy(), base.measurements.get());
  }
  ASSIGN_OR_RETURN(PlanInputs inputs, SaveMeasurements(store_, std::move(measurements), base));
  inputs.operator_state = operator_state;

  inputs.choices = base.choices;
  const bool same_fleet = inputs.digests.fleet == base.digests.fleet;
  if (!same_fleet) {
    ASSIGN_OR_RETURN(StickyChoices renumbered,
                     LoadChoices(store_, base.digests.choices, *setup.pops));
    inputs.choices = std::make_shared<const StickyChoices>(std::move(renumbered));
  }
  // Under another inventory the same samples have another digest.
  const bool new_evidence = same_fleet && inputs.digests.aggregate != base.digests.aggregate;
  ReplanReason reason = new_evidence ? ReplanReason::kNewEvidence : ReplanReason::kSameEvidence;
  if (ends_round) reason = ReplanReason::kRound;
  ASSIGN_OR_RETURN(StickyChoices choices, NextChoices(inputs, setup, reason));
  return WithChoices(store_, std::move(inputs), std::move(choices), base);
}

absl::Status Planner::Publish(const Draft& draft, Publisher::Reviser also) {
  return publisher_.Revise(draft.cause,
                           [&](Database& db, const Plan& plan, Publisher::Revision& revision) {
                             PlanInputs& next = revision.inputs;
                             const auto holds = [](const OperatorState& state) {
                               return std::tie(state.frozen, state.health.alarmed);
                             };
                             if (next.digests != draft.base.digests ||
                                 holds(next.operator_state) != holds(draft.base.operator_state))
                               return absl::AbortedError("the plan keeps changing: try again");
                             if (next.digests != draft.inputs.digests) {
                               revision.publish = true;
                               next.measurements = draft.inputs.measurements;
                               next.digests = draft.inputs.digests;
                               next.choices = draft.inputs.choices;
                             }
                             return also(db, plan, revision);
                           });
}

absl::Status Planner::ApplyEdit(const Setup& setup, OperatorEdit edit,
                                std::optional<AuditEntry> audit, Database& db,
                                Publisher::Revision& revision) const {
  OperatorState& operator_state = revision.inputs.operator_state;
  const OperatorState before = operator_state;
  RETURN_IF_ERROR(edit(operator_state, *revision.inputs.measurements));
  ApplyFailoverModes(setup, before, operator_state);
  revision.publish |= operator_state != before;
  if (!audit || !revision.publish) return absl::OkStatus();
  audit->time = clock_.Now();
  return AddAudit(db, *audit);
}

absl::Status Planner::Configure(std::shared_ptr<const Setup> setup, const std::string& cause) {
  const absl::MutexLock lock(&mutex_);
  Warnings reported_by_setup;
  auto ranges = std::make_shared<const MergedRanges>(MergeRanges(*setup, reported_by_setup));
  // The window is copied only if it would change, since a failure must leave it as it was.
  std::optional<SampleWindow> changed;
  if (!NumberAlike(*setup_.Get()->pops, *setup->pops) ||
      window_.options() != setup->config.window_options()) {
    window_.TakeInWaiting();
    changed = Renumber(window_, *setup_.Get()->pops, *setup->pops);
    changed->set_options(setup->config.window_options());
  }
  SampleWindow& window = changed ? *changed : window_;
  const auto adopt = [&](OperatorState& operator_state, const Measurements&) {
    operator_state.deployment.AdoptFileNodes(setup->deployment.nodes);
    operator_state.deployment.allowed_ranges = setup->deployment.allowed_ranges;
    operator_state.deployment.fleet_ranges = setup->deployment.fleet_ranges;
    operator_state.deployment.sealed_contours = setup->deployment.sealed_contours;
    return absl::OkStatus();
  };
  const auto replan = [&](const PlanInputs& base) -> absl::Status {
    OperatorState expected = base.operator_state;
    RETURN_IF_ERROR(adopt(expected, *base.measurements));
    ApplyFailoverModes(*setup, base.operator_state, expected);
    ASSIGN_OR_RETURN(PlanInputs inputs, Replan(base, *setup, *ranges, window, expected));
    return Publish({base, std::move(inputs), cause},
                   [&](Database& db, const Plan&, Publisher::Revision& revision) {
                     RETURN_IF_ERROR(store_.CheckFence(db));
                     return ApplyEdit(*setup, adopt, std::nullopt, db, revision);
                   });
  };
  if (store_.leads()) RETURN_IF_ERROR(Attempt(replan));
  shadow_.reset();
  if (changed) {
    window_ = *std::move(changed);
    window_digest_.clear();
  }
  ranges_.Set(std::move(ranges));
  setup_.Set(setup);
  sample_buffer_.Configure(std::move(setup));
  return absl::OkStatus();
}

absl::Status Planner::RunShadowRound(const PlanInputs& base) {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  const std::shared_ptr<const Plan> live = publisher_.plan();
  PlanInputs last = base;
  if (shadow_)
    std::tie(last.measurements, last.choices) = std::tie(shadow_->measurements, shadow_->choices);
  PlanInputs next = last;
  next.measurements = std::make_shared<const Measurements>(
      setup->pops, ranges()->table,
      Overlay(setup->recorded_probes, window_.Summarize(last_round())));
  ASSIGN_OR_RETURN(StickyChoices choices, NextChoices(next, *setup, ReplanReason::kRound));
  next.choices = std::make_shared<const StickyChoices>(std::move(choices));

  const Plan after = next.PlanWith(live->overrides(), 0);
  const Plan before = last.PlanWith(live->overrides(), 0);
  const std::set<std::string> in_use = RegionsInUse(before, after);
  std::vector<Event> events;
  for (const Move& move : Diff(before, after, kMaxMovesPerVersion).moves) {
    if (!move.region.empty() && !in_use.contains(move.region)) continue;
    events.push_back(
        {.kind = "tier.move",
         .subject = move.region.empty() ? move.origin.ToString() : move.region,
         .action = absl::StrCat("move from ", Describe(move.from), " to ", Describe(move.to)),
         .evidence = WhyMoved(move, after)});
  }
  events_.Record(events);
  shadow_ = std::move(next);
  return absl::OkStatus();
}

absl::Status Planner::EndRound() {
  const Metrics::Timer timer(metrics_, Metrics::Work::kRound);
  return round_error_.Note(TryEndRound(), "round.failed");
}

absl::Status Planner::TryEndRound() {
  const absl::MutexLock lock(&mutex_);
  RETURN_IF_ERROR(GatherSamples());
  window_.DropOldest(setup_.Get()->config.max_samples);
  // Pruning comes before writing, so that on a full disk this round can use the room that it frees.
  if (const absl::Status pruned = PruneStore(); !pruned.ok()) {
    Log(Level::kWarning, "state.not_tidied", {{"error", pruned.message()}});
  }
  const int64_t round_before = last_round_micros_;
  const absl::Status status = Attempt([&](const PlanInputs& base) {
    mutex_.AssertHeld();
    return PublishRound(base);
  });
  if (!status.ok()) last_round_micros_ = round_before;
  sample_buffer_.SetWindow(window_);
  return status;
}

absl::Status Planner::PublishRound(const PlanInputs& base) {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  last_round_micros_ = absl::ToUnixMicros(clock_.Now());
  window_.Trim(last_round());
  NoteProbeTimes();
  std::optional<PlanInputs> inputs;
  if (setup->config.selection_mode == kShadow) {
    RETURN_IF_ERROR(RunShadowRound(base));
  } else if (!IsHeld(*setup, base.operator_state)) {
    ASSIGN_OR_RETURN(inputs, Replan(base, *setup, *ranges(), window_, base.operator_state,
                                    /*ends_round=*/true));
  }
  ASSIGN_OR_RETURN(const std::string window_digest, SaveWindow());
  const auto save_round = [&](Database& db) {
    mutex_.AssertHeld();
    return SaveRound(db, window_digest);
  };
  const auto publish = [&](Database& db, const Plan&, Publisher::Revision& revision) {
    revision.publish = true;
    return save_round(db);
  };
  RETURN_IF_ERROR(inputs ? Publish({base, *inputs, "round of probes"}, publish)
                         : store_.Write(save_round));
  window_digest_ = window_digest;
  window_.ForgetChanges();
  if (!inputs) return absl::OkStatus();
  for (const std::string& line : CapacityWarnings(*publisher_.plan(), setup->weights)) {
    Log(Level::kWarning, "capacity.exceeded", {{"message", line}});
  }
  return absl::OkStatus();
}

absl::Status Planner::AdoptFeed(const std::string& vendor) {
  const absl::MutexLock lock(&mutex_);
  const std::shared_ptr<const Setup> setup = setup_.Get();
  Warnings warnings;
  ranges_.Set(std::make_shared<const MergedRanges>(MergeRanges(*setup, warnings)));
  LogWarnings(warnings);
  if (!store_.leads()) return absl::OkStatus();
  return Attempt([&](const PlanInputs& base) -> absl::Status {
    mutex_.AssertHeld();
    ASSIGN_OR_RETURN(PlanInputs inputs,
                     Replan(base, *setup, *ranges(), window_, base.operator_state));
    return Publish(
        {base, std::move(inputs), "new ranges from " + vendor},
        [&](Database& db, const Plan&, Publisher::Revision&) { return store_.CheckFence(db); });
  });
}

absl::Status Planner::EditOperatorState(const AuditEntry& audit, OperatorEdit edit, Author author) {
  return publisher_.Revise(
      absl::StrCat(audit.action, audit.detail.empty() ? "" : " ", audit.detail),
      [&](Database& db, const Plan&, Publisher::Revision& revision) {
        if (author == Author::kLeader) RETURN_IF_ERROR(store_.CheckFence(db));
        return ApplyEdit(*setup_.Get(), edit, audit, db, revision);
      });
}

absl::Status Planner::Unfreeze(const std::string& actor) {
  const AuditEntry audit = {.actor = actor, .action = "unfreeze"};
  const auto unfreeze = [](OperatorState& operator_state, const Measurements&) {
    operator_state.frozen = false;
    return absl::OkStatus();
  };
  if (!store_.leads()) return EditOperatorState(audit, unfreeze);
  const absl::MutexLock lock(&mutex_);
  const std::shared_ptr<const Setup> setup = setup_.Get();
  return Attempt([&](const PlanInputs& base) -> absl::Status {
    mutex_.AssertHeld();
    if (!base.operator_state.frozen) return absl::OkStatus();
    OperatorState expected = base.operator_state;
    expected.frozen = false;
    ASSIGN_OR_RETURN(PlanInputs inputs, Replan(base, *setup, *ranges(), window_, expected));
    return Publish({base, std::move(inputs), audit.action},
                   [&](Database& db, const Plan&, Publisher::Revision& revision) {
                     RETURN_IF_ERROR(store_.CheckFence(db));
                     return ApplyEdit(*setup, unfreeze, audit, db, revision);
                   });
  });
}

absl::Status Planner::Rollback(uint64_t version, const std::string& actor) {
  return Attempt([&](const PlanInputs& base) { return TryRollback(base, version, actor); });
}

absl::Status Planner::TryRollback(const PlanInputs& base, uint64_t version,
                                  const std::string& actor) {
  ASSIGN_OR_RETURN(const std::optional<VersionEntry> found,
                   store_.Read([&](Database& db) { return VersionAtMost(db, version); }));
  if (!found || found->version != version) {
    return absl::NotFoundError(absl::StrCat(
        "version ", version, " is not kept: `uptier history versions` lists those that are"));
  }
  ASSIGN_OR_RETURN(const OperatorState then, LoadOperatorState(store_, found->operator_state));
  ASSIGN_OR_RETURN(const OriginPins pins,
                   store_.Read([&](Database& db) { return LoadPins(db, version); }));
  const std::shared_ptr<const Inventory>& pops = base.measurements->shared_pops();
  ASSIGN_OR_RETURN(std::shared_ptr<const Measurements> measurements,
                   LoadMeasurements(store_, found->digests, pops, ranges()->table->catalogue()));
  ASSIGN_OR_RETURN(PlanInputs inputs, SaveMeasurements(store_, std::move(measurements)));
  ASSIGN_OR_RETURN(StickyChoices choices, LoadChoices(store_, found->digests.choices, *pops));
  ASSIGN_OR_RETURN(inputs, WithChoices(store_, std::move(inputs), std::move(choices)));

  // The drains stay as they are, since undoing one could send traffic to a PoP that is still dead.
  const auto go_back = [&](OperatorState& operator_state, const Measurements&) {
    operator_state.region_pins = then.region_pins;
    operator_state.frozen = true;
    return absl::OkStatus();
  };
  const AuditEntry audit = {
      .actor = actor, .action = "rollback", .detail = absl::StrCat("to version ", version)};
  return Publish(
      {base, std::move(inputs), "rollback " + audit.detail},
      [&](Database& db, const Plan& plan, Publisher::Revision& revision) -> absl::Status {
        ASSIGN_OR_RETURN(revision.edited,
                         ReplacePins(db, plan.overrides().origin_pins, pins, plan.version() + 1));
        revision.publish |= !revision.edited.empty();
        return ApplyEdit(*setup_.Get(), go_back, audit, db, revision);
      });
}

}  // namespace uptier
