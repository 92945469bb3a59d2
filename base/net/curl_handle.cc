#include "base/net/curl_handle.h"

namespace uptier {
namespace {

int OnTick(void* stop, curl_off_t /*expected*/, curl_off_t /*received*/, curl_off_t /*to_send*/,
           curl_off_t /*sent*/) {
  return static_cast<const absl::Notification*>(stop)->HasBeenNotified() ? 1 : 0;
}

}  // namespace

CURL* NewCurlHandle() {
  static const CURLcode kInitialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURL* handle = kInitialised == CURLE_OK ? curl_easy_init() : nullptr;
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "uptier");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  return handle;
}

void AbortWhenNotified(CURL* handle, const absl::Notification& stop) {
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, OnTick);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &stop);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
}

}  // namespace uptier
