#include "model/origin_id.h"

#include "base/text.h"
#include "base/web_names.h"

namespace uptier {

absl::StatusOr<OriginId> OriginId::Parse(string_view name, string_view zone) {
  if (name.empty()) return BadInput("ip is required");
  OriginId origin;
  if (LooksLikeHostname(name) || IsWildcard(name)) {
    ASSIGN_OR_RETURN(origin.hostname, ParseSiteName(name));
  } else {
    ASSIGN_OR_RETURN(origin.address, ParseOriginAddress(name));
  }
  ASSIGN_OR_RETURN(origin.zone, Zone::ParseOptional(zone));
  return origin;
}

std::string OriginId::ToString() const {
  return zone.empty() ? name() : absl::StrCat(FoldCase(zone.name()), "/", name());
}

}  // namespace uptier
