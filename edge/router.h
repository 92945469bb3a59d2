// The edge library: routes from memory, for an edge that is neither nginx nor Varnish.
//
//   ASSIGN_OR_RETURN(const auto router, edge::Router::Start({.pop = "FRA", .saved_plan = "plan"}));
//
//   edge::Router::Reader reader(*router);  // One for each thread.
//   const edge::MissRoute route = reader.Find("shop", "www.shop.example");
//   if (route.refused) return AnswerWithError();
//   for (const std::string& pop : route.via) {
//     if (FetchThrough(pop)) return;
//   }
//   FetchFromOrigin();
//
// Send a request that came from another PoP straight to the origin, and no mix of plan versions can
// make a loop.

#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "edge/follower.h"
#include "edge/route_table.h"

namespace uptier::edge {

struct RouterOptions {
  ConnectionOptions connection;
  std::string pop;

  // Where the last plan is kept, so that the edge can start while the service is down. Optional.
  std::string saved_plan;
};

// One PoP's routes, which a thread of the router's own keeps in step with the service. Until the
// router has a plan, from the service or from disk, every route goes straight to the origin.
// Thread-safe.
class Router {
 public:
  // One thread's access to the routes. A reader is not thread-safe, and must not outlive the
  // router. Readers write to nothing that they share, except once when each takes up a new version.
  class Reader {
   public:
    explicit Reader(const Router& router) : router_(router), table_(router.table_.Get()) {}

    // Returns where a miss goes. `origin` is an IpAddress, an address as text, or a hostname. The
    // result lasts until this reader's next call. The call never allocates, and never waits for the
    // service.
    MissRoute Find(string_view zone, const auto& origin) { return table().Find(zone, origin); }

    // Returns only MissRoute::via, which is not enough in a sealed contour.
    Hops Route(string_view zone, const auto& origin) { return table().Route(zone, origin); }

    // Returns the newest table, which lasts until this reader's next call.
    const RouteTable& table() {
      if (router_.newest_.load(std::memory_order_acquire) != table_.get())
        table_ = router_.table_.Get();
      return *table_;
    }

   private:
    const Router& router_;
    std::shared_ptr<const RouteTable> table_;
  };

  // Starts a router, without waiting for a plan. Returns an error only for bad options. A saved
  // plan that cannot be used is ignored.
  static absl::StatusOr<std::unique_ptr<Router>> Start(const RouterOptions& options);
  ~Router();

  // Waits for the first plan. Returns false if there is still none after `timeout`.
  bool WaitForPlan(absl::Duration timeout) const {
    return has_plan_.WaitForNotificationWithTimeout(timeout);
  }

  // Returns OK while the router is in step with the service, and can save the plan.
  absl::Status status() const;

 private:
  explicit Router(std::string saved_plan);

  void Publish(RouteTable table);
  void Save(const HeldPlan& plan);

  const std::string saved_plan_;
  Latest<const RouteTable> table_;
  // The table in `table_`, which readers poll. It has a cache line to itself, which only a new
  // version writes to.
  alignas(64) std::atomic<const RouteTable*> newest_ = nullptr;
  alignas(64) absl::Notification has_plan_;
  Latest<const absl::Status> saved_;

  // Once the follower has started, only its thread uses the next three members, until it stops.
  std::vector<std::shared_ptr<const RouteTable>> retired_;
  absl::Time next_save_;
  bool unsaved_ = false;

  std::unique_ptr<Follower> follower_;
};

}  // namespace uptier::edge
