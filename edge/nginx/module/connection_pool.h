// One worker's idle connections and TLS sessions, by uptier_hop's `connection_key`. nginx's own
// `keepalive` goes by the address alone, and would hand one site's TLS connection to another.

#pragma once

#include "edge/nginx/module/nginx_api.h"
#include "edge/table/uptier.h"

namespace uptier::nginx {

// Gives `peer` an idle connection to `hop`, and returns whether there was one.
bool TakeIdleConnection(const uptier_hop& hop, ngx_peer_connection_t& peer);

// Takes the connection from `upstream`, if its exchange ended cleanly.
void KeepIdleConnection(const uptier_hop& hop, ngx_http_upstream_t& upstream);

ngx_int_t ResumeTlsSession(const uptier_hop& hop, ngx_connection_t* connection);
void SaveTlsSession(const uptier_hop& hop, ngx_connection_t* connection);

}  // namespace uptier::nginx
