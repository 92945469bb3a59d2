#include "edge/router.h"

#include "absl/time/clock.h"

namespace uptier::edge {
namespace {

// A plan of a million origins is slow to write. A save that outlasts kQuickSave therefore delays
// the next, so that saving takes at most one part in this many of the time.
constexpr int kPausesPerSave = 20;
constexpr absl::Duration kQuickSave = absl::Milliseconds(200);

}  // namespace

Router::Router(std::string saved_plan) : saved_plan_(std::move(saved_plan)) {
  saved_.Set(std::make_shared<const absl::Status>());
  Publish(RouteTable());
}

Router::~Router() {
  const HeldPlan& last = follower_->Stop();
  if (unsaved_) SavePlan(last, saved_plan_).IgnoreError();  // A destructor cannot report it.
}

absl::StatusOr<std::unique_ptr<Router>> Router::Start(const RouterOptions& options) {
  if (options.pop.empty()) return BadInput("the edge's PoP is required");
  RETURN_IF_ERROR(Connection(options.connection).CheckOptions());
  std::unique_ptr<Router> router(new Router(options.saved_plan));

  HeldPlan saved = LoadSavedPlan(options.saved_plan, options.pop).value_or(HeldPlan());
  // An agent's plan has no addresses, so it cannot be resumed from.
  if (saved.addresses.empty()) saved = {};
  router->Publish(RouteTable().With(saved.Snapshot(), {}));

  const auto adopt = [self = router.get()](const Follower::Update& update) {
    self->Publish(self->table_.Get()->With(update.changes, update.removed));
    if (self->unsaved_ || !self->saved_.Get()->ok() || !ChangesOnlyTheVersion(update.changes))
      self->Save(update.plan);
    return absl::OkStatus();
  };
  router->follower_ =
      std::make_unique<Follower>(options.connection, options.pop,
                                 Follower::Scope::kSitesAndAddresses, std::move(saved), adopt);
  return router;
}

absl::Status Router::status() const {
  RETURN_IF_ERROR(follower_->status());
  return *saved_.Get();
}

void Router::Publish(RouteTable table) {
  auto next = std::make_shared<const RouteTable>(std::move(table));
  // Old tables are held here until no reader has them, so that no request pays for freeing one.
  retired_.push_back(table_.Set(next));
  newest_.store(next.get(), std::memory_order_release);
  std::erase_if(retired_, [](const auto& old) { return old.use_count() <= 1; });
  if (next->version() > 0 && !has_plan_.HasBeenNotified()) has_plan_.Notify();
}

void Router::Save(const HeldPlan& plan) {
  const absl::Time began = absl::Now();
  if (saved_plan_.empty()) return;
  unsaved_ = began < next_save_;
  if (unsaved_) return;
  saved_.Set(std::make_shared<const absl::Status>(SavePlan(plan, saved_plan_)));
  if (const absl::Duration took = absl::Now() - began; took > kQuickSave)
    next_save_ = began + kPausesPerSave * took;
}

}  // namespace uptier::edge
