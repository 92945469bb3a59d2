// The released path of model/inventory.h, kept for programs outside this repository.

#pragma once

#include "model/inventory.h"
