// The released path of model/address_guard.h, kept for programs outside this repository.

#pragma once

#include "model/address_guard.h"
