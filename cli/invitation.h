// The word that `uptier node invite` prints and `uptier join` takes.

#pragma once

#include <string>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "base/os/certificates.h"
#include "base/status.h"
#include "base/text.h"

namespace uptier {

struct InvitationWord {
  std::string secret;
  // The only authority that the node trusts for the service, in PEM. Empty for the system's.
  std::string authority;

  std::string ToString() const {
    return authority.empty() ? secret : secret + "." + absl::WebSafeBase64Escape(authority);
  }

  static absl::StatusOr<InvitationWord> Parse(string_view text) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(Trim(text), absl::MaxSplits('.', 1));
    InvitationWord word = {parts.first};
    if (word.secret.starts_with("uptier_") &&
        absl::WebSafeBase64Unescape(parts.second, &word.authority) &&
        (!absl::StrContains(text, '.') || ReadCertificate(word.authority).ok()))
      return word;
    return BadInput("the invitation is not whole: copy all of what `uptier node invite` printed");
  }
};

}  // namespace uptier
