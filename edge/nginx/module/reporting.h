// Tells the library how nginx has answered a request.

#pragma once

#include "edge/nginx/module/request_state.h"

namespace uptier::nginx {

// Returns how the request is being answered. The first call fixes the time of the first byte.
const uptier_answer& AnswerOf(RequestState& state);

// The handler of the log phase.
ngx_int_t CountRequest(ngx_http_request_t* r);

}  // namespace uptier::nginx
