// Applies purges inside Varnish's lookup, which shows each stored object to a filter while it holds
// the lock on their hash. So a request that finds only purged objects is an ordinary miss, and a
// crowd waits for one fetch.

#pragma once

#include <vector>

#include "edge/varnish/vmod/headers.h"

namespace uptier::vmod {

// Returns whether a soft-purged object may be served when it cannot be revalidated.
bool MayServeStale(const objcore& object, Fields fields, vtim_real now);

// One request's filter. Not thread-safe.
class PurgeFilter {
 public:
  PurgeFilter() = default;
  PurgeFilter(const PurgeFilter&) = delete;
  PurgeFilter& operator=(const PurgeFilter&) = delete;

  // Filters the next lookup of `client`. With `serve_stale`, a soft-purged object can be a hit.
  void Attach(req& client, uptier_request& request, bool serve_stale);
  // Must be called before the filter is destroyed.
  void Detach(req& client);

  // Returns the soft-purged object that the lookup missed, or null.
  objcore* to_revalidate() const { return to_revalidate_; }
  bool is_stale_hit() const { return is_stale_hit_; }

 private:
  static const vcf_return* Call(req* client, objcore** fresh, objcore** expired, int step);
  const vcf_return* Examine(req& client, objcore& object);
  void Decide(req& client, objcore*& fresh, objcore*& expired);

  vcf hook_ = {VCF_MAGIC, Call, this};
  uptier_request* request_ = nullptr;
  bool serve_stale_ = false;

  // What Examine has set aside for Decide. They are valid only under the lookup's lock.
  objcore* soft_purged_ = nullptr;
  objcore* error_page_ = nullptr;

  objcore* to_revalidate_ = nullptr;
  bool is_stale_hit_ = false;
  // References cannot be dropped under the lock, and a request that waits is looked up again.
  std::vector<objcore*> held_;
};

}  // namespace uptier::vmod
