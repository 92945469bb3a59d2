// Calls a customer's webhook about an origin's switch. Calls are signed as the Standard Webhooks
// specification says.

#pragma once

#include <string>

#include "absl/synchronization/notification.h"
#include "model/named_origin.h"
#include "service/config/setup.h"
#include "store/sql/database.h"

namespace uptier {

// Returns the webhook's signing secret: "whsec_" and a key in Base64. It is derived from a key in
// the database and from the zone, the hostname and the URL. So it is in no exported file, and a new
// URL gets a new secret.
absl::StatusOr<std::string> WebhookSecret(Database& db, const Registration& registration);

struct WebhookCall {
  std::string type;  // Such as "origin.failover".
  int64_t episode;   // The id of the switch's event.
  std::string evidence;
  std::string secret;
  absl::Time now;
};

// Sends `call` to the origin's webhook. Returns OK if the customer acknowledges with a 2xx status.
// A repeated call has the same webhook-id.
absl::Status CallWebhook(const NamedOrigin& origin, const WebhookCall& call, const Setup& setup,
                         const AddressGuard& guard, const absl::Notification& stop);

}  // namespace uptier
