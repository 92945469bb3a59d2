#include "service/failover/webhook.h"

#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/strip.h"
#include "base/format/json_writer.h"
#include "base/net/pinned_request.h"
#include "base/net/url.h"
#include "base/os/digest.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "store/store.h"

namespace uptier {
namespace {

constexpr string_view kSecretPrefix = "whsec_";

std::string BodyOf(const NamedOrigin& origin, const WebhookCall& call) {
  const auto endpoints = [&](bool standby) {
    std::vector<std::string> texts;
    for (const Server& server : origin.ServersIn({.standby = standby}))
      texts.push_back(server.endpoint());
    return texts;
  };
  JsonWriter json;
  json.Object([&] {
    json.Field("type", call.type);
    json.Field("timestamp", FormatTimestamp(call.now));
    json.Object("data", [&] {
      json.Field("zone", origin.registration.zone.name());
      json.Field("hostname", origin.registration.hostname);
      json.List("from", endpoints(origin.on_standby));
      json.List("to", endpoints(!origin.on_standby));
      json.Field("evidence", call.evidence);
    });
  });
  return json.text();
}

std::vector<std::string> SignedHeaders(const NamedOrigin& origin, const WebhookCall& call,
                                       const std::string& body) {
  const std::string id = "msg_" + Sha256(absl::StrCat(call.secret, " ", call.type, " ",
                                                      origin.switch_count, " ", call.episode))
                                      .substr(0, 32);
  const int64_t seconds = absl::ToUnixSeconds(call.now);
  std::string key;
  absl::Base64Unescape(absl::StripPrefix(call.secret, kSecretPrefix), &key);
  return {"Content-Type: application/json", "webhook-id: " + id,
          absl::StrCat("webhook-timestamp: ", seconds),
          "webhook-signature: v1," +
              absl::Base64Escape(Hmac(key, absl::StrCat(id, ".", seconds, ".", body)))};
}

absl::StatusOr<std::vector<IpAddress>> AddressesOf(const std::string& host,
                                                   const Resolver& resolve) {
  if (const std::optional<IpAddress> address = IpAddress::TryParse(host))
    return std::vector{*address};
  const DnsAnswer answer = resolve({host}).at(host);
  if (answer.addresses.empty())
    return absl::UnavailableError(absl::StrCat(host, " does not resolve: ", answer.error));
  return answer.addresses;
}

}  // namespace

absl::StatusOr<std::string> WebhookSecret(Database& db, const Registration& registration) {
  ASSIGN_OR_RETURN(const std::string key, GetMeta(db, "webhook_key"));
  const std::string owner = absl::StrCat(FoldCase(registration.zone.name()), " ",
                                         registration.hostname, " ", registration.webhook);
  return absl::StrCat(kSecretPrefix, absl::Base64Escape(Hmac(key, owner)));
}

absl::Status CallWebhook(const NamedOrigin& origin, const WebhookCall& call, const Setup& setup,
                         const AddressGuard& guard, const absl::Notification& stop) {
  const std::string& url = origin.registration.webhook;
  const FailoverConfig& config = setup.config.failover;
  ASSIGN_OR_RETURN(const Endpoint server, ServerOfUrl(url));
  ASSIGN_OR_RETURN(const std::vector<IpAddress> addresses, AddressesOf(server.host, setup.resolve));
  const std::string body = BodyOf(origin, call);
  CURLcode code = CURLE_COULDNT_CONNECT;
  for (size_t i = 0; i < addresses.size() && code == CURLE_COULDNT_CONNECT; ++i) {
    RETURN_IF_ERROR(guard.Check(addresses[i]));
    PinnedRequest request(url, {addresses[i].ToString(), server.port}, config.webhook_timeout,
                          config.webhook_ca_file);
    for (const std::string& header : SignedHeaders(origin, call, body)) request.AddHeader(header);
    curl_easy_setopt(request.handle(), CURLOPT_POSTFIELDS, body.c_str());
    AbortWhenNotified(request.handle(), stop);
    code = curl_easy_perform(request.handle());
    if (request.status() / 100 == 2) return absl::OkStatus();
    if (request.status() != 0)
      return absl::UnavailableError(absl::StrCat("it answered with status ", request.status()));
  }
  return absl::UnavailableError(curl_easy_strerror(code));
}

}  // namespace uptier
