#include "engine/plan/decision.h"

namespace uptier {

string_view Name(Basis basis) {
  switch (basis) {
    case Basis::kRefused:
      return "refused";
    case Basis::kDirect:
      return "direct";
    case Basis::kParent:
      return "parent";
    case Basis::kPin:
      return "pin";
    case Basis::kHint:
      return "hint";
    case Basis::kBucket:
      return "bucket";
    case Basis::kPool:
      return "pool";
    case Basis::kProbe:
      return "probe";
    case Basis::kBackendProbe:
      return "backend-probe";
    case Basis::kRange:
      return "range";
    case Basis::kSpread:
      return "spread";
    case Basis::kVote:
      return "vote";
    case Basis::kGeography:
      return "geography";
  }
  return "";
}

}  // namespace uptier
