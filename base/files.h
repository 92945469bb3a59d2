// The released path of base/os/files.h, kept for programs outside this repository.

#pragma once

#include "base/os/files.h"
