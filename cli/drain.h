// `uptier drain` and `uptier node drain`, which also say when the machines can be switched off.

#pragma once

#include "cli/command.h"

namespace uptier {

Command DrainPopCommand();
Command DrainNodeCommand();

}  // namespace uptier
