#include "doctor/origins.h"

#include "absl/strings/match.h"
#include "base/text.h"
#include "base/web_names.h"
#include "doctor/certificates.h"
#include "edge/render/view.h"
#include "proto/convert/model/address_rules.h"

namespace uptier::doctor {
namespace {

class OriginChecker {
 public:
  OriginChecker(const edge::RenderSettings& settings, const Context& context)
      : from_(IpAddress::TryParse(settings.bind_address)),
        trusted_(settings.origin_ca_file),
        context_(context) {}

  std::vector<Finding> Try(const edge::SiteView& site, const edge::Backend& server) const {
    const std::string host = RequestableName(site.host_header);
    const Visit visit = {.server = {server.address.ToString(), server.port},
                         .tls = site.https(),
                         .name = site.https() ? RequestableName(site.sni) : host,
                         .host_header = host,
                         .path = site.path_prefix + "/",
                         .from = from_};
    const VisitResult result = context_.visit(visit);
    std::vector<Finding> found;
    if (!result.chain.empty()) {
      found = CertificateFindings(
          {Check::kOrigins, site.hostname, "the certificate at " + server.endpoint(),
           "Give the origin a certificate for that name, or name one that it has with `uptier "
           "origin set --sni`.",
           "Have the origin send its whole chain, or add its authority to origins.ca_file."},
          result.chain, visit.name, &trusted_, context_.clock.Now());
    }
    if (std::optional<Finding> finding = Diagnose(visit, result)) {
      finding->subject = site.hostname;
      found.push_back(*std::move(finding));
    }
    return found;
  }

 private:
  using End = VisitResult::End;

  static Finding About(const Visit& visit, Severity severity, string_view text,
                       string_view remedy) {
    return {Check::kOrigins, severity, "", absl::StrCat(visit.server.ToString(), " ", text),
            std::string(remedy)};
  }

  // A TLS port may answer plain HTTP with a 400, so only a handshake tells the two apart.
  std::optional<Finding> WrongScheme(Visit visit) const {
    visit.tls = !visit.tls;
    const VisitResult other = context_.visit(visit);
    if (visit.tls ? other.chain.empty() : other.end != End::kAnswered || other.status == 400)
      return std::nullopt;
    return About(visit, Severity::kFault,
                 visit.tls ? "speaks HTTPS, but is registered as http"
                           : "speaks plain HTTP, but is registered as https",
                 absl::StrCat("Repeat `uptier origin set` with `--scheme ",
                              visit.tls ? "https" : "http", "`."));
  }

  Finding ClosedPort(const Visit& visit, const VisitResult& result) const {
    const std::string text = result.end == End::kRefused
                                 ? "refuses connections"
                                 : absl::StrCat("cannot be reached (", result.error, ")");
    for (const bool tls : {visit.tls, !visit.tls}) {
      Visit usual = visit;
      usual.tls = tls;
      usual.server.port = tls ? 443 : 80;
      if (usual.server == visit.server || context_.visit(usual).end != End::kAnswered) continue;
      const char* scheme = tls ? "https" : "http";
      return About(visit, Severity::kFault,
                   absl::StrCat(text, ", but port ", usual.server.port, " answers ", scheme),
                   absl::StrCat("If that is the site, repeat `uptier origin set` with port ",
                                usual.server.port, " and `--scheme ", scheme, "`."));
    }
    return About(visit, Severity::kFault, text,
                 "Start the origin, correct its address and port with `uptier origin set`, or let "
                 "the addresses of `uptier origin allowlist` through its firewall.");
  }

  static std::optional<Finding> DoubtfulAnswer(const Visit& visit, const VisitResult& result) {
    if (result.status >= 500) {
      return About(visit, Severity::kWarning,
                   absl::StrCat("answers GET ", visit.path, " with status ", result.status),
                   "See the origin's log, and check `--host-header`.");
    }
    if (visit.tls || result.status / 100 != 3 ||
        !absl::EqualsIgnoreCase(result.location, "https://" + visit.host_header + visit.path))
      return std::nullopt;
    return About(visit, Severity::kWarning,
                 "redirects to HTTPS, but is registered as http, so clients may loop",
                 "Repeat `uptier origin set` with port 443 and `--scheme https`.");
  }

