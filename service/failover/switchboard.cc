#include "service/failover/switchboard.h"

#include <algorithm>
#include <map>

#include "base/os/log.h"
#include "report/ruling_text.h"
#include "service/failover/webhook.h"
#include "service/origins/origin_editor.h"

namespace uptier {
namespace {

constexpr char kWitnessActor[] = "witnesses";

// So that one customer's hanging webhooks leave workers for the others.
constexpr int kMostCallsPerZone = 2;

// "" if nothing stands in its way.
std::string WhyNotAllowed(Ruling::Kind kind, const NamedOrigin& origin, const Config& config) {
  if (kind == Ruling::Kind::kStandbyDown)
    return origin.on_standby ? "and is in use" : "so it could not take over";
  if (kind == Ruling::Kind::kStranded) return "its standby is not up either";
  if (config.failover.origins == kShadow) return "origin failover is in shadow mode";
  return origin.registration.webhook.empty() ? "it has no webhook" : "";
}

}  // namespace

void Switchboard::Demand(std::span<const Ruling> rulings, const Plan& plan, const Setup& setup) {
  const absl::MutexLock lock(&mutex_);
  std::map<std::tuple<Ruling::Kind, std::string, uint32_t>, Order*> known;
  for (Order& order : orders_) {
    order.wanted = false;
    known[{order.kind, order.origin.hostname, order.switches}] = &order;
  }
  for (const Ruling& ruling : rulings) {
    const NamedOrigin& origin = *plan.directives().origins.Find({.hostname = ruling.subject});
    // A standby may well stumble while it is being promoted.
    const Order* failover = known[{Ruling::Kind::kFailover, ruling.subject, origin.switches}];
    const bool under_way =
        ruling.kind == Ruling::Kind::kStranded && failover != nullptr && failover->announced;
    const Ruling::Kind kind = under_way ? Ruling::Kind::kFailover : ruling.kind;
    const std::string obstacle = WhyNotAllowed(kind, origin, setup.config);
    Order*& order = known[{kind, ruling.subject, origin.switches}];
    if (order == nullptr) {
      const RulingText text = Describe(ruling, plan.pops());
      order = &orders_.emplace_back(Order{ruling.kind,
                                          origin.id(),
                                          origin.switches,
                                          {.kind = text.kind,
                                           .subject = text.subject,
                                           .action = text.action,
                                           .evidence = text.evidence}});
      events_.Record({&order->event, 1});
    }
    if (!obstacle.empty() || !order->allowed) order->obstacle = obstacle;
    order->allowed = obstacle.empty();
    order->wanted = true;
  }
  for (Order& order : orders_) order.wanted &= order.allowed || !order.announced;
  orders_.remove_if(
      [](const Order& order) { return !order.wanted && !order.announced && !order.busy; });
}

absl::Status Switchboard::Announce(const Order& order, const NamedOrigin& origin,
                                   const Setup& setup, const absl::Notification& stop) const {
  if (!origin.registration.has_webhook_url()) return absl::OkStatus();
  WebhookCall call = {order.event.kind + (order.wanted ? "" : ".cancelled"), order.event.id,
                      order.event.evidence, "", clock_.Now()};
  ASSIGN_OR_RETURN(call.secret, store_.Read([&](Database& db) -> absl::StatusOr<std::string> {
    RETURN_IF_ERROR(store_.CheckFence(db));
    return WebhookSecret(db, origin.registration);
  }));
  return Annotate(CallWebhook(origin, call, setup, publisher_.plan()->deployment().Guard(), stop),
                  "its webhook has not acknowledged");
}

absl::Status Switchboard::CarryOut(Order order, const Setup& setup,
                                   const absl::Notification& stop) {
  const std::shared_ptr<const Plan> plan = publisher_.plan();
  const NamedOrigin* origin = plan->directives().origins.Find(order.origin);
  if (origin == nullptr || origin->switches != order.switches) return absl::OkStatus();
  RETURN_IF_ERROR(Announce(order, *origin, setup, stop));
  if (!order.wanted) return absl::OkStatus();

  // The customer has fenced the old server by now, so this goes ahead even if that has recovered.
  const auto edit = [&](OriginEditor& editor) -> absl::Status {
    ASSIGN_OR_RETURN(const NamedOrigin stored, editor.Require(order.origin));
    order.event.enforced = stored.switches == order.switches;
    if (!order.event.enforced) return absl::OkStatus();
    return editor.Switch(order.origin, order.kind == Ruling::Kind::kFailover,
                         /*by_witnesses=*/true);
  };
  RETURN_IF_ERROR(EditOriginsAsLeader(publisher_, order.origin.zone, order.event.kind,
                                      kWitnessActor, clock_.Now(), edit));
  if (order.event.enforced) events_.Enforced(order.event);
  return absl::OkStatus();
}

bool Switchboard::Work(const Setup& setup, const absl::Notification& stop) {
  absl::ReleasableMutexLock lock(&mutex_);
  std::map<Zone, int> calls;
  for (const Order& order : orders_) {
    if (order.busy) ++calls[order.origin.zone];
  }
  const auto order = std::ranges::find_if(orders_, [&](const Order& o) {
    return !o.busy && calls[o.origin.zone] < kMostCallsPerZone && o.due <= clock_.Now() &&
           (o.wanted ? o.allowed : o.announced);
  });
  if (order == orders_.end()) return false;
  order->busy = order->announced = true;
  const Order taken = *order;
  lock.Release();

  const absl::Status status = CarryOut(taken, setup, stop);
  if (!status.ok())
    Log(Level::kWarning, "switch.waiting",
        {{"hostname", taken.origin.hostname}, {"error", status.message()}});

  const absl::MutexLock again(&mutex_);
  order->busy = false;
  if (!taken.wanted) {
    orders_.erase(order);  // A withdrawal is tried once.
  } else if (status.ok()) {
    // It stays until a review has seen the new plan, or that review would call for it again.
    order->announced = false;
    order->due = absl::InfiniteFuture();
    order->obstacle.clear();
  } else {
    order->obstacle = std::string(status.message());
    order->due = clock_.Now() + setup.config.failover.policy.interval;
    orders_.splice(orders_.end(), orders_, order);
  }
  return true;
}

std::vector<std::string> Switchboard::Alerts() const {
  const absl::MutexLock lock(&mutex_);
  std::vector<std::string> alerts;
  for (const Order& order : orders_) {
    if (!order.wanted || order.obstacle.empty()) continue;
    if (order.kind == Ruling::Kind::kStandbyDown) {
      alerts.push_back(
          absl::StrCat("the standby of ", order.origin.hostname, " is down, ", order.obstacle));
      continue;
    }
    alerts.push_back(
        absl::StrCat(order.origin.hostname,
                     order.kind == Ruling::Kind::kFailback ? " has recovered" : " is down",
                     ", and is not switched, since ", order.obstacle));
  }
  return alerts;
}

}  // namespace uptier
