// Turns what an agent says about its node into findings. The agent's *notes* are plain text, as
// `uptier agent --check` and `uptier node list` print them, and are known by their key words. That
// works for agents of every release.

#pragma once

#include "doctor/findings.h"

namespace uptier::doctor {

// Returns the finding for one note. A note that is not known is a warning.
Finding FindingOfNote(string_view subject, string_view note);

}  // namespace uptier::doctor
