#include "edge/nginx/fragments.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kPreamble = R"conf(# Written by uptier. Include it once, in the http block.

# The agent asks here which version is running, and whether a cache zone still stores and reads.
server {
    listen {version_listener};
{pass_through}    add_header Uptier-Cache $upstream_cache_status always;

    location / { return 200 "{more_status}uptier_version {version}\n"; }
    location = {check_path} {
        proxy_pass http://{version_listener}/;
        proxy_buffering on;
        proxy_cache $http_zone;
        proxy_cache_bypass 0;
        proxy_cache_key uptier-check;
        proxy_cache_lock off;
        proxy_cache_min_uses 1;
        proxy_cache_use_stale off;
        proxy_cache_valid 10s;
        proxy_no_cache 0;
    }
}

# A block may set these.
map "" $uptier_replay { default 0; }
map "" $uptier_uri { default $uri; }
map "" $uptier_zone { default uptier; }
map "" $uptier_unregistered { default http://router.uptier; }

# An offer to change the version of HTTP concerns one connection alone, and is ignored.
map $http_upgrade $uptier_upgrade {
    "~*^(h2|HTTP/|TLS/)" "";
    default $http_upgrade;
}
map $uptier_upgrade $uptier_connection {
    "" "";
    default upgrade;
}
)conf";

constexpr string_view kGateListener = R"(    listen {listen} backlog=4096;
{tls}{pass_through}    keepalive_requests 100000;
    keepalive_timeout 75s;
    add_header Uptier-None "";
    error_page 495 496 497 = @refuse;
    location @refuse { return 444; }
)";

constexpr string_view kGateTls = R"(    ssl_certificate "{certificate}";
    ssl_certificate_key "{private_key}";
    ssl_client_certificate "{ca_file}";
    ssl_verify_client on;
    ssl_verify_depth 4;
    ssl_protocols TLSv1.3;
)";

constexpr string_view kPeerTls = R"(proxy_ssl_certificate "{certificate}";
proxy_ssl_certificate_key "{private_key}";
proxy_ssl_trusted_certificate "{ca_file}";
proxy_ssl_verify on;
proxy_ssl_verify_depth 4;
proxy_ssl_server_name off;
proxy_ssl_protocols TLSv1.3;
)";

constexpr string_view kOriginTls = R"(proxy_ssl_trusted_certificate "{ca_file}";
proxy_ssl_verify on;
proxy_ssl_verify_depth 4;
proxy_ssl_server_name on;
proxy_ssl_protocols TLSv1.2 TLSv1.3;
)";

// Returns `text` with the node's TLS files filled in, or "" if peers speak plain HTTP.
std::string WithTierFiles(string_view text, const RenderSettings& settings) {
  if (!settings.tier_tls()) return "";
  const std::string& digest = settings.certificate_digest;
  return (digest.empty() ? "" : "# The certificate's digest is " + digest + ".\n") +
         Fill(text, {{"certificate", settings.tier_certificate},
                     {"private_key", settings.tier_private_key},
                     {"ca_file", settings.tier_ca_file}});
}

}  // namespace

const string_view kPassThrough = R"(    # It only passes bytes on, whatever the http block says.
    access_log off;
    allow all;
    auth_basic off;
    charset off;
    client_max_body_size 0;
    expires off;
    gzip off;
    ignore_invalid_headers off;
    large_client_header_buffers 8 64k;
    limit_conn_dry_run on;
    limit_rate 0;
    limit_req_dry_run on;
    proxy_buffering off;
    proxy_buffer_size 48k;
    proxy_buffers 4 64k;
    proxy_busy_buffers_size 128k;
    proxy_temp_file_write_size 128k;
    proxy_cache off;
    proxy_http_version 1.1;
    proxy_intercept_errors off;
    proxy_pass_header Date;
    proxy_pass_header Server;
    proxy_redirect off;
    proxy_request_buffering on;
    recursive_error_pages on;
    ssi off;
)";

const string_view kRequestHeaders = R"(proxy_set_header Uptier-Site $host;
proxy_set_header Uptier-Target $request_uri;
proxy_set_header Uptier-Scheme $uptier_scheme;
proxy_set_header Uptier-Client $remote_addr;
proxy_set_header Uptier-Generation $uptier_purge;
proxy_set_header Uptier-Hop $uptier_hop;
proxy_set_header Uptier-Cache $upstream_cache_status;
)";

const string_view kReplyHeaders =
    R"(add_header Uptier-Cache-Status $uptier_reply_status always;
add_header Uptier-Answered $uptier_reply_answered always;
add_header Uptier-Accel-Buffering $uptier_reply_buffering always;
add_header Uptier-Accel-Expires $uptier_reply_expires always;
add_header Uptier-Vary $uptier_reply_vary always;
add_header Uptier-Lifetime $uptier_life always;
)";

