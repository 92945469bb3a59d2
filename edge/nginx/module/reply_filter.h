// Finishes the header of each reply: for a client, for a peer, or for a Varnish beside nginx.

#pragma once

#include "edge/nginx/module/nginx_api.h"

namespace uptier::nginx {

// Adds the filter, ahead of all of nginx's own.
void AddReplyFilter(const ngx_cycle_t& cycle);

}  // namespace uptier::nginx
