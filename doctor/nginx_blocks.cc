#include "doctor/nginx_blocks.h"

#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <set>

#include "absl/strings/strip.h"
#include "base/os/certificates.h"
#include "base/text.h"
#include "base/web_names.h"
#include "doctor/certificates.h"
#include "edge/nginx/config_warnings.h"

namespace uptier::doctor {
namespace {

using edge::Directive;
using edge::Scope;

struct ServerBlock {
  const Scope* scope = nullptr;
  std::vector<const Scope*> routed;  // Its locations that pass requests to uptier.
  std::vector<const Scope*> others;
};

// Returns the block's names in lower case. ".a.example" stands for itself and for "*.a.example".
std::vector<std::string> NamesOf(const ServerBlock& server) {
  std::vector<std::string> names;
  for (const Directive* line : server.scope->Effective("server_name")) {
    for (const std::string& name : line->arguments) {
      if (name.starts_with('.')) names.push_back("*" + FoldCase(name));
      names.push_back(FoldCase(absl::StripPrefix(name, ".")));
    }
  }
  return names;
}

const Directive* OwnLine(const Scope& scope, string_view name) {
  const std::vector<Directive>& block = scope.block().block;
  const auto found = std::ranges::find(block, name, &Directive::name);
  return found == block.end() ? nullptr : &*found;
}

std::string WithPlace(string_view text, const Directive& where) {
  return absl::StrCat(text, " (", where.place, ")");
}

class BlockChecker {
 public:
  BlockChecker(const edge::NginxConfig& config, const edge::HeldPlan& plan, absl::Time now,
               Findings& findings)
      : scopes_(Scope::AllIn(config)),
        folder_(config.files.empty() ? Path() : Path(config.files.front()).parent_path()),
        plan_(plan),
        now_(now),
        findings_(findings) {
    for (const Scope& scope : scopes_) {
      const Directive* block = scope.Enclosing("server");
      if (block == nullptr || scope.Enclosing("http") == nullptr) continue;
      ServerBlock& server = servers_[block];
      if (block == &scope.block()) server.scope = &scope;
      (edge::IsRouted(scope.block()) ? server.routed : server.others).push_back(&scope);
    }
  }

  void CheckServers() {
    for (const auto& [block, server] : servers_) {
      const std::vector<std::string> names = NamesOf(server);
      for (const std::string& name : names) {
        if (!server.routed.empty()) CheckServedName(server, name);
        if (IsRegistered(name)) CheckCertificateOf(server, name);
      }
      for (const Scope* location : server.routed) CheckRouted(*location);
      const auto registered =
          std::ranges::find_if(names, [&](const std::string& name) { return IsRegistered(name); });
      if (registered != names.end() || !server.routed.empty())
        CheckOthers(server, registered == names.end() ? "" : *registered);
    }
  }

  // An upper tier answers its peers through its own copy of the site's block.
  void CheckEverySiteHasABlock() {
    std::set<std::string> served;
    for (const auto& [block, server] : servers_) {
      if (server.routed.empty()) continue;
      if (MayTakeAnyName(server)) return;
      for (std::string& name : NamesOf(server)) served.insert(std::move(name));
    }
    const auto is_served = [&](const std::string& name) { return served.contains(name); };
    for (const auto& [hostname, site] : plan_.sites) {
      if (is_served(hostname) || std::ranges::any_of(WildcardsOver(hostname), is_served)) continue;
      const bool peers_ask = site->upper_tier() || site->is_hub();
      findings_.Add({Check::kNames, peers_ask ? Severity::kFault : Severity::kWarning, hostname,
                     absl::StrCat("it is registered, but no server block passes it to uptier",
                                  peers_ask ? ", and peers ask this PoP for it" : ""),
                     "Give every node a block for it that includes route.conf."});
    }
  }

 private:
  static bool MayTakeAnyName(const ServerBlock& server) {
    const auto is_default = [](const Directive* listen) {
      return std::ranges::count(listen->arguments, "default_server") > 0;
    };
    const std::vector<std::string> names = NamesOf(server);
    return names.empty() || std::ranges::any_of(server.scope->Effective("listen"), is_default) ||
           std::ranges::any_of(names, [](const std::string& name) {
             return name == "_" || name.starts_with('~') || name.ends_with('*');
           });
  }

  bool IsRegistered(const std::string& name) const {
    const auto has = [&](const std::string& site) { return plan_.sites.contains(site); };
    return ParseSiteName(name).ok() && (has(name) || std::ranges::any_of(WildcardsOver(name), has));
  }

  void CheckServedName(const ServerBlock& server, const std::string& name) {
    if (!ParseSiteName(name).ok() || IsRegistered(name)) return;
    const bool has_other_path = std::ranges::all_of(server.routed, [](const Scope* location) {
      return edge::Sets(edge::ScriptOf(*location), "$uptier_unregistered");
    });
    // Clients may only ever ask for those names under a wildcard that are registered.
    findings_.Add({Check::kNames,
                   has_other_path || IsWildcard(name) ? Severity::kWarning : Severity::kFault, name,
                   WithPlace(absl::StrCat("it is served but not registered, so its requests ",
                                          has_other_path ? "keep their old path" : "get 502"),
                             server.scope->block()),
                   has_other_path
                       ? "Register it with `uptier origin set` when it is to use upper tiers."
                       : "Register it with `uptier origin set`, or set $uptier_unregistered in "
                         "its block."});
  }