std::string HideReplyHeaders() {
  std::string lines;
  for (const string_view name :
       {"Cache-Status", "Answered", "Accel-Buffering", "Accel-Expires", "Vary", "Lifetime", "Path"})
    absl::StrAppend(&lines, "proxy_hide_header Uptier-", name, ";\n");
  return lines;
}

std::string Indent(string_view lines, size_t spaces) {
  std::string text;
  for (const string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty()))
    absl::StrAppend(&text, std::string(spaces, ' '), line, "\n");
  return text;
}

std::string Preamble(const RenderSettings& settings, string_view more_status) {
  return Fill(kPreamble, {{"version_listener", settings.version_listener().ToString()},
                          {"pass_through", std::string(kPassThrough)},
                          {"more_status", std::string(more_status)},
                          {"check_path", std::string(kCacheCheckPath)}});
}

Rendering NginxFiles(std::string http, string_view route, string_view headers, string_view reply) {
  const auto included = [](string_view where, string_view lines) {
    return absl::StrCat("# Written by uptier. Include it ", where, ".\n", lines);
  };
  return Rendering::Seal(
      {{"http.conf", std::move(http)},
       {"route.conf", included("in a location, in place of proxy_pass", route)},
       {"headers.conf",
        included("beside the proxy_set_header lines that the location has or inherits", headers)},
       {"reply.conf",
        included("beside the add_header lines that the location has or inherits", reply)}});
}

std::string GateListener(const Peer& self, const RenderSettings& settings) {
  const std::string any_address = self.backend.address.is_v4() ? "0.0.0.0" : "::";
  const Endpoint listener = {settings.bind_address.empty() ? any_address : settings.bind_address,
                             self.backend.port};
  return Fill(kGateListener,
              {{"listen", absl::StrCat(listener.ToString(), settings.tier_tls() ? " ssl" : "")},
               {"tls", WithTierFiles(kGateTls, settings)},
               {"pass_through", std::string(kPassThrough)}});
}

std::string PeerTls(const RenderSettings& settings) { return WithTierFiles(kPeerTls, settings); }

std::string OriginTls(const RenderSettings& settings) {
  return Fill(kOriginTls, {{"ca_file", settings.origin_ca_file}});
}

std::string EscapeDollars(string_view text) {
  return absl::StrReplaceAll(text, {{"$", "${uptier_dollar}"}});
}

std::string NginxKeys::operator()(string_view lower_case_text) {
  constexpr size_t kLongestKey = 46;              // It fits a hash bucket of nginx's default size.
  constexpr size_t kMostBytesPerBucket = 32'000;  // Half of nginx's limit.
  constexpr size_t kOverhead = 18;
  size_t hash = 0;
  for (const char c : lower_case_text) hash = hash * 31 + c;
  size_t& bytes = bytes_[hash % bytes_.size()];
  if (lower_case_text.size() > kLongestKey || bytes > kMostBytesPerBucket)
    return absl::StrCat("\"~*^\\Q", lower_case_text, "\\E$\"");
  bytes += lower_case_text.size() + kOverhead;
  return absl::StrCat("\"", lower_case_text, "\"");
}

std::string SiteMap(const View& view, string_view source, string_view variable,
                    string_view otherwise,
                    absl::FunctionRef<std::string(const SiteView&)> value_of) {
  std::string text = absl::StrCat("\nmap ", source, " $uptier_", variable, " {\n    default \"",
                                  otherwise, "\";\n");
  NginxKeys key;
  for (const SiteView& site : view.sites) {
    if (const std::string value = value_of(site); !value.empty()) {
      absl::StrAppend(&text, "    ", key(site.hostname), " \"", value, "\";\n");
    }
  }
  return text + "}\n";
}

TimeoutClass OriginTimeout(const SiteView& site, const RenderSettings& settings) {
  const uint32_t asked = site.timeout_seconds;
  if (asked == 0) return {"", settings.origin_timeout};
  const uint32_t step = asked <= 10 ? 1 : asked <= 60 ? 5 : asked <= 600 ? 30 : 300;
  const uint32_t seconds = (asked + step - 1) / step * step;
  return {absl::StrCat("_", seconds), absl::Seconds(seconds)};
}

std::set<TimeoutClass> TierTimeouts(const View& view, const RenderSettings& settings) {
  absl::Duration longest;
  for (const SiteView& site : view.sites)
    longest = std::max(longest, OriginTimeout(site, settings).timeout);
  std::set<TimeoutClass> classes = {{"", settings.origin_timeout}};
  if (longest > settings.origin_timeout) classes.insert({kSlow, longest});
  return classes;
}

}  // namespace uptier::edge
