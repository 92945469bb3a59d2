#include "edge/nginx/nginx.h"

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace uptier::edge {
namespace {

constexpr string_view kPreamble = R"(# Written by uptier. Include it once, in the http block.

# The agent asks here which version is running.
server {
    listen {version_listener};
    access_log off;
    return 200 "uptier_version {version}\n";
}

# Only the gate connects from this address, and it names the client in X-Real-IP and X-Forwarded-For.
set_real_ip_from {local};
map $realip_remote_addr $uptier_hop {
    {local} peer;
    default $uptier_client_hop;
}
map $uptier_replay $uptier_client_hop {
    1 replay;
    default client;
}
map "" $uptier_replay { default 0; }
map $uptier_hop $uptier_scheme {
    peer $http_uptier_scheme;
    default $scheme;
}

# The end of a cache key, which a purge changes. A peer's request brings its own, so an upper tier
# never answers from before a purge that the edge has seen.
map $uptier_hop $uptier_purge {
    peer $http_uptier_generation;
    default $uptier_own_purge;
}
map $uptier_purge $uptier_generation {
    "" "";
    default " $uptier_purge";
}

# The router and the gate set these two from their headers.
map "" $uptier_site { default $host; }
map "" $uptier_target { default $request_uri; }

# Writes, WebSockets and bypass paths.
map "$request_method $http_upgrade" $uptier_direct {
    "GET " $uptier_bypassed;
    "HEAD " $uptier_bypassed;
    default 1;
}
map "$uptier_bypass_paths $uptier_target" $uptier_bypassed {
    "~^[^ ]*?[|]([^| ]+)[|][^ ]* \1" 1;
    default 0;
}
map $http_upgrade $uptier_connection {
    "" "";
    default upgrade;
}
)";

constexpr string_view kRouteFile =
    R"(# Written by uptier. Include it in a location, in place of proxy_pass.
proxy_pass http://$uptier_upstream;
)";

constexpr string_view kHeadersNote =
    R"(# Written by uptier. Include it beside the proxy_set_header lines that the location has or inherits.
)";

constexpr string_view kHeaders = R"(proxy_set_header Uptier-Site $host;
proxy_set_header Uptier-Target $request_uri;
proxy_set_header Uptier-Scheme $uptier_scheme;
proxy_set_header Uptier-Client $remote_addr;
proxy_set_header Uptier-Generation $uptier_purge;
proxy_set_header Uptier-Hop $uptier_hop;
)";

constexpr string_view kSites = R"(
# The sites. nginx.conf gives the cache its place and size, with keys_zone=uptier.
server {
    listen {sites_listener};
{listen}{names}
    if ($uptier_upstream = router.uptier) { return 421; }

    location / {
        proxy_pass http://router.uptier;
        proxy_http_version 1.1;
        proxy_read_timeout 1h;  # The router has the time-outs.
        proxy_redirect off;
        proxy_buffer_size 32k;
        proxy_buffers 8 32k;
        proxy_busy_buffers_size 64k;
        proxy_temp_file_write_size 64k;
        proxy_intercept_errors off;
        proxy_ignore_headers X-Accel-Redirect;

{headers}        proxy_set_header X-Forwarded-For $remote_addr;
        proxy_set_header X-Real-IP $remote_addr;
        proxy_set_header X-Forwarded-Proto $uptier_scheme;
        proxy_set_header X-Forwarded-Host $host;
        proxy_set_header Forwarded "";
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection $uptier_connection;

        proxy_cache uptier;
        proxy_cache_key $uptier_scheme://$host$request_uri$uptier_generation;
        proxy_cache_bypass $uptier_direct $http_authorization;
        proxy_no_cache $uptier_direct $http_authorization;
        proxy_cache_lock on;
        proxy_cache_revalidate on;
        # A download that resumes further in than this does not wait for the whole object.
        proxy_cache_max_range_offset 8m;

        proxy_hide_header Uptier-Cache;
        add_header Uptier-Cache $upstream_cache_status always;
    }
}
)";

// The client chooses the TLS server name, so only a registered one may become part of a path.
constexpr string_view kCertificates = R"(    ssl_certificate "{folder}/$uptier_certificate.pem";
    ssl_certificate_key "{folder}/$uptier_certificate.pem";
)";

std::string Sites(const View& view, const RenderSettings& settings) {
  std::string listen;
  for (const std::string& line : settings.listen)
    absl::StrAppend(&listen, "    listen ", line, ";\n");
  if (!settings.certificates.empty())
    listen += Fill(kCertificates, {{"folder", settings.certificates}});
  NginxKeys key;
  std::string names;
  for (const SiteView& site : view.sites)
    absl::StrAppend(&names, "    server_name ",
                    absl::StrReplaceAll(key(site.hostname), {{"~*", "~"}}), ";\n");
  std::string headers;
  for (const string_view line : absl::StrSplit(kHeaders, '\n', absl::SkipEmpty()))
    absl::StrAppend(&headers, "        ", line, "\n");
  return Fill(kSites, {{"sites_listener", settings.sites_listener().ToString()},
                       {"listen", listen},
                       {"names", names},
                       {"headers", headers}});
}

}  // namespace

Rendering RenderNginx(const View& view, const RenderSettings& settings) {
  std::string http = absl::StrCat(
      Fill(kPreamble, {{"version_listener", settings.version_listener().ToString()},
                       {"local", settings.local.host}}),
      NginxRouter(view, settings), NginxGate(view, settings), NginxTables(view, settings));
  if (settings.whole_sites() && !settings.uses_varnish()) http += Sites(view, settings);
  return Rendering::Seal({{"http.conf", std::move(http)},
                          {"route.conf", std::string(kRouteFile)},
                          {"headers.conf", absl::StrCat(kHeadersNote, kHeaders)}});
}

}  // namespace uptier::edge