  void CheckCertificateOf(const ServerBlock& server, const std::string& name) {
    const auto has_tls = [](const Directive* listen) {
      return std::ranges::count(listen->arguments, "ssl") > 0;
    };
    if (std::ranges::none_of(server.scope->Effective("listen"), has_tls)) return;
    std::vector<std::string> files;
    for (const Directive* line : server.scope->Effective("ssl_certificate")) {
      if (!absl::StrContains(line->first(), '$'))
        files.push_back(folder_ / std::string(line->first()));
    }
    CheckSiteCertificate(name, files, now_, findings_);
  }

  void WarnAt(const Directive& where, string_view text, string_view remedy) {
    findings_.Warn(Check::kTiering, "", WithPlace(text, where), remedy);
  }

  void CheckRouted(const Scope& location) {
    if (location.Value("proxy_cache", "off") == "off") {
      WarnAt(location.block(), "a location has no proxy_cache, so this node keeps no copy",
             "Add `proxy_cache $uptier_cache;`.");
      return;
    }
    if (location.Value("proxy_buffering") == "off") {
      WarnAt(*location.Effective("proxy_buffering").back(),
             "`proxy_buffering off` keeps nginx from storing replies", "Remove that line.");
    }
    for (const char* name : {"proxy_cache_bypass", "proxy_no_cache"}) {
      for (const Directive* line : location.Effective(name)) {
        const auto always_holds = [](const std::string& word) {
          return !word.empty() && word != "0" && !absl::StrContains(word, '$');
        };
        if (std::ranges::any_of(line->arguments, always_holds)) {
          WarnAt(*line, absl::StrCat(name, " holds for every request, so none is a hit"),
                 "Remove that line, or give it a variable.");
        }
      }
    }
  }

  void CheckOthers(const ServerBlock& server, const std::string& hostname) {
    for (const Scope* scope : server.others) {
      if (const Directive* pass = OwnLine(*scope, "proxy_pass")) {
        findings_.Warn(Check::kTiering, hostname,
                       WithPlace("a proxy_pass goes past uptier, so it uses no upper tier", *pass),
                       "Include route.conf in its place, unless that is meant.");
      }
    }
    const bool replays = std::ranges::all_of(server.routed, [](const Scope* location) {
      return edge::Sets(edge::ScriptOf(*location), "$uptier_replay");
    });
    if (replays) return;
    for (const std::vector<const Scope*>* scopes : {&server.routed, &server.others}) {
      for (const Scope* scope : *scopes) {
        const Directive* line = OwnLine(*scope, "try_files");
        if (line == nullptr || line->arguments.empty() || !line->arguments.back().starts_with('/'))
          continue;
        WarnAt(*line, "try_files changes the URL, and a changed URL skips the upper tier",
               "End it with a named location, or put `set $uptier_replay 1;` in the server block.");
      }
    }
  }

  const std::vector<Scope> scopes_;
  const Path folder_;  // Where nginx's relative paths start.
  const edge::HeldPlan& plan_;
  const absl::Time now_;
  Findings& findings_;
  std::map<const Directive*, ServerBlock> servers_;
};

// nginx's workers read such a file for each connection, and are not root.
void CheckSiteKey(const std::string& hostname, const std::string& file, Findings& findings) {
  const absl::StatusOr<std::string> text = ReadSmallFile(file);
  struct stat facts = {};
  if (!text.ok() || stat(file.c_str(), &facts) != 0) return;  // CheckSiteCertificate says so.
  if (!IsKeyOf(*text, *text).value_or(false)) {
    findings.Fault(Check::kCertificates, hostname, file + " lacks the certificate's key",
                   "Put the chain, and then its unencrypted key, in that one file.");
  } else if (facts.st_uid == 0 && (facts.st_mode & S_IROTH) == 0 &&
             (facts.st_gid == 0 || (facts.st_mode & S_IRGRP) == 0)) {
    findings.Fault(Check::kCertificates, hostname, "only root may read " + file,
                   "Give it the group of nginx's workers, such as www-data, and the mode 640.");
  }
}

void CheckCertificateFolder(const edge::HeldPlan& plan, const edge::RenderSettings& settings,
                            absl::Time now, Findings& findings) {
  for (const auto& [hostname, site] : plan.sites) {
    const Path file = Path(settings.certificates) / (hostname + ".pem");
    if (std::error_code error; !std::filesystem::exists(file, error) && !error) {
      findings.Warn(Check::kCertificates, hostname,
                    "it has no certificate in nginx.certificates, so HTTPS fails for it",
                    absl::StrCat("Put its chain and key in ", settings.certificates,
                                 "/HOSTNAME.pem, unless it is for HTTP only."));
    } else {
      CheckSiteCertificate(hostname, {file}, now, findings);
      CheckSiteKey(hostname, file, findings);
    }
  }
}

}  // namespace

void CheckNginxBlocks(const edge::NginxConfig& config, const edge::HeldPlan& plan,
                      const edge::RenderSettings& settings, absl::Time now, Findings& findings) {
  BlockChecker checker(config, plan, now, findings);
  checker.CheckServers();
  if (settings.has_own_blocks()) checker.CheckEverySiteHasABlock();
  if (settings.has_sites_block() && !settings.certificates.empty())
    CheckCertificateFolder(plan, settings, now, findings);
  findings.Pass(Check::kNames, "the served names and the registered ones agree");
  findings.Pass(Check::kTiering, "nothing in nginx's blocks keeps a miss from its upper tier");
}

}  // namespace uptier::doctor
