#include "edge/nginx/fragments.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"

namespace uptier::edge {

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
       {"Cache-Status", "Answered", "Accel-Buffering", "Accel-Expires", "Vary", "Lifetime"})
    absl::StrAppend(&lines, "proxy_hide_header Uptier-", name, ";\n");
  return lines;
}

std::string Indent(string_view lines, size_t spaces) {
  std::string text;
  for (const string_view line : absl::StrSplit(lines, '\n', absl::SkipEmpty()))
    absl::StrAppend(&text, std::string(spaces, ' '), line, "\n");
  return text;
}

std::string WithTierFiles(string_view text, const RenderSettings& settings) {
  if (!settings.tier_tls()) return "";
  return Fill(text, {{"certificate", settings.tier_certificate},
                     {"private_key", settings.tier_private_key},
                     {"ca_file", settings.tier_ca_file}});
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
