// The released path of model/zone.h, kept for programs outside this repository.

#pragma once

#include "model/zone.h"
