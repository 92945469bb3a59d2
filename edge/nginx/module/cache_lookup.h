// Decides whether an object that nginx has found in its cache may be served.

#pragma once

#include "edge/nginx/module/fetch.h"

namespace uptier::nginx {

// Attaches a fetch to a request whose cache key has just been made.
void BeforeLookup(ngx_http_request_t* r);

// Reads the head of a stored object that nginx is about to serve, and returns what nginx's
// process_header does. A purged object is fetched again, or waited for.
ngx_int_t ProcessStoredHead(Fetch& fetch);

// Decides whether the fetch may revalidate the stored object, and serve it if the origin fails.
void BeforeFetch(Fetch& fetch);

// Keeps the error that nginx is about to log out of the log. The module can steer nginx only by
// what that takes for a fault: a stored head that is invalid, or an upstream with no server.
void DropNextMessage(ngx_http_request_t* r);

}  // namespace uptier::nginx
