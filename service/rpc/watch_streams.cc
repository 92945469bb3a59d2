#include "service/rpc/watch_streams.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "absl/time/clock.h"
#include "base/parallel.h"
#include "service/planning/plan_feed.h"

namespace uptier {
namespace {

// In each such interval, this many idle streams have their credentials checked. A stream is also
// checked before each update, so a revoked one gets none.
constexpr absl::Duration kWatchCheckInterval = absl::Milliseconds(250);
constexpr size_t kIdleStreamsChecked = 64;

// How long other watchers may join an update that one has begun.
constexpr absl::Duration kUpdatesSharedFor = absl::Seconds(2);

// Returns a buffer that keeps `bytes` alive, and does not copy them.
grpc::ByteBuffer BufferOver(std::shared_ptr<const std::string> bytes) {
  using Owner = std::shared_ptr<const std::string>;
  auto* const owner = new Owner(std::move(bytes));
  const grpc::Slice slice(
      const_cast<char*>((*owner)->data()), (*owner)->size(),
      [](void* held) { delete static_cast<Owner*>(held); }, owner);
  return {&slice, 1};
}

}  // namespace

class WatchStreams::Stream final : public Reactor {
 public:
  Stream(WatchStreams& all, grpc::CallbackServerContext& context) : all_(all), context_(context) {}

  // Takes the stream one step on, and so to another place. It may then be gone at any moment.
  void Step() {
    const absl::Status status = caller_ ? SendOrRest() : Authenticate();
    if (status.ok()) return;
    ticket_.reset();
    Finish(ToGrpc(status));
  }

  Queue& queue() const {
    if (!watcher_) return all_.opening_;
    return watcher_->follows_addresses() ? all_.address_watchers_ : all_.agents_;
  }
  const std::string& pop() const { return pop_; }
  bool in_update() const { return watcher_ && watcher_->in_update(); }

  // These two are guarded by `all_.mutex_` while the stream is idle.
  std::optional<std::list<Stream*>::iterator> idle_at;
  bool check_due = false;

 private:
  absl::Status Authenticate() {
    RpcPort& port = all_.port_;
    const auto admit = [&](const Caller& caller) -> absl::Status {
      ASSIGN_OR_RETURN(ticket_, port.OpenStream(context_, caller, port.watches));
      caller_ = caller;
      return api::Watcher::Authorize(caller);
    };
    const grpc::Status status = port.Run(context_, admit, Authorizer::Call::kStream);
    if (!status.ok())
      return {static_cast<absl::StatusCode>(status.error_code()), status.error_message()};
    transferred_ = false;
    StartRead(&buffer_);
    return absl::OkStatus();
  }

