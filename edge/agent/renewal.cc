#include "edge/agent/renewal.h"

#include <algorithm>

#include "base/os/certificates.h"
#include "base/os/files.h"
#include "base/os/log.h"
#include "base/timestamp.h"

namespace uptier::edge {
namespace {

constexpr absl::Duration kLongestRenewalCheck = absl::Minutes(10);
constexpr int kRenewalChecksInLifetime = 20;

bool IsOfJoinedNode(const Certificate& certificate) {
  return std::ranges::any_of(
      certificate.uris, [](const std::string& uri) { return uri.starts_with(kNodeUriPrefix); });
}

absl::Status Renew(const std::string& file, const std::string& ca_file, Signer sign) {
  ASSIGN_OR_RETURN(const std::string key, NewPrivateKey());
  v1::RenewCertificateRequest request;
  ASSIGN_OR_RETURN(*request.mutable_signing_request(), SigningRequest(key));
  ASSIGN_OR_RETURN(const v1::RenewCertificateResponse renewed, sign(request));
  ASSIGN_OR_RETURN(const bool matches, IsKeyOf(key, renewed.certificate()));
  if (!matches) return absl::InternalError("the service certified another key");
  // The authorities come first, since it is the new certificate that reloads nginx.
  if (!ca_file.empty()) RETURN_IF_ERROR(WriteFile(ca_file, renewed.pop_ca(), Access::kEveryone));
  // One file holds both, so that no crash leaves a certificate beside the wrong key.
  return WriteFile(file, renewed.certificate() + key, Access::kOwner);
}

}  // namespace

absl::Duration RenewWhenDue(const std::string& file, const std::string& ca_file, absl::Time now,
                            Signer sign) {
  const absl::StatusOr<Certificate> held = ReadCertificate(ReadSmallFile(file).value_or(""));
  if (!held.ok() || !IsOfJoinedNode(*held)) return kLongestRenewalCheck;
  const absl::Duration lifetime = held->not_after - held->not_before;
  if (now >= held->not_before + lifetime / 2) {
    const absl::Status status =
        now > held->not_after
            ? absl::FailedPreconditionError("it has expired: invite this node, and join again")
            : Renew(file, ca_file, sign);
    status.ok() ? Log(Level::kInfo, "certificate.renewed")
                : Log(Level::kError, "certificate.not_renewed",
                      {{"error", status.message()}, {"expires", FormatTimestamp(held->not_after)}});
  }
  return std::clamp(lifetime / kRenewalChecksInLifetime, absl::Seconds(1), kLongestRenewalCheck);
}

}  // namespace uptier::edge
