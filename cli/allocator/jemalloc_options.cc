// A round allocates millions of small arrays on short-lived threads, and other threads free them.
// The C library then keeps each thread's memory apart, and needs over a third more of it.

#include <jemalloc/jemalloc.h>

// With one arena, any thread reuses what another has freed. What is not reused goes back to the
// system within a second.
const char* malloc_conf =
    "narenas:1,oversize_threshold:0,background_thread:true,dirty_decay_ms:1000";
