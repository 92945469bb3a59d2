#include "service/api/query.h"

namespace uptier {

absl::StatusOr<Query> Query::Parse(string_view ip, string_view zone, string_view pop,
                                   const Plan& plan) {
  Query query;
  ASSIGN_OR_RETURN(query.origin, OriginId::Parse(ip, zone));
  if (query.origin.named()) {
    const NamedOrigin* covering = plan.overrides().origins.FindCovering(query.origin);
    ASSIGN_OR_RETURN(query.origin, covering != nullptr ? covering->id() : plan.Identify(ip, zone));
  }
  if (!pop.empty()) {
    ASSIGN_OR_RETURN(query.edge, plan.pops().Require(pop));
  }
  return query;
}

}  // namespace uptier
