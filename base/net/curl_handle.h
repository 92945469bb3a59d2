// What every use of libcurl shares.

#pragma once

#include <curl/curl.h>

#include "absl/synchronization/notification.h"

namespace uptier {

// Null if libcurl cannot start, and then every call on it fails. It is the caller's to clean up.
CURL* NewCurlHandle();

// Ends the transfer with CURLE_ABORTED_BY_CALLBACK soon after `stop` is notified.
void AbortWhenNotified(CURL* handle, const absl::Notification& stop);

}  // namespace uptier
