// The certificates that a node holds, and those that servers show it.

#pragma once

#include <string>
#include <vector>

#include "doctor/context.h"
#include "edge/agent/certificate_check.h"
#include "edge/connection.h"

namespace uptier::doctor {

// Who has a certificate, as a finding tells it.
struct CertificateHolder {
  Check check;
  std::string subject;
  std::string certificate;  // Such as "the certificate at 192.0.2.1:443".
  // The remedies for a wrong name and for an unknown authority.
  string_view name_remedy;
  string_view authority_remedy;
};

// Returns a finding for each of the problems that FindCertificateProblems finds.
std::vector<Finding> CertificateFindings(const CertificateHolder& holder, string_view chain,
                                         const std::string& name, const edge::TrustStore* trusted,
                                         absl::Time now);

// Checks the certificates, keys and authorities that agent.toml names.
void CheckOwnCertificates(const edge::AgentConfig& config, absl::Time now, Findings& findings);

// Checks the certificate of each replica that `service` would speak TLS to.
void CheckServiceCertificate(const edge::ConnectionOptions& service, const Context& context,
                             Findings& findings);

// Checks the `files` of the certificates that clients get for `hostname`, but not their authority,
// since what clients trust is not known.
void CheckSiteCertificate(const std::string& hostname, const std::vector<std::string>& files,
                          absl::Time now, Findings& findings);

}  // namespace uptier::doctor
