// The output of `uptier lookup`.

#pragma once

#include <ostream>
#include <span>

#include "ipranges/range_table.h"
#include "report/table.h"

namespace uptier {

// Prints the prefix, the region and the place that `ranges` has for each address.
void PrintLookups(const RangeTable& ranges, std::span<const IpAddress> addresses, Format format,
                  std::ostream& out);

}  // namespace uptier
