// Tells a customer of a switch, signed as Standard Webhooks specifies.

#pragma once

#include <string>

#include "absl/synchronization/notification.h"
#include "model/named_origin.h"
#include "service/config/setup.h"
#include "store/sql/database.h"

namespace uptier {

// "whsec_" and a key in Base64. It follows from the zone, the hostname and the URL, so it is in no
// exported file, and a new URL gives a new one.
absl::StatusOr<std::string> WebhookSecret(Database& db, const Registration& registration);

struct WebhookCall {
  std::string type;  // Such as "origin.failover".
  int64_t episode;   // The id of its event.
  std::string evidence;
  std::string secret;
  absl::Time now;
};

// OK if the customer acknowledges with a 2xx status. A call that is repeated has the same id.
absl::Status CallWebhook(const NamedOrigin& origin, const WebhookCall& call, const Setup& setup,
                         const AddressGuard& guard, const absl::Notification& stop);

}  // namespace uptier
