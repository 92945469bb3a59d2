// The upstreams and maps that hold the plan.

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "edge/nginx/fragments.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

constexpr string_view kSkippedAfterFailures = "max_fails=3 fail_timeout=5s";

std::string Servers(std::span<const Backend> backends, string_view options) {
  std::string text;
  for (const Backend& backend : backends)
    absl::StrAppend(&text, "    server ", backend.endpoint(), " weight=", backend.weight, " ",
                    options, ";\n");
  return text;
}

// nginx never gives up on a lone server, so every request would wait for a dead one.
constexpr string_view kNoServer = "    server 127.0.0.1:1 down;\n";

std::string PopUpstreams(const View& view) {
  std::string text;
  for (const auto& [pop, peers] : view.UpperTiers()) {
    std::vector<Backend> backends;
    for (const Peer* peer : peers) backends.push_back(peer->backend);
    absl::StrAppend(&text, "\nupstream ", pop,
                    ".pop.uptier {\n    hash $uptier_site$uptier_target consistent;\n",
                    Servers(backends, kSkippedAfterFailures), backends.size() == 1 ? kNoServer : "",
                    "    keepalive 32;\n}\n");
  }
  return text;
}

// Returns the site's servers that `bind_address` can connect to. There are none if it is not set.
std::vector<Backend> BoundServers(const SiteView& site, const RenderSettings& settings) {
  std::vector<Backend> servers;
  if (const std::optional<IpAddress> own = IpAddress::TryParse(settings.bind_address)) {
    std::ranges::copy_if(site.servers, std::back_inserter(servers), [&](const Backend& server) {
      return server.address.is_v4() == own->is_v4();
    });
  }
  return servers;
}

// Each site has its own upstream, so that a connection opened with one site's SNI is never used for
// another. A pool's members are also its backups, since nginx counts a URL on which they drop the
// connection as their failure, and would then refuse every other URL.
std::string OriginUpstreams(const View& view, const RenderSettings& settings) {
  std::string text;
  for (const SiteView& site : view.sites) {
    std::vector<Backend> servers = BoundServers(site, settings);
    if (servers.empty()) servers = site.servers;
    absl::StrAppend(&text, "upstream ", site.hostname, ".origin.uptier {\n",
                    Servers(servers, kSkippedAfterFailures), servers.empty() ? kNoServer : "",
                    servers.size() > 1 ? Servers(servers, "max_fails=0 backup") : "",
                    "    keepalive 4;\n    keepalive_timeout 4s;\n}\n");
  }
  return text;
}

// Returns upstreams that all lead to the router. They differ in name, since nginx's default cache
// key has nothing else to tell two sites apart by.
std::string SiteUpstreams(const View& view, const RenderSettings& settings) {
  const std::string body = absl::StrCat(".uptier { server ", settings.local.ToString(), "; }\n");
  std::string text = "\nupstream router" + body;
  if (!settings.has_own_blocks()) return text;
  for (const SiteView& site : view.sites)
    absl::StrAppend(&text, "upstream ", site.hostname, ".site", body);
  return text;
}

// Returns a regular expression for the decimal numbers that are greater than `limit`.
std::string GreaterThan(uint64_t limit) {
  const std::string digits = absl::StrCat(limit);
  std::string pattern = absl::StrCat("0*([1-9][0-9]{", digits.size(), ",}");
  for (size_t i = 0; i < digits.size(); ++i) {
    if (digits[i] == '9') continue;
    absl::StrAppend(&pattern, "|", digits.substr(0, i), "[", digits[i] - '0' + 1, "-9][0-9]{",
                    digits.size() - i - 1, "}");
  }
  return pattern + ")";
}

constexpr string_view kUploadMaps = R"conf(
map $http_content_length $uptier_too_large {
    "" 0;
    default $uptier_over_limit;
}
map "$uptier_max_upload $http_content_length" $uptier_over_limit {
{limits}}
map $http_transfer_encoding $uptier_lacks_length {
    "" 0;
    default $uptier_max_upload;
}
)conf";

