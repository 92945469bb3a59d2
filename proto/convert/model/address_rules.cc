#include "proto/convert/model/address_rules.h"

namespace uptier {

v1::AddressRules ToProto(const AddressGuard& guard) {
  v1::AddressRules message;
  for (const IpPrefix& prefix : guard.allowed()) message.add_allowed(prefix.ToString());
  for (const IpPrefix& prefix : guard.own()) message.add_own(prefix.ToString());
  return message;
}

absl::StatusOr<AddressGuard> FromProto(const v1::AddressRules& message) {
  ASSIGN_OR_RETURN(std::vector<IpPrefix> allowed, ParseEach(message.allowed(), IpPrefix::Parse));
  ASSIGN_OR_RETURN(std::vector<IpPrefix> own, ParseEach(message.own(), IpPrefix::Parse));
  return AddressGuard(std::move(allowed), std::move(own));
}

}  // namespace uptier
