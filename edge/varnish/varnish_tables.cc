// The backends, directors and look-ups that hold the plan. Customers' text appears only inside
// string literals, where VCL gives no character but the quote a meaning.

#include <algorithm>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "edge/render/purged_paths.h"
#include "edge/varnish/varnish.h"

namespace uptier::edge {
namespace {

// A dead peer is passed over within three seconds, and a peer is healthy from the moment of a load.
constexpr string_view kProbe = R"(
probe uptier_probe {
    .url = "/";
    .interval = 1s;
    .timeout = {timeout};
    .window = 3;
    .threshold = 2;
    .initial = 3;
}
)";

// The C compiler takes far longer over one large function than over many small ones.
constexpr size_t kSitesPerSubroutine = 32;

// One hanging origin must not take every worker thread.
constexpr int kMostConnectionsPerOrigin = 500;

// VCL has no tables, so this writes a binary search, as a tree of subroutines.
class SiteSearch {
 public:
  using Body = absl::FunctionRef<std::string(const SiteView&, size_t index)>;

  SiteSearch(std::span<const SiteView> sites, string_view key, Body body, string_view otherwise)
      : sites_(sites), key_(key), body_(body), otherwise_(otherwise) {}

  std::string Subroutine(const std::string& name) const {
    return Subroutine(name, name, 0, sites_.size());
  }

 private:
  std::string Subroutine(const std::string& name, const std::string& root, size_t first,
                         size_t end) const {
    std::string text = absl::StrCat("\nsub ", name, " {\n    ");
    if (end - first <= kSitesPerSubroutine) {
      for (size_t i = first; i < end; ++i) {
        absl::StrAppend(&text, "if (", key_, " == \"", sites_[i].hostname, "\") {\n",
                        body_(sites_[i], i), "    } else ");
      }
      return absl::StrCat(text, first == end ? "if (true) " : "", "{ ", otherwise_, " }\n}\n");
    }
    const size_t middle = first + (end - first) / 2;
    const std::string below = absl::StrCat(root, "_", first, "_", middle);
    const std::string above = absl::StrCat(root, "_", middle, "_", end);
    return absl::StrCat(text, "if (", key_, " < \"", sites_[middle].hostname, "\") { call ", below,
                        "; } else { call ", above, "; }\n}\n",
                        Subroutine(below, root, first, middle),
                        Subroutine(above, root, middle, end));
  }

