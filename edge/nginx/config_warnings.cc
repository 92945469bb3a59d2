#include "edge/nginx/config_warnings.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>

#include "absl/strings/numbers.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "edge/nginx/fragments.h"
#include "edge/table/node.h"

namespace uptier::edge {
namespace {

bool Mentions(const Directive* directive, string_view text) {
  return std::ranges::any_of(directive->arguments, [&](const std::string& argument) {
    return absl::StrContains(argument, text);
  });
}

bool ChangesUrl(const Directive* directive) {
  const std::vector<std::string>& words = directive->arguments;
  if (words.size() < 2) return false;
  if (directive->name == "set") return words[0] == "$args" && !words[1].empty();
  return directive->name == "rewrite" && words.back() != "redirect" &&
         words.back() != "permanent" && !absl::StartsWith(words[1], "http") &&
         !absl::StartsWith(words[1], "$scheme");
}

// Returns 0 for a Unix socket.
uint16_t PortOf(const Directive& listen) {
  const string_view address = listen.first();
  if (absl::StartsWith(address, "unix:")) return 0;
  uint32_t port = 0;
  return absl::SimpleAtoi(address.substr(address.rfind(':') + 1), &port) ? port : 80;
}

class Inspector {
 public:
  Inspector(const NginxConfig& config, const View& view, const RenderSettings& settings)
      : config_(config), view_(view), settings_(settings) {
    if (view.has_module())
      table_ = table::TableReader(view.table_folder, [](const std::string&) {}).Current();
    for (const Directive* listen : config.All("listen")) {
      if (std::ranges::count(listen->arguments, "ssl") > 0) tls_ports_.insert(PortOf(*listen));
    }
  }

  ConfigWarnings Run() && {
    if (!settings_.whole_sites()) {
      CheckKeys();
      CheckEntry("nginx.http_entry", settings_.http_entry);
      CheckEntry("nginx.https_entry", settings_.https_entry);
    }
    if (!view_.has_module()) CheckBothTiers();
    for (const Scope& scope : Scope::AllIn(config_)) {
      if (!IsRouted(scope.block())) continue;
      if (!view_.has_module()) CheckLines(scope);
      if (scope.Value("proxy_cache", "off") != "off" && scope.Effective("proxy_cache_key").empty())
        NoteIgnoredPurges(scope.block());
      CheckZone(scope);
      CheckScript(scope);
      CheckNames(scope);
      if (const Directive* server = scope.Enclosing("server"); server && !settings_.whole_sites())
        CheckPorts(*server);
    }
    return std::move(found_);
  }

 private:
  // Adds `kind`, followed by `detail`, unless that kind has been noted already.
  void Note(const std::string& kind, const Directive& where, string_view detail = "") {
    if (noted_.insert(kind).second)
      found_.notes.push_back(absl::StrCat(kind, detail, " (", where.place, ")"));
  }

  void NoteIgnoredPurges(const Directive& where) {
    found_.ignores_purges = true;
    Note("ignores purges: a proxy_cache_key lacks $uptier_generation", where);
  }

  void CheckKeys() {
    const std::vector<const Directive*> keys = config_.All("proxy_cache_key");
    for (const Directive* cache : config_.All("proxy_cache")) {
      if (keys.empty() && cache->first() != "off") NoteIgnoredPurges(*cache);
    }
    for (const Directive* key : keys) {
      if (!Mentions(key, "uptier_generation")) NoteIgnoredPurges(*key);
      if (!Mentions(key, "host"))
        Note("a proxy_cache_key lacks $host, so sites that reach one block would share content",
             *key);
    }
  }

  // nginx gives a connection to the blocks of its exact address, and only failing those to the
  // rest.
  void CheckEntry(string_view setting, const Endpoint& entry) {
    std::map<std::string, const Directive*> hosts;
    for (const Directive* listen : config_.All("listen")) {
      const Endpoint endpoint = Endpoint::Parse(listen->first()).value_or(Endpoint());
      if (!view_.has_module() && Mentions(listen, "proxy_protocol") &&
          (endpoint == entry || listen->first() == absl::StrCat(entry.port)))
        Note(absl::StrCat(setting, " is a listener with the PROXY protocol, so peers get errors"),
             *listen);
      if (endpoint.port == entry.port &&
          IpAddress::TryParse(endpoint.host).value_or(IpAddress()).is_v4())
        hosts.emplace(endpoint.host, listen);
    }
    hosts.erase("0.0.0.0");
    if (hosts.empty() || hosts.contains(entry.host)) return;
    Note(absl::StrCat(setting, " is ", entry.ToString(),
                      ", so peers miss the blocks that listen on ", hosts.begin()->first),
         *hosts.begin()->second);
  }

