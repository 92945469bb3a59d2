// Renders the one server block that caches every site, in sites mode.

#include <algorithm>
#include <string>

#include "absl/strings/str_replace.h"
#include "edge/nginx/fragments.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kSites = R"(
map $upstream_cache_status $uptier_cache_status {
    "" BYPASS;
    default $upstream_cache_status;
}
{maps}
# The sites. nginx.conf gives the cache its place and size, with keys_zone=uptier.
server {
{listen}{server_lines}
    location / {
        proxy_pass http://router.uptier;
        proxy_http_version 1.1;
        proxy_read_timeout 2h;  # Each site has its own.
        proxy_redirect off;
        proxy_request_buffering on;
        proxy_buffer_size 32k;
        proxy_buffers 8 32k;
        proxy_busy_buffers_size 64k;
        proxy_temp_file_write_size 64k;
        proxy_intercept_errors off;
        proxy_ignore_headers X-Accel-Redirect;

{request_headers}        proxy_set_header X-Forwarded-For $remote_addr;
        proxy_set_header X-Real-IP $remote_addr;
        proxy_set_header X-Forwarded-Proto {scheme};
        proxy_set_header X-Forwarded-Host $host;
        proxy_set_header Forwarded "";
        proxy_set_header Upgrade $uptier_upgrade;
        proxy_set_header Connection $uptier_connection;

        proxy_cache $uptier_cache;
        proxy_cache_key {scheme}://$host$request_uri$uptier_generation;
        proxy_cache_lock on;
        proxy_cache_revalidate on;
        # A download that resumes further in than this does not wait for the whole object.
        proxy_cache_max_range_offset 8m;

{reply_headers}        proxy_hide_header Uptier-Cache;
        add_header Uptier-Cache $uptier_cache_status always;
    }
}
)";

constexpr string_view kCacheControlMap = R"(
# The router adds to Cache-Control for this cache alone, and sends the origin's own beside it.
map $upstream_http_uptier_cache_control $uptier_cache_control {
    "" $upstream_http_cache_control;
    none "";
    default $upstream_http_uptier_cache_control;
}
)";

constexpr string_view kCacheControlLines = R"(proxy_hide_header Cache-Control;
proxy_hide_header Uptier-Cache-Control;
add_header Cache-Control $uptier_cache_control always;
)";

constexpr string_view kNamedSites = R"(    listen {sites_listener};
{names}    client_max_body_size {largest_upload};
    if ($uptier_origin = "") { return 421; }
    if ($uptier_too_large) { return 413; }
)";

constexpr string_view kSitesOfTheTable =
    R"(    server_name sites.uptier;  # The module sends every registered hostname here.
    uptier_role sites;
    client_max_body_size 0;  # Each site has its own.
)";

// The client chooses the TLS server name, so only a registered one may become part of a path.
constexpr string_view kCertificates = R"(    ssl_certificate "{folder}/$uptier_certificate.pem";
    ssl_certificate_key "{folder}/$uptier_certificate.pem";
)";

std::string NamedSites(const View& view, const RenderSettings& settings) {
  NginxKeys key;
  std::string names;
  uint64_t largest_upload = kDefaultMaxUploadBytes;
  for (const SiteView& site : view.sites) {
    absl::StrAppend(&names, "    server_name ",
                    absl::StrReplaceAll(key(site.hostname), {{"~*", "~"}}), ";\n");
    largest_upload = std::max(largest_upload, site.max_upload_bytes);
  }
  return Fill(kNamedSites, {{"sites_listener", settings.sites_listener().ToString()},
                            {"names", names},
                            {"largest_upload", absl::StrCat(largest_upload)}});
}

}  // namespace

std::string NginxSites(const View& view, const RenderSettings& settings) {
  std::string listen;
  for (const std::string& line : settings.listen)
    absl::StrAppend(&listen, "    listen ", line, ";\n");
  if (!settings.certificates.empty())
    listen += Fill(kCertificates, {{"folder", settings.certificates}});
  if (view.has_module()) {
    return Fill(kSites, {{"maps", ""},
                         {"listen", listen},
                         {"server_lines", std::string(kSitesOfTheTable)},
                         {"scheme", "$scheme"},
                         {"request_headers", ""},
                         {"reply_headers", ""}});
  }
  return Fill(kSites,
              {{"maps", std::string(kCacheControlMap)},
               {"listen", listen},
               {"server_lines", NamedSites(view, settings)},
               {"scheme", "$uptier_scheme"},
               {"request_headers", Indent(kRequestHeaders, 8)},
               {"reply_headers",
                Indent(absl::StrCat(HideReplyHeaders(), kReplyHeaders, kCacheControlLines), 8)}});
}

}  // namespace uptier::edge