  std::span<const SiteView> sites_;
  string_view key_;
  Body body_;
  string_view otherwise_;
};

std::string Declare(const std::string& name, const Backend& backend,
                    const std::string& attributes) {
  return absl::StrCat("backend ", name, " { .host = \"", backend.address.ToString(),
                      "\"; .port = \"", backend.port, "\"; ", attributes, " }\n");
}

// Returns a weighted shard director. Its members are hashed by ident, so that every node builds the
// same ring.
std::string Ring(const std::string& name,
                 const std::vector<std::pair<std::string, Backend>>& members) {
  constexpr double kHeaviest = 100;  // Each unit of weight takes memory.
  uint32_t most = 1;
  for (const auto& [backend_name, backend] : members) most = std::max(most, backend.weight);
  std::string text = absl::StrCat("sub vcl_init {\n    new ", name, " = directors.shard();\n");
  for (const auto& [backend_name, backend] : members) {
    absl::StrAppendFormat(&text, "    %s.add_backend(%s, ident = \"%s\", weight = %.2f);\n", name,
                          backend_name, backend.endpoint(),
                          std::max(1.0, backend.weight * std::min(1.0, kHeaviest / most)));
  }
  return absl::StrCat(text, "    ", name, ".reconfigure();\n}\n");
}

std::string PeerAcl(const View& view, const RenderSettings& settings) {
  std::set<std::string> addresses;
  for (const Peer& peer : view.peers) addresses.insert(peer.backend.address.ToString());
  if (settings.uses_nginx()) addresses = {settings.local.host};  // The gate has checked them.
  std::string text = "\nacl uptier_peers {\n";
  for (const std::string& address : addresses) absl::StrAppend(&text, "    \"", address, "\";\n");
  return text + "}\n";
}

std::string UpperTiers(const View& view, const RenderSettings& settings) {
  const auto tiers = view.UpperTiers();
  std::string text =
      tiers.empty() ? "" : Fill(kProbe, {{"timeout", Millis(settings.tier_connect_timeout)}});
  const std::string attributes = absl::StrCat(
      ".probe = uptier_probe; .connect_timeout = ", Millis(settings.tier_connect_timeout), ";");
  // An object that hashes to this node goes to the origin, so nothing is ever sent to this one.
  text += Declare("uptier_self", {IpAddress::V4(127U << 24 | 1), 1}, "");

  std::string first_hop;
  std::string next_hop;
  size_t backends = 0;
  for (const auto& [pop, peers] : tiers) {
    std::vector<std::pair<std::string, Backend>> members;
    for (const Peer* peer : peers) {
      const bool self = *peer == view.self;
      members.emplace_back(self ? "uptier_self" : absl::StrCat("uptier_peer_", ++backends),
                           peer->backend);
      if (!self) text += Declare(members.back().first, peer->backend, attributes);
    }
    const std::string ring = "uptier_pop_" + absl::StrReplaceAll(pop, {{"-", "_"}});
    text += Ring(ring, members);
    const auto pick = [&](string_view request) {
      return absl::Substitute(
          "$0.backend(by = KEY, key = $0.key($1.http.Uptier-Site + $1.http.Uptier-Target), resolve "
          "= NOW)",
          ring, request);
    };
    absl::StrAppend(&first_hop, "    if (req.http.Uptier-Via ~ \"^", pop,
                    "( |$)\") { set req.backend_hint = ", pick("req"), "; }\n");
    absl::StrAppend(&next_hop, "    if (bereq.http.Uptier-Pop == \"", pop,
                    "\") { set bereq.backend = ", pick("bereq"), "; }\n");
  }
  return absl::StrCat(
      text, "\nsub uptier_first_hop {\n", first_hop, "}\n\nsub uptier_next_hop {\n", next_hop,
      "    if (bereq.backend == uptier_self) { unset bereq.http.Uptier-Pop; }\n}\n");
}

std::string OriginName(size_t site) { return absl::StrCat("uptier_origin_", site); }

std::string Origins(const View& view, const RenderSettings& settings) {
  const std::string attributes =
      absl::StrCat(".connect_timeout = 4s; .max_connections = ", kMostConnectionsPerOrigin, ";");
  std::string text = "\n";
  for (size_t i = 0; i < view.sites.size(); ++i) {
    const std::vector<Backend>& servers = view.sites[i].servers;
    if (servers.empty()) absl::StrAppend(&text, "backend ", OriginName(i), " none;\n");
    std::vector<std::pair<std::string, Backend>> members;
    for (const Backend& server : servers) {
      members.emplace_back(
          servers.size() == 1 ? OriginName(i) : absl::StrCat(OriginName(i), "_", members.size()),
          server);
      text += Declare(members.back().first, server, attributes);
    }
    if (servers.size() > 1) text += Ring(OriginName(i), members);
  }
  const auto choose = [&](const SiteView& site, size_t index) {
    std::string body =
        site.servers.size() <= 1
            ? absl::StrCat("        set bereq.backend = ", OriginName(index), ";\n")
            : absl::Substitute(
                  R"(        set bereq.backend = $0.backend(by = KEY, key = $0.key(bereq.url + client.ip),
            alt = std.integer(bereq.http.Uptier-Attempt, 0) % $1, resolve = NOW);
)",
                  OriginName(index), site.servers.size());
    if (!site.path_prefix.empty()) {
      absl::StrAppend(&body, "        if (bereq.http.Uptier-Hop) { set bereq.url = \"",
                      site.path_prefix, "\" + bereq.url; }\n");
    }
    if (settings.whole_sites())
      absl::StrAppend(&body, "        set bereq.http.Host = \"", site.host_header, "\";\n");
    return body;
  };
  return text + SiteSearch(view.sites, "bereq.http.Uptier-Site", choose, "")
                    .Subroutine("uptier_find_origin");
}

// Returns the subroutine that gives a fetch its site's time-out.
std::string Timeouts(const View& view, const RenderSettings& settings) {
  std::vector<SiteView> sites;
  for (const SiteView& site : view.sites) {
    if (site.timeout_seconds != 0)
      sites.push_back({.hostname = site.hostname, .timeout_seconds = site.timeout_seconds});
  }
  const auto set = [](absl::Duration timeout) {
    return absl::StrCat("set bereq.first_byte_timeout = ", Millis(timeout), ";");
  };
  const auto own = [&](const SiteView& site, size_t /*index*/) {
    return absl::StrCat("        ", set(absl::Seconds(site.timeout_seconds)), "\n");
  };
  return SiteSearch(sites, "bereq.http.Uptier-Site", own, set(settings.origin_timeout))
      .Subroutine("uptier_set_timeout");
}

// VCL's form of DecodedPath, which then encodes the path again as EncodedPath does. A path with a
// malformed escape is left as it is, and so is one that could fill the workspace.
constexpr string_view kDecodePath = R"vcl(
sub uptier_decode_path {
    set req.http.Uptier-Generation = regsub(req.url, "[?].*", "");
    if (req.http.Uptier-Generation ~ "[^-./0-9A-Z_a-z~]|/[/.]" &&
        req.http.Uptier-Generation !~ "%(?![[:xdigit:]]{2})|%00|^.{4096}") {
        set req.http.Uptier-Generation = regsuball(
            blob.transcode(decoding = URL, encoding = URL, case = UPPER, encoded = req.http.Uptier-Generation),
            "%2F(%2F|[.]%2F|[.]$)*", "/");
        if (req.http.Uptier-Generation ~ "/[.][.](/|$)") {
            set req.http.Uptier-Generation = regsub(req.http.Uptier-Generation, "/[.][.]$", "/../");
            set req.http.Uptier-Generation = regsuball(req.http.Uptier-Generation, "(/(?![.][.]/)[^/]++(?1)*+/[.][.])(?=/)", "");
        }
    }
}
)vcl";

