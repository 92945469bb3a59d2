#include "doctor/peers.h"

#include "base/text.h"
#include "doctor/certificates.h"

namespace uptier::doctor {
namespace {

class PeerChecker {
 public:
  PeerChecker(const edge::View& fleet, const edge::RenderSettings& settings, const Context& context)
      : self_(*fleet.self), settings_(settings), context_(context) {
    if (settings.tier_tls()) trusted_.emplace(settings.tier_ca_file);
  }

  std::vector<Finding> Try(const edge::Peer& peer) const {
    const Visit visit = {.server = {peer.backend.address.ToString(), peer.backend.port},
                         .tls = settings_.tier_tls(),
                         .name = peer.pop,
                         .host_header = "check.uptier",
                         .path = "/",
                         .from = IpAddress::TryParse(settings_.bind_address),
                         .certificate = settings_.tier_certificate,
                         .private_key = settings_.tier_private_key};
    const VisitResult result = context_.visit(visit);
    std::vector<Finding> found;
    if (!result.chain.empty() && trusted_) {
      found = CertificateFindings(
          {Check::kPeers, peer.name, "the certificate on its tier port",
           "Give that node a certificate for its PoP.",
           "Give every node the same authorities in tiers.ca_file, and a certificate from one."},
          result.chain, peer.pop, &*trusted_, context_.clock.Now());
    }
    // Behind NAT, a node may not reach or know itself at its enrolled address.
    if (peer != self_ || result.end == End::kRefused) {
      if (std::optional<Finding> finding = Diagnose(peer, visit, result))
        found.push_back(*std::move(finding));
    }
    // A drained node may be switched off, and no miss goes to it.
    for (Finding& finding : found) {
      if (peer.drained) finding.severity = Severity::kWarning;
    }
    return found;
  }

 private:
  using End = VisitResult::End;

  bool SpeaksTls(Visit visit) const {
    visit.tls = true;
    visit.path.clear();
    return !context_.visit(visit).chain.empty();
  }

  std::optional<Finding> Diagnose(const edge::Peer& peer, const Visit& visit,
                                  const VisitResult& result) const {
    const auto fault = [&](string_view text, string_view remedy) {
      return Finding{Check::kPeers, Severity::kFault, peer.name,
                     absl::StrCat(visit.server.ToString(), " ", text), std::string(remedy)};
    };
    const std::string own_address = self_.backend.address.ToString();
    switch (result.end) {
      case End::kNotTried:
        return Finding{Check::kPeers, Severity::kWarning, peer.name, "not checked: " + result.error,
                       "Run this as root, and check [tiers] in agent.toml."};
      case End::kRefused:
        return fault("refuses connections",
                     "Start that node's cache, or let this port through its firewall. If its tier "
                     "port is another, correct it with `uptier node add`. This is to be expected "
                     "while its PoP is drained for maintenance.");
      case End::kUnreachable:
        return fault(absl::StrCat("cannot be reached (", result.error, ")"),
                     absl::StrCat("Let TCP from ", own_address, " through to port ",
                                  visit.server.port, ", in every firewall on the way."));
      case End::kNoHandshake:
        return fault("does not speak TLS 1.3, or is hung",
                     "Fill in [tiers] on every node or on none, and check that the port is the "
                     "node's tier port.");
      case End::kSilent:
        return fault("takes connections, but does not answer", "Restart that node's cache.");
      case End::kHungUp:
      case End::kAnswered:
        break;
    }
    // Varnish and Traffic Server turn a stranger away with 403, and nginx hangs up.
    if (result.end == End::kAnswered && result.status != 403 && result.status != 400)
      return std::nullopt;
    if (!visit.tls && SpeaksTls(visit))
      return fault("speaks TLS, and this node does not", "Fill in [tiers] in agent.toml.");
    return fault("does not take this node for a peer",
                 absl::StrCat("Connections must come from ", own_address,
                              ", which tiers.bind_address can ensure, with a certificate that the "
                              "peer trusts. Run `uptier doctor` there too."));
  }

  const edge::Peer& self_;
  const edge::RenderSettings& settings_;
  const Context& context_;
  std::optional<edge::TrustStore> trusted_;
};

}  // namespace

void CheckPeers(const edge::View& fleet, const edge::RenderSettings& settings,
                const Context& context, Findings& findings) {
  if (!fleet.self) return;
  const PeerChecker checker(fleet, settings, context);
  AddFromEach(fleet.peers.size(), findings, [&](size_t i) { return checker.Try(fleet.peers[i]); });
  if (fleet.peers.size() < 2) {
    findings.Warn(Check::kPeers, "", "no other node is enrolled, so there is no upper tier to ask",
                  "Add a node in another PoP.");
  }
  findings.Pass(Check::kPeers,
                absl::StrCat("this node is let in by ", Count(fleet.peers.size() - 1, "peer")));
}

}  // namespace uptier::doctor
