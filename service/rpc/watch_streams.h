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

  struct Queue {
    std::deque<Stream*> streams;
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
  // Opening a stream, or listing the addresses that have changed, may take seconds. Those steps
  // have workers of their own, so that agents never wait for them.
  Queue agents_;
  Queue others_;
  std::list<Stream*> idle_ ABSL_GUARDED_BY(mutex_);  // The longest idle comes first.
  bool stopping_ ABSL_GUARDED_BY(mutex_) = false;
  std::vector<std::jthread> threads_;
};

}  // namespace uptier
