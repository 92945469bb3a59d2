// The messages and errors that the handlers of hints and zone settings share.

#pragma once

#include <string>

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "proto/convert/convert.h"
#include "store/zones.h"
#include "uptier/v1/hints.pb.h"

namespace uptier::api {

inline v1::Hint HintToProto(const StoredHint& hint) {
  v1::Hint message = uptier::HintToProto(hint.origin, hint.region);
  *message.mutable_modified_on() = ToProto(hint.modified);
  return message;
}

inline v1::Switch SettingToProto(const StoredSetting& value) {
  v1::Switch message;
  message.set_enabled(value.enabled);
  if (value.modified != absl::UnixEpoch()) *message.mutable_modified_on() = ToProto(value.modified);
  return message;
}

inline absl::Status NoSuchHint(const OriginId& origin) {
  return absl::NotFoundError(
      absl::StrCat("zone ", origin.zone.name(), " has no hint for ", origin.name()));
}

inline absl::Status CheckSettingName(string_view name) {
  if (name == kTieredCaching || name == kSmartTopology || name == kRegionalTier)
    return absl::OkStatus();
  return BadInput(Quote(name), " is not a zone setting: use ", kTieredCaching, ", ", kSmartTopology,
                  " or ", kRegionalTier);
}

}  // namespace uptier::api
