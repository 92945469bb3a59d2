#include "service/failover/court.h"

#include <algorithm>

#include "base/text.h"
#include "engine/health/quorum.h"
#include "report/phrases.h"
#include "report/ruling_text.h"
#include "service/origins/origin_editor.h"

namespace uptier {
namespace {

constexpr absl::Duration kInquiryPoll = absl::Milliseconds(50);

std::vector<Event> EventsOf(std::span<const Ruling> rulings, const Plan& plan, bool enforced) {
  std::vector<Event> events;
  for (const Ruling& ruling : rulings) {
    const RulingText text = Describe(ruling, plan.pops());
    if (!text.kind.empty())
      events.push_back({.kind = text.kind,
                        .subject = text.subject,
                        .enforced = enforced,
                        .action = text.action,
                        .evidence = text.evidence});
  }
  return events;
}

std::string Summarise(std::span<const Event> events) {
  std::vector<std::string> parts;
  for (const Event& event : events) parts.push_back(absl::StrCat(event.kind, " ", event.subject));
  return parts.empty() ? "attendance" : SomeOf({parts.begin(), parts.end()}, 4);
}

// Moves those that are `wanted` out of `rulings`.
std::vector<Ruling> Extract(std::vector<Ruling>& rulings, const auto& wanted) {
  const auto taken = std::ranges::stable_partition(rulings, std::not_fn(wanted));
  std::vector<Ruling> extracted(std::make_move_iterator(taken.begin()),
                                std::make_move_iterator(taken.end()));
  rulings.erase(taken.begin(), taken.end());
  return extracted;
}

bool IsAttendance(const Ruling& ruling) {
  return ruling.kind == Ruling::Kind::kWitnessed || ruling.kind == Ruling::Kind::kUnwitnessed;
}

}  // namespace

void Court::Convene(const Plan& plan) {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  const FailoverConfig& config = setup->config.failover;
  testimony_.set_policy(config.policy);
  testimony_.Expire(clock_.Now());
  std::erase_if(inquiries_, [&](const auto& entry) {
    return entry.second.deadline + config.policy.interval < clock_.Now();
  });
  if (config.pops == kEnforced) shadow_ = plan.health();
  shadow_.witnessed = plan.health().witnessed;

  const Roll roll = MakeRoll(plan.pops(), config.witnesses);
  Sitting next = {plan.version(), roll, Docket(plan, roll, testimony_.Present()), shadow_};
  for (const Opinion& report : testimony_.SelfReports(roll))
    next.blind[FoldCase(report.witness->name)] = !report.up();
  sitting_ = std::make_shared<const Sitting>(std::move(next));
}

std::shared_ptr<const Court::Sitting> Court::sitting() {
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  const absl::MutexLock lock(&mutex_);
  if (sitting_ == nullptr || sitting_->version < plan->version()) Convene(*plan);
  return sitting_;
}

void Court::Listen() {
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  const absl::MutexLock lock(&mutex_);
  judge_ = {};  // Its timers would run on through what it does not see.
  Convene(*plan);
}

absl::Status Court::Review() {
  const std::shared_ptr<const Setup> setup = setup_.Get();
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  std::shared_ptr<const Sitting> sitting;  // The rulings' evidence points into it.
  std::vector<Ruling> rulings;
  {
    const absl::MutexLock lock(&mutex_);
    Convene(*plan);
    sitting = sitting_;
    rulings = judge_.Review({*plan, sitting->roll, testimony_}, shadow_, clock_.Now());
    for (const Ruling& ruling : rulings) ruling.ApplyTo(shadow_);
  }
  const std::vector<Ruling> admissions =
      Extract(rulings, [](const Ruling& r) { return r.kind == Ruling::Kind::kServerAdmitted; });
  const std::vector<Ruling> switches = Extract(rulings, std::mem_fn(&Ruling::concerns_origin));
  absl::Status status = ActOnPops(std::move(rulings), *plan, setup->config.failover);
  status.Update(AdmitServers(admissions, *plan));
  // A contour's own service takes its switches from the main one, or there could be two masters.
  if (setup->config.contour.follow.empty()) switchboard_.Demand(switches, *plan, *setup);
  return status;
}

absl::Status Court::ActOnPops(std::vector<Ruling> rulings, const Plan& plan,
                              const FailoverConfig& config) {
  if (!config.admission) std::erase_if(rulings, IsAttendance);
  std::vector<Event> events = EventsOf(rulings, plan, config.pops == kEnforced);
  if (config.pops == kShadow) std::erase_if(rulings, std::not_fn(IsAttendance));
  if (!rulings.empty()) {
    RETURN_IF_ERROR(planner_.EditControls(
        {.actor = "witnesses",
         .action = "witnesses",
         .detail = config.pops == kShadow ? Summarise({}) : Summarise(events)},
        [&](Controls& controls, const Survey&) {
          for (const Ruling& ruling : rulings) ruling.ApplyTo(controls.health);
          return absl::OkStatus();
        },
        Author::kLeader));
  }
  events_.Record(events);
  return absl::OkStatus();
}

absl::Status Court::AdmitServers(std::span<const Ruling> rulings, const Plan& plan) {
  if (rulings.empty()) return absl::OkStatus();
  return EditOriginsAsLeader(
      publisher_, {}, "origin admitted", "witnesses", clock_.Now(), [&](OriginEditor& editor) {
        for (const Ruling& ruling : rulings) {
          const OriginId id = plan.directives().origins.Find({.hostname = ruling.subject})->id();
          if (absl::Status status = editor.Admit(id, ruling.object);
              !status.ok() && !absl::IsNotFound(status))
            return status;
        }
        return absl::OkStatus();
      });
}

std::vector<Case> Court::DutyOf(const Observer& observer, std::optional<Case::Part> only) {
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  const absl::MutexLock lock(&mutex_);
  // Otherwise that of the last review will do, however many hints have been set since.
  if (sitting_ == nullptr ||
      (only == Case::Part::kNewcomers && sitting_->version < plan->version()))
    Convene(*plan);
  std::vector<Case> duty;
  const auto witness = sitting_->roll.find(observer.witness);
  if (witness == sitting_->roll.end()) return duty;
  for (const Case* open : sitting_->docket.For(observer, witness->second)) {
    if (open->part == only.value_or(open->part)) duty.push_back(*open);
  }
  for (const auto& [subject, inquiry] : inquiries_) {
    if (only.value_or(Case::Part::kPops) == Case::Part::kPops &&
        !inquiry.answers.contains(observer.witness))
      duty.push_back(inquiry.asked);
  }
  return duty;
}

void Court::Testify(const Observer& observer, std::vector<Finding> findings,
                    std::optional<bool> unfit, absl::Time asked) {
  const absl::MutexLock lock(&mutex_);
  const absl::Time now = clock_.Now();
  // The stamp may be another replica's, whose clock is a little ahead.
  if (sitting_ == nullptr || absl::AbsDuration(now - asked) > testimony_.policy().lifetime())
    return;
  for (const Finding& finding : findings) {
    if (const auto inquiry = inquiries_.find(finding.subject); inquiry != inquiries_.end())
      inquiry->second.answers.emplace(observer.witness, finding);
  }
  std::erase_if(findings,
                [&](const Finding& finding) { return !sitting_->docket.Has(finding.subject); });
  testimony_.Note(observer, findings, unfit, std::min(asked, now));
}

bool Court::LooksDown(const std::string& subject) {
  const absl::MutexLock lock(&mutex_);
  if (sitting_ == nullptr) return false;
  const Poll poll(testimony_.OpinionsOn(subject, sitting_->roll));
  return poll.not_up > poll.up;
}

void Court::Open(Case inquiry) {
  const absl::MutexLock lock(&mutex_);
  const std::string subject = inquiry.subject;
  inquiries_[subject] = {std::move(inquiry), clock_.Now() + 2 * testimony_.policy().interval};
}

Court::Answers Court::Await(const std::string& subject, const absl::Notification& stop) {
  const std::shared_ptr<const Sitting> present = sitting();
  for (bool stopped = false;; stopped = !clock_.Sleep(kInquiryPoll, stop)) {
    const absl::MutexLock lock(&mutex_);
    const auto inquiry = inquiries_.find(subject);
    if (inquiry == inquiries_.end()) return {};
    const auto has_answered = [&](const auto& witness) {
      return inquiry->second.answers.contains(witness.first);
    };
    if (stopped || clock_.Now() > inquiry->second.deadline ||
        std::ranges::all_of(present->blind, has_answered)) {
      return std::move(inquiries_.extract(inquiry).mapped().answers);
    }
  }
}

}  // namespace uptier
