// Serves the dashboard's files. They hold no data, so they need no token.

#pragma once

#include <optional>

#include "service/http/http_server.h"

namespace uptier {

// Nothing if `path` is not one of them.
std::optional<HttpResponse> DashboardFile(string_view path);

}  // namespace uptier
