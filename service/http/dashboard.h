// Serves the dashboard's files. They hold no data, so they need no token.

#pragma once

#include <optional>

#include "service/http/http_server.h"

namespace uptier {

// Returns the response for the dashboard file at `path`, or nullopt if there is no such file.
std::optional<HttpResponse> DashboardFile(string_view path);

}  // namespace uptier
