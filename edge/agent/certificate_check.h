// Finds what would make a TLS peer refuse a certificate, now or soon.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "edge/agent/config.h"

struct x509_store_st;

namespace uptier::edge {

// The authorities in one file, read once.
class TrustStore {
 public:
  // With no `ca_file`, it holds the system's. If the file cannot be read, it trusts nothing.
  explicit TrustStore(std::string ca_file);

  const std::string& ca_file() const { return ca_file_; }
  x509_store_st* get() const { return store_.get(); }

 private:
  std::string ca_file_;
  std::shared_ptr<x509_store_st> store_;
};

struct CertificateProblem {
  enum class Kind : uint8_t { kMalformed, kName, kAuthority, kDates, kExpiresSoon };

  Kind kind;
  std::string text;  // Words to follow the certificate's name, such as "has expired".
};

// Returns the problems of `chain`, which is PEM with the leaf first. An empty `name` or a null
// `trusted` is not checked. A certificate *expires soon* in the last fifth of its life, and at most
// 21 days before the end, by when one that renews by itself should have been replaced.
std::vector<CertificateProblem> FindCertificateProblems(string_view chain, const std::string& name,
                                                        const TrustStore* trusted, absl::Time now);

// Return the warnings about `tiers.certificate` and `service.certificate`. A file that cannot be
// read gives none, since its user says why, or may read it where this process may not.
std::vector<std::string> TierCertificateWarnings(const AgentConfig& config, absl::Time now);
std::vector<std::string> ServiceCertificateWarnings(const AgentConfig& config, absl::Time now);

}  // namespace uptier::edge
