#include "base/net/http_get.h"

#include <array>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "base/net/curl_handle.h"

namespace uptier {
namespace {

constexpr long kConnectSeconds = 15;
constexpr long kStallSeconds = 30;
constexpr long kTotalSeconds = 600;
constexpr long kMaxRedirects = 5;

struct Transfer {
  const GetRequest& request;
  GetReply reply;
};

size_t OnHeader(char* data, size_t /*one*/, size_t size, void* state) {
  std::map<std::string, std::string>& headers = static_cast<Transfer*>(state)->reply.headers;
  const string_view line(data, size);
  if (absl::StartsWith(line, "HTTP/")) headers.clear();  // Drops the headers of a redirect.
  if (const size_t colon = line.find(':'); colon != string_view::npos) {
    headers[absl::AsciiStrToLower(line.substr(0, colon))] =
        std::string(absl::StripAsciiWhitespace(line.substr(colon + 1)));
  }
  return size;
}

size_t OnBody(char* data, size_t /*one*/, size_t size, void* state) {
  auto& [request, reply] = *static_cast<Transfer*>(state);
  if (reply.body.size() + size > request.max_bytes) return 0;
  reply.body.append(data, size);
  if (request.on_progress) request.on_progress(reply.body.size());
  return size;
}

absl::Status Classify(CURLcode code, string_view detail, size_t max_bytes) {
  const string_view cause = detail.empty() ? curl_easy_strerror(code) : detail;
  switch (code) {
    case CURLE_OK:
      return absl::OkStatus();
    case CURLE_ABORTED_BY_CALLBACK:
      return absl::CancelledError("stopped");
    case CURLE_WRITE_ERROR:
      return BadInput("the file is larger than the limit of ", max_bytes >> 20, " MiB");
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return BadInput(cause, " (for a private authority, give its certificate as the CA file)");
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
    case CURLE_TOO_MANY_REDIRECTS:
      return BadInput(cause);
    default:
      return absl::UnavailableError(cause);
  }
}

}  // namespace

std::string GetReply::Header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

GetReply HttpGet(const GetRequest& request) {
  CURL* curl = NewCurlHandle();
  if (curl == nullptr) return {.transfer = absl::InternalError("libcurl cannot start")};
  curl_slist* headers = nullptr;
  const absl::Cleanup release = [&] {
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
  };
  for (const std::string& header : request.headers) {
    headers = curl_slist_append(headers, header.c_str());
  }

  Transfer transfer = {request};
  std::array<char, CURL_ERROR_SIZE> detail{};
  const bool secure = absl::StartsWithIgnoreCase(request.url, "https:");
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, secure ? "https" : "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, kMaxRedirects);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT, kTotalSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kStallSeconds);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, OnHeader);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, OnBody);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  AbortWhenNotified(curl, *request.stop);
  if (!request.ca_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, request.ca_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }

  const CURLcode code = curl_easy_perform(curl);
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  transfer.reply.status = static_cast<int>(status);
  transfer.reply.transfer = Classify(code, detail.data(), request.max_bytes);
  return std::move(transfer.reply);
}

}  // namespace uptier
