// Looks through the operator's main VCL for what keeps misses from their upper tier.

#pragma once

#include "doctor/findings.h"

namespace uptier::doctor {

// `vcl` is the text of `file`, which Varnish has compiled. Its includes are not read.
void CheckVcl(string_view file, string_view vcl, Findings& findings);

}  // namespace uptier::doctor
