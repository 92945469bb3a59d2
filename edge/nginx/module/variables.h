// The variables that an operator's block and the rendered files use.

#pragma once

#include "edge/nginx/module/config.h"

namespace uptier::nginx {

// Adds uptier's variables, and makes nginx's own describe the client's request where a peer is
// asking. It also fills in `config.lookup_hook`: a value that is always empty, and calls
// BeforeLookup. Every location gets that as its first proxy_cache_bypass, since nginx has no other
// hook between making a cache key and looking it up.
ngx_int_t AddVariables(ngx_conf_t* cf, Config& config);

// Returns what $proxy_host is for a site. It differs for each, so that even nginx's default cache
// key keeps customers apart.
ngx_str_t ProxyHostOf(ngx_http_request_t* r, const uptier_request& request,
                      string_view scheme = "");

}  // namespace uptier::nginx
