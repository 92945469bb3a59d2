// Renews the certificate of a node that has joined, each time with a new key.

#pragma once

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/status.h"

namespace uptier::edge {

// Returns the certificate that the service signs for a signing request.
using Signer = absl::FunctionRef<absl::StatusOr<std::string>(const std::string&)>;

// Replaces `file`, which holds a certificate and its key, if half of the certificate's life is
// over. Returns how soon to call again. A certificate that `uptier join` did not bring is left
// alone.
absl::Duration RenewWhenDue(const std::string& file, absl::Time now, Signer sign);

}  // namespace uptier::edge
