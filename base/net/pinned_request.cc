#include "base/net/pinned_request.h"

#include <algorithm>

namespace uptier {
namespace {

size_t StopAtBody(char* /*data*/, size_t /*one*/, size_t /*size*/, void* /*state*/) { return 0; }

}  // namespace

PinnedRequest::PinnedRequest(const std::string& url, const Endpoint& destination,
                             absl::Duration timeout, const std::string& ca_file)
    : handle_(NewCurlHandle()),
      destination_(curl_slist_append(nullptr, ("::" + destination.ToString()).c_str())) {
  curl_easy_setopt(handle_, CURLOPT_URL, url.c_str());
  curl_easy_setopt(handle_, CURLOPT_CONNECT_TO, destination_);
  curl_easy_setopt(handle_, CURLOPT_PROXY, "");
  curl_easy_setopt(handle_, CURLOPT_TIMEOUT_MS,
                   std::max<long>(1, absl::ToInt64Milliseconds(timeout)));
  curl_easy_setopt(handle_, CURLOPT_WRITEFUNCTION, StopAtBody);
  // HTTP/2's settings arrive early, and would be timed in place of the answer.
  curl_easy_setopt(handle_, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_1_1);
  if (!ca_file.empty()) curl_easy_setopt(handle_, CURLOPT_CAINFO, ca_file.c_str());
}

PinnedRequest::~PinnedRequest() {
  curl_easy_cleanup(handle_);
  curl_slist_free_all(destination_);
  curl_slist_free_all(headers_);
}

void PinnedRequest::AddHeader(const std::string& line) {
  headers_ = curl_slist_append(headers_, line.c_str());
  curl_easy_setopt(handle_, CURLOPT_HTTPHEADER, headers_);
}

long PinnedRequest::status() const {
  long status = 0;
  curl_easy_getinfo(handle_, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

int PinnedRequest::system_error() const {
  long error = 0;
  curl_easy_getinfo(handle_, CURLINFO_OS_ERRNO, &error);
  return static_cast<int>(error);
}

}  // namespace uptier