  absl::Status SendOrRest() {
    if (!watcher_) {
      v1::WatchRequest request;
      if (!transferred_ ||
          !grpc::SerializationTraits<v1::WatchRequest>::Deserialize(&buffer_, &request).ok())
        return BadInput("the request is missing or malformed");
      ASSIGN_OR_RETURN(watcher_, api::Watcher::Open(all_.updates_, *caller_, request));
      pop_ = request.pop().empty() ? caller_->subject : request.pop();
      Resume(true);
      return absl::OkStatus();
    }
    if (!transferred_) return absl::CancelledError();
    buffer_.Clear();
    const bool behind = watcher_->IsBehind();
    if (std::exchange(check_due, false) || (behind && !in_update()))
      RETURN_IF_ERROR(all_.port_.Check(context_));
    if (!behind) {
      Rest();
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(std::shared_ptr<const std::string> bytes, watcher_->Next());
    buffer_ = BufferOver(std::move(bytes));
    ticket_->set_writing(true);
    transferred_ = false;
    StartWrite(&buffer_);
    return absl::OkStatus();
  }

  void Rest() {
    const absl::MutexLock lock(&all_.mutex_);
    idle_at = all_.idle_.insert(all_.idle_.end(), this);
    // Whatever would have woken the stream may have come just before it was idle.
    if (cancelled_ || watcher_->IsBehind() || all_.port_.closing.HasBeenNotified())
      all_.Wake(*this);
  }

  void Resume(bool transferred) {
    transferred_.exchange(transferred);
    const absl::MutexLock lock(&all_.mutex_);
    all_.Enqueue(*this);
  }

  void OnReadDone(bool ok) override { Resume(ok); }
  void OnWriteDone(bool ok) override {
    ticket_->set_writing(false);
    Resume(ok);
  }
  void OnCancel() override {
    const absl::MutexLock lock(&all_.mutex_);
    cancelled_ = true;
    if (idle_at) all_.Wake(*this);
  }
  void OnDone() override { delete this; }

  WatchStreams& all_;
  grpc::CallbackServerContext& context_;
  std::optional<Caller> caller_;
  std::unique_ptr<Streams::Ticket> ticket_;
  std::optional<api::Watcher> watcher_;
  std::string pop_;
  grpc::ByteBuffer buffer_;
  // The last read or write succeeded. It is cleared before each and exchanged after, so that
  // ThreadSanitizer, which cannot see into gRPC, sees one step ordered before the next.
  std::atomic<bool> transferred_ = false;
  bool cancelled_ = false;  // Guarded by `all_.mutex_`.
};

WatchStreams::WatchStreams(RpcPort& port) : port_(port), updates_(port.parts) {
  threads_.emplace_back([this] { WakeOnChanges(); });
  for (size_t i = 0; i < std::max<size_t>(2, Processors()); ++i) {
    for (Queue* queue : {&opening_, &agents_, &address_watchers_})
      threads_.emplace_back([this, queue] { Work(*queue); });
  }
}

WatchStreams::~WatchStreams() {
  const absl::MutexLock lock(&mutex_);
  stopping_ = true;
  for (Queue* queue : {&opening_, &agents_, &address_watchers_}) queue->has_work.SignalAll();
}

WatchStreams::Reactor* WatchStreams::Begin(grpc::CallbackServerContext& context) {
  auto* const stream = new Stream(*this, context);
  const absl::MutexLock lock(&mutex_);
  Enqueue(*stream);
  return stream;
}

void WatchStreams::Enqueue(Stream& stream) {
  Queue& queue = stream.queue();
  (stream.in_update() ? queue.in_update : queue.between_updates).push_back(&stream);
  queue.has_work.Signal();
}

void WatchStreams::Wake(Stream& stream) {
  idle_.erase(*std::exchange(stream.idle_at, std::nullopt));
  stream.check_due = true;
  Enqueue(stream);
}

void WatchStreams::Work(Queue& queue) {
  // A chunk of a snapshot takes as long to make as many deltas take to send.
  constexpr size_t kTurnsPerLaterChunk = 64;
  for (size_t turn = 0;; ++turn) {
    absl::ReleasableMutexLock lock(&mutex_);
    const auto is_empty = [&] { return queue.between_updates.empty() && queue.in_update.empty(); };
    while (is_empty() && !stopping_) queue.has_work.Wait(&mutex_);
    if (is_empty()) return;
    const bool goes_on = queue.between_updates.empty() ||
                         (turn % kTurnsPerLaterChunk == 0 && !queue.in_update.empty());
    std::deque<Stream*>& streams = goes_on ? queue.in_update : queue.between_updates;
    Stream* const stream = streams.front();
    streams.pop_front();
    lock.Release();
    stream->Step();
  }
}

void WatchStreams::WakeOnChanges() {
  const PlanFeed& plan_feed = static_cast<const api::WatchParts&>(port_.parts).plan_feed;
  absl::Time forgotten = absl::Now();
  bool closing = false;
  for (uint64_t version = 0; !closing;) {
    const bool changed = plan_feed.WaitForOtherThan(version, kWatchCheckInterval);
    if (changed) version = plan_feed.current()->version();
    if (absl::Now() - forgotten > kUpdatesSharedFor) {
      updates_.Forget();
      forgotten = absl::Now();
    }
    closing = port_.closing.HasBeenNotified();
    const absl::MutexLock lock(&mutex_);
    // A PoP's streams take their turns together. Otherwise the plan would have moved on between
    // them, and they could share no update.
    if (changed) idle_.sort([](const Stream* a, const Stream* b) { return a->pop() < b->pop(); });
    for (size_t woken = 0; !idle_.empty() && (changed || closing || woken < kIdleStreamsChecked);
         ++woken)
      Wake(*idle_.front());
  }
}

}  // namespace uptier
