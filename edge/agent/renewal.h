// Renews the certificate of a node that has joined, each time with a new key.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/status.h"
#include "uptier/v1/enrolment.pb.h"

namespace uptier::edge {

// Returns the service's answer to a request.
using Signer = absl::FunctionRef<absl::StatusOr<v1::RenewCertificateResponse>(
    const v1::RenewCertificateRequest&)>;

// Replaces `file`, which holds a certificate and its key, if half of the certificate's life is
// over. It then also replaces the peers' authorities in `ca_file`, unless that is empty. Returns
// how soon to call again. A certificate that `uptier join` did not bring is left alone.
absl::Duration RenewWhenDue(const std::string& file, const std::string& ca_file, absl::Time now,
                            Signer sign);

}  // namespace uptier::edge
