#include "edge/agent/certificate_check.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <optional>

#include "absl/cleanup/cleanup.h"
#include "base/ip.h"
#include "base/os/certificates.h"
#include "base/timestamp.h"
#include "base/web_names.h"

namespace uptier::edge {
namespace {

using ProblemKind = CertificateProblem::Kind;

constexpr absl::Duration kLongestExpiryNotice = absl::Hours(21 * 24);
constexpr int kNoticesPerLifetime = 5;

struct FreeChain {
  void operator()(STACK_OF(X509) * chain) const { sk_X509_pop_free(chain, X509_free); }
};
using CertificateChain = std::unique_ptr<STACK_OF(X509), FreeChain>;

using Buffer = std::unique_ptr<BIO, decltype(&BIO_free)>;

// Verification needs OpenSSL's own objects, which base/os/certificates.h keeps to itself.
CertificateChain ReadChain(const std::string& pem) {
  const std::string certificates = CertificatesIn(pem).value_or("");
  const Buffer input(BIO_new_mem_buf(certificates.c_str(), -1), BIO_free);
  CertificateChain chain(sk_X509_new_null());
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr))
    sk_X509_push(chain.get(), next);
  return chain;
}

std::optional<CertificateProblem> DateProblem(const X509* certificate, absl::Time now) {
  const Buffer pem(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_X509(pem.get(), certificate);
  char* bytes = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(pem.get(), &bytes));
  const Certificate terms = ReadCertificate({bytes, size}).value_or(Certificate());
  const absl::Time start = terms.not_before;
  const absl::Time end = terms.not_after;
  if (end < now) return CertificateProblem{ProblemKind::kDates, "has expired"};
  if (now < start)
    return CertificateProblem{ProblemKind::kDates, "is not valid until " + FormatTimestamp(start)};
  if (end - now < std::min(kLongestExpiryNotice, (end - start) / kNoticesPerLifetime))
    return CertificateProblem{ProblemKind::kExpiresSoon, "expires at " + FormatTimestamp(end)};
  return std::nullopt;
}

bool IsForName(X509* certificate, const std::string& name) {
  return (IpAddress::TryParse(name)
              ? X509_check_ip_asc(certificate, name.c_str(), 0)
              : X509_check_host(certificate, name.data(), name.size(), 0, nullptr)) == 1;
}

// The dates are left out of the verification, so that each problem is told apart from the others.
std::optional<CertificateProblem> AuthorityProblem(const CertificateChain& chain,
                                                   const TrustStore& trusted, absl::Time now) {
  const std::unique_ptr<X509_STORE_CTX, decltype(&X509_STORE_CTX_free)> context(
      X509_STORE_CTX_new(), X509_STORE_CTX_free);
  X509_STORE_CTX_init(context.get(), trusted.get(), sk_X509_value(chain.get(), 0), chain.get());
  X509_STORE_CTX_set_flags(context.get(), X509_V_FLAG_NO_CHECK_TIME);
  if (X509_verify_cert(context.get()) != 1) {
    return CertificateProblem{
        ProblemKind::kAuthority,
        absl::StrCat("is not signed by an authority in ",
                     trusted.ca_file().empty() ? "the system's store" : trusted.ca_file(), " (",
                     X509_verify_cert_error_string(X509_STORE_CTX_get_error(context.get())), ")")};
  }
  const STACK_OF(X509)* verified = X509_STORE_CTX_get0_chain(context.get());
  for (int i = 1; i < sk_X509_num(verified); ++i) {
    if (const auto problem = DateProblem(sk_X509_value(verified, i), now))
      return CertificateProblem{problem->kind, "has an authority that " + problem->text};
  }
  return std::nullopt;
}

std::vector<std::string> OwnCertificateWarnings(string_view section, const std::string& file,
                                                const std::string& key_file,
                                                const std::string& name, const TrustStore* trusted,
                                                absl::Time now) {
  const absl::StatusOr<std::string> chain = ReadSmallFile(file);
  if (!chain.ok()) return {};
  std::vector<std::string> warnings;
  for (const CertificateProblem& problem : FindCertificateProblems(*chain, name, trusted, now)) {
    warnings.push_back(
        absl::StrCat(section, ".certificate ", problem.text,
                     problem.kind == ProblemKind::kName ? ", so peers pass this node over" : ""));
  }
  // A key that cannot be read is not known to be another's.
  if (!IsKeyOf(ReadSmallFile(key_file).value_or(""), *chain).value_or(true))
    warnings.push_back(absl::StrCat(section, ".certificate is not for ", section, ".private_key"));
  return warnings;
}

}  // namespace

TrustStore::TrustStore(std::string ca_file)
    : ca_file_(std::move(ca_file)), store_(X509_STORE_new(), X509_STORE_free) {
  ca_file_.empty() ? X509_STORE_set_default_paths(get())
                   : X509_STORE_load_file(get(), ca_file_.c_str());
  ERR_clear_error();
}

std::vector<CertificateProblem> FindCertificateProblems(string_view chain, const std::string& name,
                                                        const TrustStore* trusted, absl::Time now) {
  // The thread's next TLS call would take what is left in OpenSSL's queue for its own error.
  const absl::Cleanup clear_errors = [] { ERR_clear_error(); };
  const CertificateChain certificates = ReadChain(std::string(chain));
  if (sk_X509_num(certificates.get()) < 1)
    return {{ProblemKind::kMalformed, "is not a certificate in PEM"}};
  X509* leaf = sk_X509_value(certificates.get(), 0);
  std::vector<CertificateProblem> problems;
  if (const auto problem = DateProblem(leaf, now)) problems.push_back(*problem);
  if (!name.empty() && !IsForName(leaf, name))
    problems.push_back({ProblemKind::kName, "is not for the name " + name});
  if (trusted == nullptr) return problems;
  if (const auto problem = AuthorityProblem(certificates, *trusted, now))
    problems.push_back(*problem);
  return problems;
}

std::vector<std::string> TierCertificateWarnings(const AgentConfig& config, absl::Time now) {
  const RenderSettings& render = config.render;
  if (!render.tier_tls()) return {};
  const TrustStore trusted(render.tier_ca_file);
  return OwnCertificateWarnings("tiers", render.tier_certificate, render.tier_private_key,
                                DnsLabel(config.pop),
                                ReadSmallFile(render.tier_ca_file).ok() ? &trusted : nullptr, now);
}

// Only the service knows which names and authorities it accepts.
std::vector<std::string> ServiceCertificateWarnings(const AgentConfig& config, absl::Time now) {
  if (config.service.certificate.empty()) return {};
  return OwnCertificateWarnings("service", config.service.certificate, config.service.private_key,
                                "", nullptr, now);
}

}  // namespace uptier::edge
