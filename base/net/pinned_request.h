// An HTTP request to an address that the caller has checked. Whatever name the URL has, it is never
// looked up. No proxy is used, no redirect is followed, and no body is read.

#pragma once

#include <string>

#include "absl/time/time.h"
#include "base/endpoint.h"
#include "base/net/curl_handle.h"

namespace uptier {

class PinnedRequest {
 public:
  // With no `ca_file`, the system's authorities are trusted.
  PinnedRequest(const std::string& url, const Endpoint& destination, absl::Duration timeout,
                const std::string& ca_file);
  PinnedRequest(const PinnedRequest&) = delete;
  PinnedRequest& operator=(const PinnedRequest&) = delete;
  ~PinnedRequest();

  // Adds a header, written as "Name: value".
  void AddHeader(const std::string& line);

  // Returns the libcurl handle, with which to set further options and run the request. Returns null
  // if libcurl cannot start, and every libcurl call on a null handle fails.
  CURL* handle() const { return handle_; }

  // Returns the HTTP status, or 0 until a response has come.
  long status() const;

  // Returns the errno of a failed connection, or 0.
  int system_error() const;

 private:
  CURL* handle_;
  curl_slist* destination_;
  curl_slist* headers_ = nullptr;
};

}  // namespace uptier
