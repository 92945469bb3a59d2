// Finishes the header of each reply: for a client, for a peer, or for a Varnish beside nginx.

#pragma once

#include "edge/nginx/module/config.h"

namespace uptier::nginx {

// Adds the filter, ahead of all of nginx's own.
ngx_int_t AddReplyFilter(ngx_conf_t* cf, Config& config);

}  // namespace uptier::nginx
