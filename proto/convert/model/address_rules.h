// Converts the address guard to and from a message, so that agents refuse what the service refuses.

#pragma once

#include "model/address_guard.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier {

v1::AddressRules ToProto(const AddressGuard& guard);
absl::StatusOr<AddressGuard> FromProto(const v1::AddressRules& message);

}  // namespace uptier
