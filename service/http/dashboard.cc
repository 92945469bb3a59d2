#include "service/http/dashboard.h"

#include <map>
#include <string>

#include "web/files.h"

namespace uptier {
namespace {

// Whatever a customer's text may hold, the page can run and load nothing but its own files.
constexpr char kContentSecurityPolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

const char* TypeOf(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

}  // namespace

std::optional<HttpResponse> DashboardFile(string_view path) {
  const std::string wanted(path == "/" ? "index.html" : absl::ClippedSubstr(path, 1));
  for (const EmbeddedFile& file : WebFiles()) {
    if (file.name != wanted) continue;
    return HttpResponse{200,
                        std::string(file.bytes),
                        {{"Content-Type", TypeOf(file.name)},
                         {"Content-Security-Policy", kContentSecurityPolicy},
                         {"Referrer-Policy", "no-referrer"},
                         {"Cache-Control", "no-cache"}}};
  }
  return std::nullopt;
}

}  // namespace uptier
