#include "edge/table/tallies.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>

#include "edge/table/layout.h"

namespace uptier::table {

Tallies::Tallies()
    : slots_(static_cast<Slots*>(mmap(nullptr, sizeof(Slots), PROT_READ | PROT_WRITE,
                                      MAP_SHARED | MAP_ANONYMOUS, -1, 0))) {
  if (slots_ == MAP_FAILED) throw std::bad_alloc();
}

Tallies::~Tallies() { munmap(slots_, sizeof(Slots)); }

// A slot has a hash of the name and the period, and in its lowest 16 bits the count.
int Tallies::Add(string_view name, int64_t period, int amount, int limit) {
  std::atomic<uint64_t>& slot = (*slots_)[Hash(name, 0) % slots_->size()];
  const uint64_t owner = Hash(name, period) >> 16;
  uint64_t seen = slot;
  for (;;) {
    const int before = seen >> 16 == owner ? static_cast<int16_t>(seen) : 0;
    const int after = std::clamp(before + amount, -limit, limit);
    if (after == before ||
        slot.compare_exchange_weak(seen, owner << 16 | static_cast<uint16_t>(after)))
      return after;
  }
}

}  // namespace uptier::table
