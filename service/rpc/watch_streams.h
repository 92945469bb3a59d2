// Serves any number of Watch streams on a few threads, through gRPC's callback API.

#pragma once

#include <grpcpp/grpcpp.h>

#include <deque>
#include <list>
#include <thread>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "service/api/watch.h"
#include "service/rpc/rpc_port.h"

namespace uptier {

// A stream is always in just one place: in a queue, with a worker, waiting for gRPC to read or
// write, or *idle* because it has the current plan. So its own state needs no lock. Thread-safe.
class WatchStreams {
 public:
  using Reactor = grpc::ServerBidiReactor<grpc::ByteBuffer, grpc::ByteBuffer>;

  // Once `port` is closing, all streams end. Destroy this after the server has shut down.
  explicit WatchStreams(RpcPort& port);
  ~WatchStreams();

  // Returns the reactor of a new call, which deletes itself.
  Reactor* Begin(grpc::CallbackServerContext& context);

 private:
  class Stream;

  // The workers take from both lists. So a hint never waits for others' whole snapshots, nor
  // a snapshot for a flood of hints.
  struct Queue {
    std::deque<Stream*> between_updates;
    std::deque<Stream*> in_update;
    absl::CondVar has_work;
  };

  void Enqueue(Stream& stream) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  // Moves an idle stream to its queue.
  void Wake(Stream& stream) ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);
  void Work(Queue& queue);
  void WakeOnChanges();

  RpcPort& port_;
  api::SharedUpdates updates_;
  absl::Mutex mutex_;
  // Opening a stream may wait for the database, and listing the addresses that have changed may
  // take seconds. Each queue has workers of its own, so that neither holds up other streams.
  Queue opening_;
  Queue agents_;
  Queue address_watchers_;
  std::list<Stream*> idle_ ABSL_GUARDED_BY(mutex_);
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace uptier
