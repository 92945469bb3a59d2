// The purged URLs of a site, as rendered configuration looks them up.

#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "base/purge/purge_key.h"
#include "model/named_origin.h"

namespace uptier::edge {

// Returns the newest generation of each purged URL, by its decoded path. A URL that has none is
// left out.
std::map<std::string, uint64_t> ByDecodedPath(const Purges& purges);

}  // namespace uptier::edge
