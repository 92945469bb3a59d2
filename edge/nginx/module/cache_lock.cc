#include "edge/nginx/module/cache_lock.h"

#include <sys/mman.h>

#include <array>
#include <atomic>

#include "edge/nginx/module/reply_head.h"
#include "edge/table/layout.h"

namespace uptier::nginx {
namespace {

constexpr time_t kUncacheableSeconds = 120;
constexpr ngx_msec_t kLeastPauseMs = 2;
constexpr ngx_msec_t kMostPauseMs = 50;

// Each slot has 32 bits of a key, and the time until which it counts. A later key takes the place
// of an earlier one, which costs that only one more wait.
using UncacheableKeys = std::array<std::atomic<uint64_t>, 65'536>;
UncacheableKeys* uncacheable_keys;

std::pair<std::atomic<uint64_t>&, uint64_t> SlotOf(const ngx_http_cache_t& cache) {
  const auto hash = table::Load<uint64_t>(View(std::begin(cache.main), std::end(cache.main)), 0);
  return {(*uncacheable_keys)[hash % uncacheable_keys->size()], hash >> 32};
}

// Holds the lock of the cache's shared memory.
class ZoneLock {
 public:
  explicit ZoneLock(const ngx_http_cache_t& cache) : mutex_(&cache.file_cache->shpool->mutex) {
    ngx_shmtx_lock(mutex_);
  }
  ZoneLock(const ZoneLock&) = delete;
  ZoneLock& operator=(const ZoneLock&) = delete;
  ~ZoneLock() { ngx_shmtx_unlock(mutex_); }

 private:
  ngx_shmtx_t* mutex_;
};

bool IsWorthWaiting(const Fetch& fetch) {
  return fetch.settings.cache_lock != 0 && !WasUncacheable(*fetch.r->cache) &&
         ngx_current_msec - fetch.wait_began < fetch.settings.cache_lock_timeout;
}

// The fetch that has the flag may have died with its worker, or may be very slow.
bool IsBeingFetched(const ngx_http_cache_t& cache) {
  const ZoneLock lock(cache);
  return cache.node->updating &&
         (cache.node->exists ||
          static_cast<ngx_msec_int_t>(cache.node->lock_time - ngx_current_msec) > 0);
}

void OnWaitTimer(ngx_event_t* event) {
  auto* r = static_cast<ngx_http_request_t*>(event->data);
  ngx_connection_t* connection = r->connection;
  ngx_http_set_log_request(connection->log, r);
  Fetch& fetch = FetchOf(r);
  ngx_http_cache_t& cache = *r->cache;
  const bool is_worth_waiting = IsWorthWaiting(fetch);
  if (is_worth_waiting && IsBeingFetched(cache)) {
    return ngx_event_add_timer(
        event, std::clamp((ngx_current_msec - fetch.wait_began) / 8, kLeastPauseMs, kMostPauseMs));
  }
  if (!is_worth_waiting) cache.lock = 0;
  cache.waiting = 0;
  cache.wait_time = ngx_current_msec + kLeastPauseMs;
  cache.body_start = MostHeadBytes(fetch);
  --r->main->blocked;
  // Unless the request was ended meanwhile, this looks the object up again.
  r->write_event_handler(r);
  ngx_http_run_posted_requests(connection);
}

}  // namespace

bool MapUncacheableKeys() {
  if (uncacheable_keys != nullptr) return true;
  void* memory = mmap(nullptr, sizeof(UncacheableKeys), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) uncacheable_keys = static_cast<UncacheableKeys*>(memory);
  return uncacheable_keys != nullptr;
}

void NoteCacheability(const ngx_http_cache_t& cache, bool is_stored) {
  const auto [slot, key] = SlotOf(cache);
  if (!is_stored) {
    slot = key << 32 | static_cast<uint32_t>(ngx_time() + kUncacheableSeconds);
  } else if (slot >> 32 == key) {
    slot = 0;
  }
}

bool WasUncacheable(const ngx_http_cache_t& cache) {
  const auto [slot, key] = SlotOf(cache);
  const uint64_t noted = slot;
  return noted >> 32 == key && static_cast<uint32_t>(noted) > static_cast<uint32_t>(ngx_time());
}

// nginx sets its own handler only if there is no time yet, and sleeps until that time.
void PrepareToWait(Fetch& fetch) {
  ngx_http_cache_t& cache = *fetch.r->cache;
  fetch.wait_began = ngx_current_msec;
  cache.wait_time = ngx_current_msec + kLeastPauseMs;
  cache.wait_event.handler = OnWaitTimer;
  cache.wait_event.data = fetch.r;
  cache.wait_event.log = fetch.r->connection->log;
}

bool WaitForOtherFetch(Fetch& fetch) {
  ngx_http_request_t* r = fetch.r;
  ngx_http_cache_t& cache = *r->cache;
  if (const ZoneLock lock(cache); !cache.updating && !cache.node->updating) {
    cache.node->updating = cache.updating = 1;
    cache.lock_time = cache.node->lock_time;
  }
  if (cache.updating || !IsWorthWaiting(fetch)) return false;

  ngx_pool_run_cleanup_file(r->pool, cache.file.fd);
  cache.file.fd = NGX_INVALID_FILE;
  cache.valid_sec = cache.updating_sec = cache.error_sec = 0;
  cache.stale_updating = cache.stale_error = 0;
  cache.waiting = 1;
  fetch.upstream->buffer = {};
  fetch.upstream->cache_status = NGX_HTTP_CACHE_MISS;
  r->cached = 0;
  r->write_event_handler = ngx_http_upstream_init;
  ++r->main->blocked;
  ngx_event_add_timer(&cache.wait_event, kLeastPauseMs);
  return true;
}

}  // namespace uptier::nginx
