// Finds the server block for a request that nginx's own server names cannot place, and refuses what
// a site does not take.

#pragma once

#include "edge/nginx/module/nginx_api.h"

namespace uptier::nginx {

// The handler of the post-read phase. It checks a peer, and hands its request to the block that a
// client would reach, with the client's URL and address. It hands a client's request for a
// registered hostname to the block of sites mode.
ngx_int_t PlaceRequest(ngx_http_request_t* r);

// Does the same for a TLS handshake, in place of nginx's callback for the server name.
int PlaceHandshake(SSL* ssl, int* alert, void* argument);

// The handler of the pre-content phase.
ngx_int_t RefuseRequest(ngx_http_request_t* r);

// Adds the filter that ends an upload of unknown length once it is too large.
void AddUploadFilter();

// Returns a server name as a table's hostnames are spelt.
std::string ServerNameOf(const SSL* ssl);

}  // namespace uptier::nginx
