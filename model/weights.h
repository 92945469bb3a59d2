// The weights that the operator gives to origins.

#pragma once

#include <map>

#include "model/origin_id.h"

namespace uptier {

// How much of a PoP's capacity each origin takes, by address or hostname, with no zone. An origin
// that is not listed takes 1, or a weight that follows its traffic: see
// engine/stability/capacity.cc.
using Weights = std::map<OriginId, double>;

}  // namespace uptier