  // A listener speaks TLS for all its blocks if one of them says so.
  void CheckPorts(const Directive& server) {
    for (const bool tls : {false, true}) {
      const Endpoint& entry = tls ? settings_.https_entry : settings_.http_entry;
      const Directive* other = nullptr;
      bool is_found = false;
      for (const Directive& listen : server.block) {
        const uint16_t port = listen.name == "listen" ? PortOf(listen) : 0;
        if (port == 0 || tls_ports_.contains(port) != tls) continue;
        is_found |= port == entry.port;
        other = &listen;
      }
      if (is_found || other == nullptr) continue;
      Note(absl::StrCat(tls ? "nginx.https_entry" : "nginx.http_entry", " is ", entry.ToString(),
                        ", so peers miss the blocks that listen on port "),
           *other, absl::StrCat(PortOf(*other)));
    }
  }

  // With no module, all of a block runs for a peer's request too.
  void CheckBothTiers() {
    for (const Directive* header : config_.All("real_ip_header")) {
      if (header->first() == "X-Real-IP" || header->first() == "X-Forwarded-For") continue;
      Note(
          "a real_ip_header is neither X-Real-IP nor X-Forwarded-For, so a client could choose "
          "its address at this tier",
          *header);
    }
    for (const Directive* filter : config_.All("sub_filter"))
      Note("sub_filter runs in each tier", *filter);
  }

  void CheckLines(const Scope& location) {
    const Directive& where = location.block();
    const auto has = [&](string_view directive, string_view header) {
      return std::ranges::any_of(location.Effective(directive), [&](const Directive* line) {
        return absl::EqualsIgnoreCase(line->first(), header) &&
               (header != "Vary" || !Mentions(line, "$"));
      });
    };
    if (!has("proxy_set_header", "Uptier-Site"))
      Note("a location lacks headers.conf, so its requests fail", where);
    if (location.Value("proxy_http_version") != "1.1") {
      Note("a location lacks `proxy_http_version 1.1`, so only a reset tells it of a cut reply",
           where);
    }
    // http.conf has the same lines, which apply until an inner block has an add_header.
    const Directive* adding = location.Declaring("add_header");
    if (adding != nullptr && adding->name != "http" && !has("add_header", "Uptier-Cache-Status")) {
      Note(
          "a block has add_header but not reply.conf, so edges keep no reply that may be served "
          "stale, and may keep others as long as the block tells browsers to",
          *adding);
    }
    const bool ignores_cookies =
        std::ranges::any_of(location.Effective("proxy_ignore_headers"),
                            [](const Directive* line) { return Mentions(line, "Set-Cookie"); });
    if (has("proxy_hide_header", "Vary") ||
        (has("proxy_hide_header", "Set-Cookie") && !ignores_cookies)) {
      Note(
          "proxy_hide_header hides Set-Cookie or Vary from edges, which may then share a reply "
          "that is one client's, unless this node has the module",
          where);
    }
    if (has("add_header", "Vary"))
      Note("`add_header Vary` runs in each tier, and hides the origin's Vary from the edge", where);
  }

  void CheckZone(const Scope& location) {
    if (location.Value("proxy_cache") != "$uptier_cache") return;
    std::string zone = "uptier";
    for (const Directive* line : ScriptOf(location)) {
      if (line->name == "set" && line->first() == "$uptier_zone") zone = line->arguments.back();
    }
    const auto declares = [&](const Directive* path) {
      return Mentions(path, "keys_zone=" + zone + ":");
    };
    if (!absl::StrContains(zone, '$') &&
        std::ranges::none_of(location.Effective("proxy_cache_path"), declares))
      Note("requests fail, since $uptier_zone names no keys_zone: ", location.block(), Quote(zone));
  }