  std::optional<Finding> Diagnose(const Visit& visit, const VisitResult& result) const {
    if (result.end == End::kNotTried) {
      return About(visit, Severity::kWarning, "was not checked: " + result.error,
                   "Check tiers.bind_address in agent.toml.");
    }
    if (result.end == End::kRefused || result.end == End::kUnreachable)
      return ClosedPort(visit, result);
    if (result.chain.empty() && (result.end != End::kAnswered || result.status == 400)) {
      if (std::optional<Finding> finding = WrongScheme(visit)) return finding;
    }
    if (result.end == End::kAnswered) return DoubtfulAnswer(visit, result);
    if (result.end == End::kNoHandshake) {
      return About(visit, Severity::kFault, "completes no TLS handshake for " + visit.name,
                   "Check the port, and name a site that it has with `uptier origin set --sni`.");
    }
    return About(visit, Severity::kFault,
                 absl::StrCat("takes connections, but gives no HTTP answer (", result.error, ")"),
                 "Check that this is the web server's port, and see the origin's log.");
  }

  const std::optional<IpAddress> from_;
  const edge::TrustStore trusted_;
  const Context& context_;
};

// Returns the site with those of its servers that the guard allows, or nullopt if there is none.
std::optional<edge::SiteView> ReadUsable(const v1::Site& site, const AddressGuard& guard,
                                         Findings& findings) {
  Warnings refused;
  std::optional<edge::SiteView> view = edge::ReadSite(site, guard, refused);
  if (const std::vector<std::string> lines = refused.Lines(); !lines.empty()) {
    findings.Fault(Check::kOrigins, site.hostname(), lines.front(),
                   "Register another address, or list this one in the service's origins.allow.");
  } else if (view && view->servers.empty()) {
    findings.Fault(Check::kOrigins, site.hostname(), "it has no address that this PoP can use",
                   "`uptier origin get` says why. New addresses wait until witnesses reach them.");
  }
  return view && !view->servers.empty() ? view : std::nullopt;
}

}  // namespace

std::vector<ChosenOrigin> CheckOrigins(const edge::HeldPlan& plan,
                                       const edge::RenderSettings& settings, const Context& context,
                                       Findings& findings) {
  const AddressGuard guard = FromProto(plan.fleet.address_rules()).value_or(AddressGuard());
  std::vector<std::string> registered;
  std::vector<edge::SiteView> sites;
  size_t left_out = 0;
  size_t closed = 0;
  for (const auto& [hostname, site] : plan.sites) {
    if (!context.Selects(hostname)) continue;
    registered.push_back(hostname);
    if (site->relayed() || site->refused()) {
      ++closed;
    } else if (context.hostnames.empty() && sites.size() == context.limit) {
      ++left_out;
    } else if (std::optional<edge::SiteView> view = ReadUsable(*site, guard, findings)) {
      sites.push_back(*std::move(view));
    }
  }
  CheckSelection(registered, left_out, context, findings);

  std::vector<ChosenOrigin> chosen;
  std::vector<std::pair<const edge::SiteView*, const edge::Backend*>> servers;
  for (const edge::SiteView& site : sites) {
    chosen.push_back({site.hostname, site.zone});
    for (const edge::Backend& server : site.servers) {
      servers.emplace_back(&site, &server);
      chosen.back().addresses.push_back(server.address.ToString());
    }
  }
  const OriginChecker checker(settings, context);
  AddFromEach(servers.size(), findings,
              [&](size_t i) { return checker.Try(*servers[i].first, *servers[i].second); });
  std::string summary = Count(sites.size(), "origin") + " answered";
  if (closed > 0) absl::StrAppend(&summary, ", and this PoP may not connect to ", closed, " more");
  findings.Pass(Check::kOrigins, summary);
  return chosen;
}

void CheckSelection(const std::vector<std::string>& registered, size_t left_out,
                    const Context& context, Findings& findings) {
  for (const std::string& hostname : context.hostnames) {
    if (std::ranges::count(registered, hostname) == 0) {
      findings.Fault(Check::kNames, hostname, "it is not registered, or not yet in use",
                     "Register it with `uptier origin set`. A node learns of a new origin once "
                     "witnesses have reached it: `uptier doctor --fleet` tries it before then.");
    }
  }
  if (context.hostnames.empty() && registered.empty()) {
    findings.Warn(Check::kOrigins, "", "no origin is registered",
                  "Register one with `uptier origin set`.");
  }
  if (left_out > 0) {
    findings.Warn(Check::kOrigins, "", "not checked: " + Count(left_out, "more origin"),
                  "Raise --limit, or name them with --origin.");
  }
}

}  // namespace uptier::doctor
