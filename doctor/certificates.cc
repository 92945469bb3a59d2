#include "doctor/certificates.h"

#include <unistd.h>

#include <cerrno>

#include "base/web_names.h"
#include "doctor/agent_notes.h"

namespace uptier::doctor {
namespace {

// Returns the file's text, or nullopt and a finding.
std::optional<std::string> ReadOrReport(string_view subject, const std::string& file,
                                        Findings& findings) {
  const absl::StatusOr<std::string> text = ReadSmallFile(file);
  if (text.ok()) return *text;
  if (access(file.c_str(), R_OK) != 0 && errno == EACCES) {
    findings.Warn(Check::kCertificates, subject,
                  absl::StrCat("not checked: ", text.status().message()), "Run this as root.");
  } else {
    findings.Fault(Check::kCertificates, subject, text.status().message(),
                   "Put the file there, or correct its path.");
  }
  return std::nullopt;
}

}  // namespace

std::vector<Finding> CertificateFindings(const CertificateHolder& holder, string_view chain,
                                         const std::string& name, const edge::TrustStore* trusted,
                                         absl::Time now) {
  using Kind = edge::CertificateProblem::Kind;
  std::vector<Finding> found;
  for (const auto& [kind, text] : edge::FindCertificateProblems(chain, name, trusted, now)) {
    string_view remedy = "Install a current certificate there, and reload its server.";
    if (kind == Kind::kName) remedy = holder.name_remedy;
    if (kind == Kind::kAuthority) remedy = holder.authority_remedy;
    found.push_back(
        {holder.check, kind == Kind::kExpiresSoon ? Severity::kWarning : Severity::kFault,
         holder.subject, absl::StrCat(holder.certificate, " ", text), std::string(remedy)});
  }
  return found;
}

void CheckOwnCertificates(const edge::AgentConfig& config, absl::Time now, Findings& findings) {
  const edge::RenderSettings& render = config.render;
  const bool can_use_tls =
      config.witness.empty() && (render.uses_nginx() || render.uses_trafficserver());
  for (const auto& [setting, file] :
       {std::pair("tiers.certificate", render.tier_certificate),
        {"tiers.private_key", render.tier_private_key},
        {"tiers.ca_file", render.tier_ca_file},
        {"service.certificate", config.service.certificate},
        {"service.private_key", config.service.private_key},
        {"service.ca_file", config.service.ca_file},
        {"origins.ca_file", can_use_tls ? render.origin_ca_file : ""}}) {
    if (!file.empty()) ReadOrReport(setting, file, findings);
  }
  for (const std::string& note : edge::TierCertificateWarnings(config, now))
    findings.Add(FindingOfNote("", note));
  for (const std::string& note : edge::ServiceCertificateWarnings(config, now))
    findings.Add(FindingOfNote("", note));
  if (can_use_tls && !render.tier_tls()) {
    findings.Warn(Check::kCertificates, "",
                  "there is no tiers.certificate, so traffic between nodes is not encrypted",
                  "Fill in [tiers] on every node, unless the nodes share a private network.");
  }
  findings.Pass(Check::kCertificates, render.tier_tls() || !config.service.certificate.empty()
                                          ? "this node's certificates are in order"
                                          : "this node has no certificate");
}

void CheckServiceCertificate(const edge::ConnectionOptions& service, const Context& context,
                             Findings& findings) {
  const bool wants_tls = service.tls || !service.ca_file.empty() || !service.certificate.empty();
  for (const Endpoint& server :
       edge::ParseServers(service.server).value_or(std::vector<Endpoint>())) {
    if (server.is_loopback() && !wants_tls) continue;
    const VisitResult result = context.visit({.server = server, .tls = true, .name = server.host});
    if (result.chain.empty()) {
      findings.Warn(Check::kService, server.ToString(),
                    "its certificate was not checked: " + result.error,
                    "Check that the service runs there, with tls.certificate set.");
      continue;
    }
    const edge::TrustStore trusted(service.ca_file);
    const CertificateHolder holder = {
        Check::kCertificates, server.ToString(), "the service's certificate",
        "Call the service by a name that its certificate has, or add this name to the certificate.",
        "Give the service's authority as service.ca_file in agent.toml, or as --ca-file."};
    for (Finding& finding :
         CertificateFindings(holder, result.chain, server.host, &trusted, context.clock.Now()))
      findings.Add(std::move(finding));
  }
}

void CheckSiteCertificate(const std::string& hostname, const std::vector<std::string>& files,
                          absl::Time now, Findings& findings) {
  for (const std::string& file : files) {
    const std::optional<std::string> chain = ReadOrReport(hostname, file, findings);
    if (!chain) continue;
    const CertificateHolder holder = {Check::kCertificates, hostname, file,
                                      "Give clients a certificate that has this name."};
    for (Finding& finding :
         CertificateFindings(holder, *chain, RequestableName(hostname), nullptr, now))
      findings.Add(std::move(finding));
  }
}

}  // namespace uptier::doctor
