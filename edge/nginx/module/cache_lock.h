// Lets one request fetch an object while the others wait for it.
//
// nginx's own lock covers only objects that it does not hold, wakes its waiters every 500 ms, and
// makes them take turns at a page that cannot be stored. This uses the same flag in the cache's
// shared memory for expired and purged objects too, wakes waiters within milliseconds, and
// remembers which keys are not worth waiting for.

#pragma once

#include "edge/nginx/module/fetch.h"

namespace uptier::nginx {

// Maps the memory in which the workers share those keys. Call it before they are forked.
bool MapUncacheableKeys();

void NoteCacheability(const ngx_http_cache_t& cache, bool is_stored);
bool WasUncacheable(const ngx_http_cache_t& cache);

// Makes nginx wake the fetch early if it has to wait for an object that it does not hold.
void PrepareToWait(Fetch& fetch);

// For an object that is held but must be fetched again. Returns false if the caller is to fetch it.
// Otherwise another request is doing so, and the look-up is repeated when that ends.
bool WaitForOtherFetch(Fetch& fetch);

}  // namespace uptier::nginx
