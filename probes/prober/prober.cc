#include "probes/prober/prober.h"

#include <curl/curl.h>

#include <algorithm>

#include "absl/time/clock.h"
#include "base/endpoint.h"
#include "base/net/pinned_request.h"
#include "base/net/tcp.h"
#include "base/os/digest.h"
#include "base/web_names.h"

namespace uptier {
namespace {

constexpr absl::Duration kConnectTimeout = absl::Seconds(2);
constexpr absl::Duration kRequestTimeout = absl::Seconds(5);

float MsUntil(CURL* curl, CURLINFO moment) {
  curl_off_t microseconds = 0;
  curl_easy_getinfo(curl, moment, &microseconds);
  return static_cast<float>(microseconds) / 1000;
}

}  // namespace

absl::Status TimedRequest::Check() const {
  RETURN_IF_ERROR(ParseHostname(host_header).status());
  if (!sni.empty()) RETURN_IF_ERROR(ParseHostname(sni).status());
  return CheckUrlPath(path);
}

std::optional<float> TimeConnect(IpAddress address, std::span<const uint16_t> ports,
                                 std::optional<IpAddress> from) {
  for (const uint16_t port : ports) {
    const absl::StatusOr<TcpConnection> connection =
        TcpConnection::Open(address, port, kConnectTimeout, from);
    if (absl::IsResourceExhausted(connection.status())) return std::nullopt;
    if (connection.ok())
      return absl::ToDoubleMilliseconds(
          connection->HandshakeRoundTrip().value_or(absl::ZeroDuration()));
  }
  return 0;
}

void ConnectFrom(std::optional<IpAddress> from, IpAddress address, const PinnedRequest& request) {
  if (from && from->is_v4() == address.is_v4())
    curl_easy_setopt(request.handle(), CURLOPT_INTERFACE, ("host!" + from->ToString()).c_str());
}

absl::StatusOr<std::unique_ptr<PinnedRequest>> Uncached(IpAddress address,
                                                        const TimedRequest& request,
                                                        absl::Duration timeout,
                                                        const std::string& ca_file) {
  ASSIGN_OR_RETURN(const std::string nonce, RandomHex(8));
  const std::string url =
      absl::StrCat(request.sni.empty() ? "http://" + request.host_header : "https://" + request.sni,
                   request.path, "?uptier-probe=", nonce);
  auto get = std::make_unique<PinnedRequest>(url, Endpoint{address.ToString(), request.port},
                                             timeout, ca_file);
  curl_easy_setopt(get->handle(), CURLOPT_USERAGENT, "uptier-probe");
  get->AddHeader("Host: " + request.host_header);
  get->AddHeader("Cache-Control: no-cache");
  return get;
}

absl::StatusOr<FirstByte> TimeFirstByte(IpAddress address, const TimedRequest& request,
                                        const std::string& ca_file, std::optional<IpAddress> from) {
  ASSIGN_OR_RETURN(const std::unique_ptr<PinnedRequest> get,
                   Uncached(address, request, kRequestTimeout, ca_file));
  ConnectFrom(from, address, *get);
  CURL* curl = get->handle();

  // libcurl's own figure would count TLS 1.3's session tickets as the first byte.
  std::optional<absl::Time> first_header;
  const curl_write_callback on_header = [](char*, size_t, size_t size, void* state) {
    auto& time = *static_cast<std::optional<absl::Time>*>(state);
    if (!time) time = absl::Now();
    return size;
  };
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &first_header);

  const absl::Time began = absl::Now();
  const CURLcode result = curl_easy_perform(curl);
  const long status = get->status();
  if (status == 0 || !first_header) return absl::UnavailableError(curl_easy_strerror(result));
  if (status >= 400)
    return absl::UnavailableError(absl::StrCat("it answered with status ", status));

  constexpr float kLeastMs = 0.001;  // Zero would mean a loss.
  const auto elapsed_ms = static_cast<float>(absl::ToDoubleMilliseconds(*first_header - began));
  return FirstByte{std::max(kLeastMs, MsUntil(curl, CURLINFO_CONNECT_TIME_T) -
                                          MsUntil(curl, CURLINFO_NAMELOOKUP_TIME_T)),
                   std::max(kLeastMs, elapsed_ms - MsUntil(curl, CURLINFO_PRETRANSFER_TIME_T))};
}

}  // namespace uptier
