// The set-up that every use of libcurl shares.

#pragma once

#include <curl/curl.h>

#include "absl/synchronization/notification.h"

namespace uptier {

// Returns a new handle, which the caller must clean up. Returns null if libcurl cannot start, and
// every libcurl call on a null handle fails.
CURL* NewCurlHandle();

// Ends the transfer with CURLE_ABORTED_BY_CALLBACK soon after `stop` is notified.
void AbortWhenNotified(CURL* handle, const absl::Notification& stop);

}  // namespace uptier
