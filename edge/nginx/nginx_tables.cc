// The upstreams and maps that hold the plan.

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "edge/nginx/nginx.h"

namespace uptier::edge {
namespace {

// The longest key that fits a hash bucket of nginx's default size.
constexpr size_t kLongestKey = 46;

// To fit in a key, a purged URL is known by its two ends, which at worst purges a few others with
// it.
constexpr size_t kUrlHead = 12;
constexpr size_t kUrlTail = 26;

constexpr string_view kUrlEnds = R"conf(
map $uptier_target $uptier_url_ends {
    "~^([^?]{0,{head}})[^?]*?([^?]{0,{tail}})(?:[?]|$)" $1$2;
}
)conf";

// Returns a map from hostname to a quoted value. `value_of` returns "" for a site that takes the
// default.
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

std::string Servers(std::span<const Backend> backends) {
  std::string text;
  for (const Backend& backend : backends) {
    absl::StrAppend(&text, "    server ", backend.endpoint(), " weight=", backend.weight,
                    " max_fails=3 fail_timeout=5s;\n");
  }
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
                    Servers(backends), backends.size() == 1 ? kNoServer : "",
                    "    keepalive 32;\n}\n");
  }
  return text;
}

// Each site has its own upstream, so that a connection opened with one site's SNI is never used for
// another.
std::string OriginUpstreams(const View& view) {
  std::string text;
  for (const SiteView& site : view.sites) {
    absl::StrAppend(&text, "upstream ", site.hostname, ".origin.uptier {\n", Servers(site.servers),
                    site.servers.empty() ? kNoServer : "",
                    "    keepalive 4;\n    keepalive_timeout 4s;\n}\n");
  }
  return text;
}

// Returns upstreams that all lead to the router. They differ in name, since nginx's default cache
// key has nothing else to tell two sites apart by.
std::string SiteUpstreams(const View& view, const RenderSettings& settings) {
  const std::string body = absl::StrCat(".uptier { server ", settings.local.ToString(), "; }\n");
  std::string text = "\nupstream router" + body;
  if (settings.whole_sites() || settings.uses_varnish()) return text;
  for (const SiteView& site : view.sites)
    absl::StrAppend(&text, "upstream ", site.hostname, ".site", body);
  return text;
}

std::string PurgeMaps(const View& view) {
  std::map<std::string, uint64_t> urls;
  size_t sites_with_urls = 0;
  const std::string keys =
      SiteMap(view, "$uptier_site", "url_key", "", [&](const SiteView& site) -> std::string {
        if (site.purges.urls.empty()) return "";
        const std::string number = absl::StrCat(++sites_with_urls, " ");
        for (const auto& [path, generation] : site.purges.urls) {
          std::string ends = absl::AsciiStrToLower(path);  // A map ignores case.
          if (ends.size() > kUrlHead + kUrlTail)
            ends.erase(kUrlHead, ends.size() - kUrlHead - kUrlTail);
          urls[number + ends] = std::max(urls[number + ends], generation);
        }
        return number + "$uptier_url_ends";
      });
  std::string text = absl::StrCat(
      SiteMap(view, "$uptier_site", "site_purge", "",
              [](const SiteView& site) {
                return site.purges.all == 0 ? "" : absl::StrCat(site.purges.all);
              }),
      Fill(kUrlEnds, {{"head", absl::StrCat(kUrlHead)}, {"tail", absl::StrCat(kUrlTail)}}), keys,
      "\nmap $uptier_url_key $uptier_own_purge {\n    default $uptier_site_purge;\n");
  NginxKeys key;
  for (const auto& [url, generation] : urls)
    absl::StrAppend(&text, "    ", key(url), " ", generation, ";\n");
  return text + "}\n";
}

std::string BypassList(const SiteView& site) {
  if (site.bypass.empty()) return "";
  return absl::StrReplaceAll(absl::StrCat("|", absl::StrJoin(site.bypass, "|"), "|"),
                             {{"$", "${uptier_dollar}"}});
}

}  // namespace

std::string NginxKeys::operator()(string_view lower_case_text) {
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

std::string NginxTables(const View& view, const RenderSettings& settings) {
  std::string text =
      absl::StrCat(PopUpstreams(view), SiteUpstreams(view, settings), "\n", OriginUpstreams(view));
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

  text +=
      "\n# nginx has no other way to write a dollar sign.\ngeo $uptier_dollar { default \"$\"; }\n";
  add("bypass_paths", "", BypassList);

  text +=
      "\nmap $uptier_origin $uptier_upstream {\n    \"\" router.uptier;\n    default "
      "$uptier_site.site.uptier;\n}\n";
  if (!settings.certificates.empty()) {
    text += SiteMap(view, "$ssl_server_name", "certificate", "default",
                    [](const SiteView& site) { return site.hostname; });
  }
  return text + PurgeMaps(view);
}

}  // namespace uptier::edge
