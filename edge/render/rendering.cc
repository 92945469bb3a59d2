#include "edge/render/rendering.h"

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "base/os/digest.h"
#include "base/text.h"

namespace uptier::edge {
namespace {

// The operator's own text goes inside quotes as it is.
absl::Status CheckPlain(string_view setting, string_view text) {
  if (!HasControlCharacter(text) && text.find_first_of("\"'\\$;{}#") == string_view::npos)
    return absl::OkStatus();
  return BadInput(setting, ": ", Quote(text), " must have none of \" ' \\ $ ; { } #");
}

absl::Status CheckAddresses(const RenderSettings& settings) {
  if (!settings.bind_address.empty())
    RETURN_IF_ERROR(
        Annotate(IpAddress::Parse(settings.bind_address).status(), "tiers.bind_address"));
  const std::optional<IpAddress> local = IpAddress::TryParse(settings.local.host);
  if (!local || !local->is_v4() || !settings.local.is_loopback() ||
      settings.local.host == "127.0.0.1" || settings.local.port == 0 ||
      settings.local.port > UINT16_MAX - 2) {
    return BadInput(
        "nginx.local must be a port on a loopback address that nothing else connects from, such as "
        "127.74.0.1:7410");
  }
  for (const Endpoint& entry : {settings.http_entry, settings.https_entry}) {
    if (!IpAddress::TryParse(entry.host).value_or(IpAddress()).is_v4() || entry.port == 0) {
      return BadInput(entry.ToString(), " must be an IPv4 address of this machine, with a port");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status RenderSettings::Validate() const {
  if (cache != "nginx" && cache != "varnish" && cache != "varnish+nginx" && !uses_trafficserver() &&
      cache != "none") {
    return BadInput("cache must be nginx, varnish, varnish+nginx, trafficserver or none");
  }
  if (mode != "routing" && mode != "sites") return BadInput("mode must be routing or sites");
  if (tier_private_key.empty() == tier_tls() || tier_ca_file.empty() == tier_tls()) {
    return BadInput("tiers.certificate, tiers.private_key and tiers.ca_file must be set together");
  }
  if (tier_tls() && cache == "varnish")
    return BadInput("Varnish has no TLS of its own: set cache to varnish+nginx");
  for (const std::string& path :
       {tier_certificate, tier_private_key, tier_ca_file, origin_ca_file, certificates}) {
    RETURN_IF_ERROR(CheckPlain("a path", path));
  }
  for (const std::string& line : listen) {
    RETURN_IF_ERROR(CheckPlain("nginx.listen", line));
    if (absl::StrContains(line, " ssl") && certificates.empty())
      return BadInput("nginx.listen has ssl, so nginx.certificates is required");
  }
  return CheckAddresses(*this);
}

Rendering Rendering::Seal(std::vector<File> files) {
  constexpr size_t kDigits = 16;
  std::string digests;
  for (const File& file : files) digests += Sha256(file.text);
  Rendering rendering = {Sha256(digests).substr(0, kDigits), std::move(files)};
  absl::StrReplaceAll({{kVersionMark, rendering.version}}, &rendering.files.front().text);
  return rendering;
}

std::string Fill(string_view text,
                 std::initializer_list<std::pair<string_view, std::string>> values) {
  std::vector<std::pair<std::string, string_view>> replacements;
  for (const auto& [key, value] : values)
    replacements.emplace_back(absl::StrCat("{", key, "}"), value);
  return absl::StrReplaceAll(text, replacements);
}

std::string Millis(absl::Duration duration) {
  return absl::StrCat(std::max<int64_t>(1, absl::ToInt64Milliseconds(duration)), "ms");
}

}  // namespace uptier::edge
