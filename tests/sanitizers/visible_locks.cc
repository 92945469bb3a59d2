// Debian's Abseil is not instrumented, so ThreadSanitizer would see none of its locks. The linker
// sends our calls through these, which tell it.

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"

extern "C" {
void __tsan_acquire(void* address);
void __tsan_release(void* address);
void AnnotateIgnoreReadsBegin(const char* file, int line);
void AnnotateIgnoreReadsEnd(const char* file, int line);

// Nor is gRPC instrumented, and its handovers between threads cannot be wrapped. They order a
// server's start before its calls, and each operation of a callback stream before its completion.
// A race within a reactor's own callbacks therefore goes unseen too.
const char* __tsan_default_suppressions() {
  return "race:uptier::RpcServer::Start\n"
         "race:grpcpp/*callback\n";
}
}

namespace {

// Releases one address before a call, and acquires one after it. Either may be null. Reads between
// are ignored, since a mutex tests its waiters' conditions on any thread.
class Handover {
 public:
  Handover(void* released, void* acquired) : acquired_(acquired) {
    if (released != nullptr) __tsan_release(released);
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
  }
  ~Handover() {
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    if (acquired_ != nullptr) __tsan_acquire(acquired_);
  }

 private:
  void* acquired_;
};

// The atomic that HasBeenNotified reads inline.
void* FlagOf(absl::Notification* notification) {
  return reinterpret_cast<char*>(notification) + sizeof(absl::Mutex);
}

}  // namespace

void RealLock(absl::Mutex* mutex) asm("__real__ZN4absl7debian35Mutex4LockEv");
void WrappedLock(absl::Mutex* mutex) asm("__wrap__ZN4absl7debian35Mutex4LockEv");
void WrappedLock(absl::Mutex* mutex) {
  const Handover handover(nullptr, mutex);
  RealLock(mutex);
}

void RealReaderLock(absl::Mutex* mutex) asm("__real__ZN4absl7debian35Mutex10ReaderLockEv");
void WrappedReaderLock(absl::Mutex* mutex) asm("__wrap__ZN4absl7debian35Mutex10ReaderLockEv");
void WrappedReaderLock(absl::Mutex* mutex) {
  const Handover handover(nullptr, mutex);
  RealReaderLock(mutex);
}

void RealUnlock(absl::Mutex* mutex) asm("__real__ZN4absl7debian35Mutex6UnlockEv");
void WrappedUnlock(absl::Mutex* mutex) asm("__wrap__ZN4absl7debian35Mutex6UnlockEv");
void WrappedUnlock(absl::Mutex* mutex) {
  const Handover handover(mutex, nullptr);
  RealUnlock(mutex);
}

void RealReaderUnlock(absl::Mutex* mutex) asm("__real__ZN4absl7debian35Mutex12ReaderUnlockEv");
void WrappedReaderUnlock(absl::Mutex* mutex) asm("__wrap__ZN4absl7debian35Mutex12ReaderUnlockEv");
void WrappedReaderUnlock(absl::Mutex* mutex) {
  const Handover handover(mutex, nullptr);
  RealReaderUnlock(mutex);
}

// It is a method of ReleasableMutexLock, whose only member is the mutex's address.
void RealRelease(absl::Mutex** lock) asm("__real__ZN4absl7debian319ReleasableMutexLock7ReleaseEv");
void WrappedRelease(absl::Mutex** lock) asm(
    "__wrap__ZN4absl7debian319ReleasableMutexLock7ReleaseEv");
void WrappedRelease(absl::Mutex** lock) {
  const Handover handover(*lock, nullptr);
  RealRelease(lock);
}

void RealAwait(absl::Mutex* mutex, const absl::Condition& until) asm(
    "__real__ZN4absl7debian35Mutex5AwaitERKNS0_9ConditionE");
void WrappedAwait(absl::Mutex* mutex, const absl::Condition& until) asm(
    "__wrap__ZN4absl7debian35Mutex5AwaitERKNS0_9ConditionE");
void WrappedAwait(absl::Mutex* mutex, const absl::Condition& until) {
  const Handover handover(mutex, mutex);
  RealAwait(mutex, until);
}

bool RealAwaitWithTimeout(absl::Mutex* mutex, const absl::Condition& until, absl::Duration timeout) asm(
    "__real__ZN4absl7debian35Mutex16AwaitWithTimeoutERKNS0_9ConditionENS0_8DurationE");
bool WrappedAwaitWithTimeout(absl::Mutex* mutex, const absl::Condition& until, absl::Duration timeout) asm(
    "__wrap__ZN4absl7debian35Mutex16AwaitWithTimeoutERKNS0_9ConditionENS0_8DurationE");
bool WrappedAwaitWithTimeout(absl::Mutex* mutex, const absl::Condition& until,
                             absl::Duration timeout) {
  const Handover handover(mutex, mutex);
  return RealAwaitWithTimeout(mutex, until, timeout);
}

void RealCondWait(absl::CondVar* condition,
                  absl::Mutex* mutex) asm("__real__ZN4absl7debian37CondVar4WaitEPNS0_5MutexE");
void WrappedCondWait(absl::CondVar* condition,
                     absl::Mutex* mutex) asm("__wrap__ZN4absl7debian37CondVar4WaitEPNS0_5MutexE");
void WrappedCondWait(absl::CondVar* condition, absl::Mutex* mutex) {
  const Handover handover(mutex, mutex);
  RealCondWait(condition, mutex);
}

void RealNotify(absl::Notification* event) asm("__real__ZN4absl7debian312Notification6NotifyEv");
void WrappedNotify(absl::Notification* event) asm("__wrap__ZN4absl7debian312Notification6NotifyEv");
void WrappedNotify(absl::Notification* event) {
  const Handover handover(FlagOf(event), nullptr);
  RealNotify(event);
}

bool RealWait(absl::Notification* event, absl::Duration timeout) asm(
    "__real__ZNK4absl7debian312Notification30WaitForNotificationWithTimeoutENS0_8DurationE");
bool WrappedWait(absl::Notification* event, absl::Duration timeout) asm(
    "__wrap__ZNK4absl7debian312Notification30WaitForNotificationWithTimeoutENS0_8DurationE");
bool WrappedWait(absl::Notification* event, absl::Duration timeout) {
  const Handover handover(nullptr, FlagOf(event));
  return RealWait(event, timeout);
}
