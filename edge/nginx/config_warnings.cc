#include "edge/nginx/config_warnings.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <memory>

#include "absl/strings/str_split.h"
#include "base/text.h"
#include "base/web_names.h"

namespace uptier::edge {
namespace {

// Returns the arguments of each use of `directive`, as one string for each use.
std::vector<string_view> ArgumentsOf(string_view directive, string_view dump) {
  std::vector<string_view> arguments;
  for (const string_view line : absl::StrSplit(dump, '\n')) {
    const string_view code = line.substr(0, line.find('#'));
    for (size_t at = code.find(directive); at != string_view::npos;
         at = code.find(directive, at + 1)) {
      const string_view rest = code.substr(at + directive.size());
      const bool whole_word =
          (at == 0 || absl::StrContains(" \t;{}", code[at - 1])) && rest.find_first_of(" \t") == 0;
      if (whole_word) arguments.push_back(Trim(rest.substr(0, rest.find(';'))));
    }
  }
  return arguments;
}

void WarnOfKeys(string_view dump, ConfigWarnings& found) {
  const std::vector<string_view> keys = ArgumentsOf("proxy_cache_key", dump);
  const auto any_lacks = [&](string_view text) {
    return std::ranges::any_of(keys,
                               [&](string_view key) { return !absl::StrContains(key, text); });
  };
  found.ignores_purges = keys.empty() || any_lacks("uptier_generation");
  if (found.ignores_purges)
    found.notes.emplace_back("ignores purges: a proxy_cache_key lacks $uptier_generation");
  if (any_lacks("host"))
    found.notes.emplace_back(
        "a proxy_cache_key lacks $host, so sites that reach one block would share content");
}

// nginx gives a connection to the blocks of its exact address, and only failing those to the rest.
void WarnOfEntry(string_view dump, string_view setting, const Endpoint& entry,
                 ConfigWarnings& found) {
  std::set<std::string> hosts;
  for (const string_view listen : ArgumentsOf("listen", dump)) {
    const Endpoint endpoint =
        Endpoint::Parse(listen.substr(0, listen.find(' '))).value_or(Endpoint());
    if (endpoint.port == entry.port &&
        IpAddress::TryParse(endpoint.host).value_or(IpAddress()).is_v4())
      hosts.insert(endpoint.host);
  }
  hosts.erase("0.0.0.0");
  if (hosts.empty() || hosts.contains(entry.host)) return;
  found.notes.push_back(absl::StrCat(setting, " is ", entry.ToString(),
                                     ", so peers miss the blocks that listen on ", *hosts.begin()));
}

}  // namespace

ConfigWarnings NginxConfigWarnings(string_view dump, const RenderSettings& settings) {
  ConfigWarnings found;
  if (settings.uses_varnish()) return found;
  if (!settings.whole_sites()) {
    WarnOfKeys(dump, found);
    WarnOfEntry(dump, "nginx.http_entry", settings.http_entry, found);
    WarnOfEntry(dump, "nginx.https_entry", settings.https_entry, found);
  }
  const auto from_gate = [](string_view header) {
    return header == "X-Real-IP" || header == "X-Forwarded-For";
  };
  if (!std::ranges::all_of(ArgumentsOf("real_ip_header", dump), from_gate)) {
    found.notes.emplace_back(
        "a real_ip_header is neither X-Real-IP nor X-Forwarded-For, so a client could choose its "
        "address at this tier");
  }
  if (!ArgumentsOf("sub_filter", dump).empty())
    found.notes.emplace_back("sub_filter runs in each tier");
  return found;
}

std::string CertificateWarning(const std::string& file, string_view pop) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> input(BIO_new_file(file.c_str(), "r"), BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      input == nullptr ? nullptr : PEM_read_bio_X509(input.get(), nullptr, nullptr, nullptr),
      X509_free);
  if (certificate == nullptr) return "";  // nginx says why, or may read it where we may not.
  if (X509_cmp_current_time(X509_get0_notAfter(certificate.get())) < 0)
    return "tiers.certificate has expired";
  const std::string label = DnsLabel(pop);
  if (X509_check_host(certificate.get(), label.data(), label.size(), 0, nullptr) == 1) return "";
  return absl::StrCat("tiers.certificate is not for the name ", label,
                      ", so peers pass this node over");
}

}  // namespace uptier::edge
