// Edits the head of each reply before nginx parses and stores it.
//
// The stored head gets the line `Uptier-Stamp: STAMP BORN`. STAMP is the library's, and BORN is
// when the object's age was 0. Both have a fixed width, so that a revalidation can overwrite them.

#pragma once

#include "edge/nginx/module/fetch.h"

namespace uptier::nginx {

// How much larger a peer's head may be than the origin's.
inline constexpr size_t kRoomForTiers = 1024;

// Returns the size of the largest head that a fetch stores, with nginx's own header and key.
inline size_t MostHeadBytes(const Fetch& fetch) {
  return fetch.settings.buffer_size + kRoomForTiers;
}

// Reads the head that a hop has sent so far, and returns what nginx's process_header does.
ngx_int_t ProcessFetchedHead(Fetch& fetch);

// Has the proxy module parse the head in the upstream's buffer, and shortens the lifetime that it
// finds there by the reply's age, of which nginx knows nothing.
ngx_int_t ParseHead(const Fetch& fetch);

// Returns whether the block replaces a reply that has `status` with an error page.
bool IsIntercepted(const Fetch& fetch, int status);

// Returns the value of Uptier-Stamp for the reply that was last accepted.
string_view StampOf(const Fetch& fetch);

}  // namespace uptier::nginx
