#include "base/net/url.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "base/ip.h"
#include "base/text.h"
#include "base/web_names.h"

namespace uptier {
namespace {

using ParsedUrl = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

std::string TextOf(const ParsedUrl& url, CURLUPart part = CURLUPART_URL, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url.get(), part, &text, flags) != CURLUE_OK) return "";
  const absl::Cleanup release = [text] { curl_free(text); };
  return text;
}

}  // namespace

std::string ResolveUrl(const std::string& base, const std::string& link) {
  const ParsedUrl url(curl_url(), curl_url_cleanup);
  for (const std::string* part : {&base, &link}) {
    if (curl_url_set(url.get(), CURLUPART_URL, part->c_str(), 0) != CURLUE_OK) return "";
  }
  std::string text = TextOf(url);
  return text.starts_with("https://") || text.starts_with("http://") ? text : "";
}

std::string HostOfUrl(const std::string& url) {
  const ParsedUrl parsed(curl_url(), curl_url_cleanup);
  curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0);
  std::string host = TextOf(parsed, CURLUPART_HOST);
  return host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
}

absl::StatusOr<Endpoint> ServerOfUrl(const std::string& url) {
  constexpr size_t kMaxUrlBytes = 1024;
  const auto plain = [](char c) { return absl::ascii_isgraph(c) && c != '#' && c != '\\'; };
  const ParsedUrl parsed(curl_url(), curl_url_cleanup);
  if ((!url.starts_with("https://") && !url.starts_with("http://")) || url.size() > kMaxUrlBytes ||
      !std::ranges::all_of(url, plain) ||
      curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    return BadInput(Quote(url), " is not an http or https URL");
  }
  if (!TextOf(parsed, CURLUPART_USER).empty() || !TextOf(parsed, CURLUPART_PASSWORD).empty())
    return BadInput("a URL may not hold a user or a password");
  ASSIGN_OR_RETURN(Endpoint server, Endpoint::Parse(absl::StrCat(
                                        TextOf(parsed, CURLUPART_HOST), ":",
                                        TextOf(parsed, CURLUPART_PORT, CURLU_DEFAULT_PORT))));
  if (!IpAddress::TryParse(server.host)) {
    ASSIGN_OR_RETURN(server.host, ParseHostname(server.host));
  }
  return server;
}

std::string PrintableUrl(const std::string& url) {
  const ParsedUrl parsed(curl_url(), curl_url_cleanup);
  if (curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) return url;
  for (const CURLUPart part : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
    curl_url_set(parsed.get(), part, nullptr, 0);
  }
  return TextOf(parsed);
}

}  // namespace uptier