  void CheckScript(const Scope& location) {
    const std::vector<const Directive*> script = ScriptOf(location);
    const auto change = std::ranges::find_if(script, ChangesUrl);
    if (change == script.end()) return;
    if (!Sets(script, "$uptier_replay"))
      Note("a changed URL skips the upper tier, unless `set $uptier_replay 1` comes first",
           **change);
    if (!view_.has_module() && (*change)->name == "rewrite" && !Sets(script, "$uptier_uri")) {
      Note(
          "a purge misses other spellings of a rewritten URL, unless `set $uptier_uri $uri` comes "
          "first",
          **change);
    }
  }

  // A wildcard server name needs a wildcard that covers it.
  bool IsInTable(const std::string& name) const {
    const std::string hostname = absl::StrReplaceAll(name, {{"*", "_"}});
    return table_ != nullptr && !table::FindSite(*table_, hostname).name.empty();
  }

  void CheckNames(const Scope& location) {
    const bool has_other_path = Sets(ScriptOf(location), "$uptier_unregistered");
    for (const Directive* names : location.Effective("server_name")) {
      for (const std::string& name : names->arguments) {
        const std::string hostname = FoldCase(name);
        const auto site = std::ranges::lower_bound(view_.sites, hostname, {}, &SiteView::hostname);
        if (site != view_.sites.end() && site->hostname == hostname) {
          CheckTimeout(location, *site);
        } else if (!has_other_path && !IsInTable(hostname)) {
          Note(
              "names that are not registered get 502, unless `set $uptier_unregistered` says where "
              "to send them: ",
              *names, Quote(name));
        }
      }
    }
  }

  void CheckTimeout(const Scope& location, const SiteView& site) {
    const std::string own(location.Value("proxy_read_timeout"));
    const absl::Duration sites = OriginTimeout(site, settings_).timeout;
    // A number alone is in seconds.
    const absl::Duration blocks =
        ParseDuration(own).value_or(ParseDuration(own + "s").value_or(absl::Minutes(1)));
    const std::string detail = absl::StrCat(site.hostname, ", ", absl::FormatDuration(sites));
    if (site.timeout_seconds != 0 && blocks < sites) {
      Note("proxy_read_timeout ends a request before the timeout of ", location.block(), detail);
    } else if (site.timeout_seconds == 0 && blocks > std::max(sites, absl::Minutes(1))) {
      Note("proxy_read_timeout has no effect on reads beyond the timeout of ", location.block(),
           detail + ", which `uptier origin set --timeout` raises");
    }
  }

  const NginxConfig& config_;
  const View& view_;
  const RenderSettings& settings_;
  std::shared_ptr<const table::Snapshot> table_;  // In place of the view's sites, with the module.
  std::set<uint16_t> tls_ports_;
  ConfigWarnings found_;
  std::set<std::string> noted_;
};

}  // namespace

bool IsRouted(const Directive& block) {
  return std::ranges::any_of(block.block, [](const Directive& directive) {
    return directive.name == "proxy_pass" &&
           (Mentions(&directive, "$uptier_") || Mentions(&directive, ".uptier"));
  });
}

std::vector<const Directive*> ScriptOf(const Scope& location) {
  std::vector<const Directive*> script;
  for (const Directive* block : {location.Enclosing("server"), location.Enclosing("location")}) {
    if (block == nullptr) continue;
    for (const Directive& directive : block->block) {
      script.push_back(&directive);
      if (directive.name != "if") continue;
      for (const Directive& conditional : directive.block) script.push_back(&conditional);
    }
  }
  return script;
}

bool Sets(const std::vector<const Directive*>& script, string_view variable) {
  return std::ranges::any_of(script, [&](const Directive* directive) {
    return directive->name == "set" && directive->first() == variable;
  });
}

ConfigWarnings NginxConfigWarnings(const NginxConfig& config, const View& view,
                                   const RenderSettings& settings) {
  return settings.uses_varnish() ? ConfigWarnings() : Inspector(config, view, settings).Run();
}

}  // namespace uptier::edge