// client_max_body_size takes no variable, so the length is compared as text.
std::string UploadMaps(const View& view, const RenderSettings& settings) {
  const bool has_default = settings.has_sites_block();
  std::set<uint64_t> limits = {has_default ? kDefaultMaxUploadBytes : 0};
  for (const SiteView& site : view.sites) limits.insert(site.max_upload_bytes);
  limits.erase(0);
  std::string lines;
  for (const uint64_t limit : limits)
    absl::StrAppend(&lines, "    \"~^", limit, " ", GreaterThan(limit), "$\" 1;\n");
  return SiteMap(view, "$uptier_site", "max_upload",
                 has_default ? absl::StrCat(kDefaultMaxUploadBytes) : "",
                 [](const SiteView& site) {
                   return site.max_upload_bytes == 0 ? "" : absl::StrCat(site.max_upload_bytes);
                 }) +
         Fill(kUploadMaps, {{"limits", lines}});
}

std::string BypassList(const SiteView& site) {
  if (site.bypass.empty()) return "";
  return EscapeDollars(absl::StrCat("|", absl::StrJoin(site.bypass, "|"), "|"));
}

constexpr string_view kDerivedMaps = R"(
# nginx has no other way to write a dollar sign.
geo $uptier_dollar { default "$"; }

map $uptier_origin $uptier_upstream {
    "" router.uptier;
    default $uptier_site.site.uptier;
}
map $uptier_origin $uptier_route {
    "" $uptier_unregistered;
    default http://$uptier_upstream;
}
)";

}  // namespace

std::string NginxTables(const View& view, const RenderSettings& settings) {
  std::string text = absl::StrCat(PopUpstreams(view), SiteUpstreams(view, settings), "\n",
                                  OriginUpstreams(view, settings));
  const auto add = [&](string_view variable, string_view otherwise,
                       absl::FunctionRef<std::string(const SiteView&)> value_of) {
    text += SiteMap(view, "$uptier_site", variable, otherwise, value_of);
  };
  add("primary", "", [](const SiteView& site) { return site.hops.empty() ? "" : site.hops[0]; });
  add("fallback", "",
      [](const SiteView& site) { return site.hops.size() < 2 ? "" : site.hops[1]; });
  add("origin", "", [](const SiteView& site) {
    return absl::StrCat(site.https() ? "https" : "http", "://", site.hostname, ".origin.uptier");
  });
  add("terms", "", [](const SiteView& site) { return absl::StrCat(site.origin_fingerprint); });
  add("host_header", "$uptier_site", [](const SiteView& site) {
    return site.host_header == site.hostname ? "" : site.host_header;
  });
  add("sni", "$uptier_host_header",
      [](const SiteView& site) { return site.sni == site.host_header ? "" : site.sni; });
  add("bypass_paths", "", BypassList);
  add("prefix", "", [](const SiteView& site) { return EscapeDollars(site.path_prefix); });
  add("relayed", "0", [](const SiteView& site) { return site.relayed ? "1" : ""; });
  add("pool", "0", [](const SiteView& site) { return site.servers.size() > 1 ? "1" : ""; });
  add("timeout", "", [&](const SiteView& site) { return OriginTimeout(site, settings).suffix; });
  add("slow", "", [&](const SiteView& site) {
    return OriginTimeout(site, settings).timeout > settings.origin_timeout ? kSlow : "";
  });
  // An address of one family cannot connect to the other.
  add("bind", settings.bind_address, [&](const SiteView& site) {
    const bool other_family = !settings.bind_address.empty() && !site.servers.empty() &&
                              BoundServers(site, settings).empty();
    return other_family ? (site.servers.front().address.is_v4() ? "0.0.0.0" : "::") : "";
  });
  if (!settings.certificates.empty()) {
    text += SiteMap(view, "$ssl_server_name", "certificate", "default",
                    [](const SiteView& site) { return site.hostname; });
  }
  return absl::StrCat(text, UploadMaps(view, settings), kDerivedMaps);
}

}  // namespace uptier::edge
