#include "doctor/visit.h"

#include <cerrno>
#include <cstring>

#include "absl/strings/strip.h"
#include "base/net/pinned_request.h"
#include "base/net/tcp.h"
#include "probes/prober/prober.h"

namespace uptier::doctor {
namespace {

constexpr absl::Duration kVisitTimeout = absl::Seconds(5);

std::string ChainOf(CURL* curl) {
  curl_certinfo* info = nullptr;
  curl_easy_getinfo(curl, CURLINFO_CERTINFO, &info);
  std::string chain;
  for (int i = 0; info != nullptr && i < info->num_of_certs; ++i) {
    for (const curl_slist* field = info->certinfo[i]; field != nullptr; field = field->next) {
      if (string_view pem = field->data; absl::ConsumePrefix(&pem, "Cert:"))
        absl::StrAppend(&chain, pem, "\n");
    }
  }
  return chain;
}

VisitResult::End EndOf(const PinnedRequest& request, CURLcode code, bool lacks_handshake) {
  using End = VisitResult::End;
  if (request.status() != 0 || code == CURLE_OK) return End::kAnswered;
  if (code == CURLE_OUT_OF_MEMORY || code == CURLE_INTERFACE_FAILED ||
      code == CURLE_SSL_CERTPROBLEM || code == CURLE_URL_MALFORMAT ||
      IsShortage(request.system_error()))
    return End::kNotTried;
  if (code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST)
    return request.system_error() == ECONNREFUSED ? End::kRefused : End::kUnreachable;
  // libcurl notes its own port once the TCP handshake is complete.
  long own_port = 0;
  curl_easy_getinfo(request.handle(), CURLINFO_LOCAL_PORT, &own_port);
  if (code == CURLE_OPERATION_TIMEDOUT && own_port <= 0) return End::kUnreachable;
  if (lacks_handshake) return End::kNoHandshake;
  return code == CURLE_OPERATION_TIMEDOUT ? End::kSilent : End::kHungUp;
}

}  // namespace

VisitResult MakeVisit(const Visit& visit) {
  const Endpoint named = {visit.name, static_cast<uint16_t>(visit.tls ? 443 : 80)};
  PinnedRequest request(
      absl::StrCat(visit.tls ? "https://" : "http://", named.ToString(), visit.path), visit.server,
      kVisitTimeout, "");
  CURL* curl = request.handle();
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "uptier-probe");
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
  curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
  curl_easy_setopt(curl, CURLOPT_CERTINFO, 1L);
  if (visit.path.empty()) {
    curl_easy_setopt(curl, CURLOPT_CONNECT_ONLY, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, CURL_HTTP_VERSION_2TLS);  // gRPC insists.
  } else {
    request.AddHeader("Host: " + visit.host_header);
  }
  if (!visit.certificate.empty()) {
    curl_easy_setopt(curl, CURLOPT_SSLCERT, visit.certificate.c_str());
    curl_easy_setopt(curl, CURLOPT_SSLKEY, visit.private_key.c_str());
  }
  if (const std::optional<IpAddress> address = IpAddress::TryParse(visit.server.host))
    ConnectFrom(visit.from, *address, request);

  const CURLcode code = curl_easy_perform(curl);
  VisitResult result = {.status = static_cast<int>(request.status()), .chain = ChainOf(curl)};
  result.end = EndOf(request, code, visit.tls && result.chain.empty());
  if (result.end != VisitResult::End::kAnswered) {
    result.error = code == CURLE_COULDNT_CONNECT ? std::strerror(request.system_error())
                                                 : curl_easy_strerror(code);
  }
  if (curl_header* line = nullptr;
      curl_easy_header(curl, "Location", 0, CURLH_HEADER, -1, &line) == CURLHE_OK)
    result.location = line->value;
  return result;
}

}  // namespace uptier::doctor