std::string EncodedPath(string_view decoded) {
  std::string path;
  for (const char c : decoded) {
    if (absl::ascii_isalnum(c) || absl::StrContains("-./_~", c)) {
      path += c;
    } else {
      absl::StrAppendFormat(&path, "%%%02X", static_cast<uint8_t>(c));
    }
  }
  return path;
}

// Returns VCL that finds a purged URL's generation. All the URLs go in one literal, since the C
// compiler is slow over thousands of statements.
std::string PurgedUrls(const SiteView& site) {
  if (site.purges.urls.empty()) return "";
  std::string table = " ";
  for (const auto& [path, generation] : ByDecodedPath(site.purges))
    absl::StrAppend(&table, EncodedPath(path), " ", generation, " ");
  for (const auto& [path, generation] : site.purges.urls) {
    if (!DecodedPath(path)) absl::StrAppend(&table, path, " ", generation, " ");
  }
  return Fill(R"vcl(        call uptier_decode_path;
        set req.http.Uptier-Generation = regsub(
            std.strstr("{table}", " " + req.http.Uptier-Generation + " "),
            "^ [^ ]+ ([0-9]+) .*", "\1");
)vcl",
              {{"table", table}});
}

// Returns VCL that refuses an upload over the site's limit. One of unknown length must be held in
// memory to be measured, so under a high limit it is refused.
std::string UploadLimit(const SiteView& site, const RenderSettings& settings) {
  constexpr uint64_t kMostBytesHeld = 16 << 20;
  constexpr string_view kCheckLength =
      R"vcl(        if (req.http.Content-Length && std.integer(req.http.Content-Length, {limit} + 1) > {limit}) { return (synth(413)); }
)vcl";
  constexpr string_view kMeasure =
      R"vcl(        if (req.http.Transfer-Encoding && !std.cache_req_body({limit}B)) { return (synth(413)); }
)vcl";
  constexpr string_view kRequireLength =
      "        if (req.http.Transfer-Encoding) { return (synth(411)); }\n";
  if (site.max_upload_bytes == 0) return "";
  std::string text(kCheckLength);
  // Varnish could send a body that it holds twice to a peer, so the peer measures a relayed one.
  if (!site.relayed || settings.uses_nginx())
    absl::StrAppend(&text, site.max_upload_bytes <= kMostBytesHeld ? kMeasure : kRequireLength);
  return Fill(text, {{"limit", absl::StrCat(site.max_upload_bytes)}});
}

std::string DescribeSite(const SiteView& site, const RenderSettings& settings) {
  std::string body = PurgedUrls(site);
  if (site.purges.all != 0) {
    absl::StrAppend(
        &body,
        R"(        if (req.http.Uptier-Generation !~ ".") { set req.http.Uptier-Generation = ")",
        site.purges.all, "\"; }\n");
  }
  if (IsOutOfReach(site, settings)) return body + "        unset req.http.Uptier-Site;\n";

  absl::StrAppend(&body, "        set req.http.Uptier-Terms = \"", site.origin_fingerprint,
                  "\";\n");
  body += UploadLimit(site, settings);
  if (site.relayed && !settings.uses_nginx())
    body += "        set req.http.Uptier-Relay = \"1\";\n";
  if (!site.path_prefix.empty()) {
    absl::StrAppend(&body, "        if (req.url !~ \"^/\" || req.url ~ \"", kParentSegment,
                    "\") { return (synth(400)); }\n");
  }
  if (!site.hops.empty() && !(settings.uses_nginx() && site.upper_tier)) {
    // Beside nginx it matters only whether this PoP expects peers to ask it.
    absl::StrAppend(&body, "        set req.http.Uptier-Via = \"",
                    settings.uses_nginx() ? "elsewhere" : absl::StrJoin(site.hops, " "), "\";\n");
  }
  if (!site.bypass.empty()) {
    absl::StrAppend(&body, "        if (req.url ~ \"^(\\Q", absl::StrJoin(site.bypass, "\\E|\\Q"),
                    "\\E)\") { call uptier_bypass; }\n");
  }
  return body;
}

}  // namespace

std::string VarnishTables(const View& view, const RenderSettings& settings) {
  std::string text = absl::StrCat(PeerAcl(view, settings), kDecodePath);
  if (!settings.uses_nginx())
    absl::StrAppend(&text, UpperTiers(view, settings), Origins(view, settings),
                    Timeouts(view, settings));
  const auto describe = [&](const SiteView& site, size_t /*index*/) {
    return DescribeSite(site, settings);
  };
  return text +
         SiteSearch(view.sites, "req.http.Uptier-Site", describe, "unset req.http.Uptier-Site;")
             .Subroutine("uptier_find_site");
}

}  // namespace uptier::edge
