// Hints, zone settings and purges in the shapes of Cloudflare's API, so that its clients work with
// another base URL.

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/format/json_reader.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/origin_id.h"
#include "proto/convert/convert.h"
#include "service/api/hint_api.h"
#include "service/api/origin_api.h"
#include "service/http/router.h"
#include "store/zones.h"

namespace uptier {
namespace {

using Reply = absl::StatusOr<std::string>;

constexpr uint32_t kDefaultPageSize = 20;
constexpr uint32_t kLargestPage = 100;

// Returns the parsed body. The zone is checked first, so that a caller with no right to it is told
// so, whatever is wrong with the body.
absl::StatusOr<JsonDocument> ReadBody(const RoutedRequest& routed) {
  RETURN_IF_ERROR(routed.caller.RequireZone(routed.path.at("zone")).status());
  ASSIGN_OR_RETURN(JsonDocument body, JsonDocument::Parse("the body", Trim(routed.http.body)));
  const JsonValue& root = body.root();
  for (const JsonValue& item :
       root.IsArray() ? std::span(root.Begin(), root.End()) : std::span(&root, 1)) {
    for (const char* key : {"zone", "zone_id"}) {
      if (const string_view zone = StringMember(item, key);
          !zone.empty() && FoldCase(zone) != FoldCase(routed.path.at("zone")))
        return BadInput("the path has zone ", Quote(routed.path.at("zone")), ", but the body has ",
                        Quote(zone));
    }
  }
  return body;
}

// Calls `handler` for the zone in the request's path, and returns its response.
template <typename Request, typename Response>
absl::StatusOr<Response> ForZone(const RoutedRequest& routed,
                                 absl::Status (*handler)(const api::HintParts&, const Caller&,
                                                         const Request&, Response&),
                                 Request request = {}) {
  request.set_zone(routed.path.at("zone"));
  // A DELETE needs no body, but one that names another zone is not ignored.
  if (routed.http.method == "DELETE" && !Trim(routed.http.body).empty())
    RETURN_IF_ERROR(ReadBody(routed).status());
  Response response;
  RETURN_IF_ERROR(handler(routed.parts, routed.caller, request, response));
  return response;
}

absl::StatusOr<JsonDocument> ReadArray(const RoutedRequest& routed) {
  ASSIGN_OR_RETURN(JsonDocument body, ReadBody(routed));
  if (!body.root().IsArray()) return BadInput("the body must be a JSON array");
  return body;
}

v1::Hint ReadMapping(const JsonValue& mapping) {
  v1::Hint hint;
  hint.set_origin_ip(std::string(StringMember(mapping, "origin_ip")));
  hint.set_vendor(std::string(StringMember(mapping, "vendor")));
  hint.set_region(std::string(StringMember(mapping, "region")));
  return hint;
}

void WriteMapping(const v1::Hint& hint, JsonWriter& json) {
  json.Field("origin_ip", hint.origin_ip());
  if (!hint.vendor().empty()) json.Field("vendor", hint.vendor());
  if (!hint.region().empty()) json.Field("region", hint.region());
  if (hint.has_modified_on()) {
    json.Field("modified_on", FormatTimestamp(FromProto(hint.modified_on())));
  }
}

void WriteMappings(string_view key, const auto& hints, JsonWriter& json) {
  json.Array(key, [&] {
    for (const v1::Hint& hint : hints) json.Object([&] { WriteMapping(hint, json); });
  });
}

std::string ObjectReply(absl::FunctionRef<void(JsonWriter&)> write_fields) {
  return SuccessEnvelope(
      [&](JsonWriter& json) { json.Object("result", [&] { write_fields(json); }); });
}

std::string BatchReply(const auto& response) {
  return ObjectReply([&](JsonWriter& json) {
    WriteMappings("succeeded", response.succeeded(), json);
    json.Array("failed", [&] {
      for (const v1::FailedHint& failed : response.failed()) {
        json.Object([&] {
          WriteMapping(failed.hint(), json);
          json.Field("error", failed.error());
        });
      }
    });
  });
}

absl::StatusOr<uint32_t> PagingParameter(const HttpRequest& http, const std::string& name,
                                         uint32_t usual) {
  const string_view text = http.Parameter(name);
  if (text.empty()) return usual;
  if (uint32_t value = 0; absl::SimpleAtoi(text, &value) && value >= 1) return value;
  return BadInput(name, " must be a whole number from 1, and is ", Quote(text));
}

Reply List(const RoutedRequest& routed) {
  ASSIGN_OR_RETURN(const uint32_t page, PagingParameter(routed.http, "page", 1));
  ASSIGN_OR_RETURN(const uint32_t asked,
                   PagingParameter(routed.http, "per_page", kDefaultPageSize));
  const uint32_t per_page = std::min(asked, kLargestPage);
  v1::ListHintsRequest request;
  request.set_page(page);
  request.set_per_page(per_page);
  ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::ListHints, request));
  return SuccessEnvelope([&](JsonWriter& json) {
    WriteMappings("result", response.hints(), json);
    json.Object("result_info", [&] {
      json.Field("page", page);
      json.Field("per_page", per_page);
      json.Field("count", response.hints_size());
      json.Field("total_count", response.total_count());
      json.Field("total_pages", (response.total_count() + per_page - 1) / per_page);
    });
  });
}

Reply Get(const RoutedRequest& routed) {
  v1::GetHintRequest request;
  request.set_origin_ip(routed.path.at("ip"));
  ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::GetHint, request));
  return ObjectReply([&](JsonWriter& json) { WriteMapping(response.hint(), json); });
}

Reply Put(const RoutedRequest& routed) {
  ASSIGN_OR_RETURN(const JsonDocument body, ReadBody(routed));
  const v1::Hint mapping = ReadMapping(body.root());
  if (mapping.origin_ip().empty() || mapping.vendor().empty() || mapping.region().empty()) {
    return BadInput("the body must be an object with the strings origin_ip, vendor and region");
  }
  ASSIGN_OR_RETURN(const OriginId in_path, OriginId::Parse(routed.path.at("ip"), ""));
  ASSIGN_OR_RETURN(const OriginId in_body, OriginId::Parse(mapping.origin_ip(), ""));
  if (in_path != in_body) {
    return BadInput("the path has ", in_path.ToString(), ", but the body has ", in_body.ToString());
  }
  v1::SetHintRequest request;
  request.set_origin_ip(mapping.origin_ip());
  request.set_vendor(mapping.vendor());
  request.set_region(mapping.region());
  ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::SetHint, request));
  return ObjectReply([&](JsonWriter& json) { WriteMapping(response.hint(), json); });
}

Reply Delete(const RoutedRequest& routed) {
  v1::DeleteHintRequest request;
  request.set_origin_ip(routed.path.at("ip"));
  ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::DeleteHint, request));
  return ObjectReply(
      [&](JsonWriter& json) { json.Field("origin_ip", response.hint().origin_ip()); });
}

Reply PutBatch(const RoutedRequest& routed) {
  ASSIGN_OR_RETURN(const JsonDocument body, ReadArray(routed));
  v1::BatchSetHintsRequest request;
  for (const JsonValue& mapping : body.root().GetArray()) {
    *request.add_hints() = ReadMapping(mapping);
  }
  ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::BatchSetHints, std::move(request)));
  return BatchReply(response);
}

// The typed bulkDelete of Cloudflare's SDK sends no body. That is refused, and never read as "all".
Reply DeleteBatch(const RoutedRequest& routed) {
  ASSIGN_OR_RETURN(const JsonDocument body, ReadArray(routed));
  v1::BatchDeleteHintsRequest request;
  for (const JsonValue& address : body.root().GetArray()) {
    request.add_origin_ips(std::string(AsString(address)));
  }
  ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::BatchDeleteHints, std::move(request)));
  return BatchReply(response);
}

void WriteSupportedRegion(const v1::Region& region, JsonWriter& json) {
  std::vector<std::string> colos = {region.primary(), region.fallback()};
  colos.insert(colos.end(), region.spread().begin(), region.spread().end());
  std::erase(colos, "");
  json.Object([&] {
    json.Field("name", Region{.name = region.region()}.name_without_vendor());
    json.List("upper_tier_colos", colos);
  });
}

Reply SupportedRegions(const RoutedRequest& routed) {
  ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::ListRegions));
  std::map<std::string, std::vector<const v1::Region*>> vendors;
  for (const v1::Region& region : response.regions()) {
    vendors[std::string(Region{.name = region.region()}.vendor())].push_back(&region);
  }
  return ObjectReply([&](JsonWriter& json) {
    json.Field("obtained_codes", true);
    json.Object("vendors", [&] {
      for (const auto& vendor : vendors) {
        json.Array(vendor.first, [&] {
          for (const v1::Region* region : vendor.second) WriteSupportedRegion(*region, json);
        });
      }
    });
  });
}

absl::StatusOr<v1::Switch> ReadOrWriteSetting(const RoutedRequest& routed, string_view name) {
  if (routed.http.method == "GET") {
    v1::GetSwitchRequest request;
    request.set_name(std::string(name));
    ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::GetSwitch, request));
    return response.value();
  }
  v1::SetSwitchRequest request;
  request.set_name(std::string(name));
  if (routed.http.method != "DELETE") {
    ASSIGN_OR_RETURN(const JsonDocument body, ReadBody(routed));
    const string_view value = StringMember(body.root(), "value");
    if (value != "on" && value != "off") {
      return BadInput(R"(the body must be {"value": "on"} or {"value": "off"})");
    }
    request.set_enabled(value == "on");
  }
  ASSIGN_OR_RETURN(const auto response, ForZone(routed, api::SetSwitch, request));
  return response.value();
}

HttpRoute SettingRoute(const std::string& method, const std::string& pattern, string_view name) {
  // Cloudflare's id for a setting is the end of its path, except for this one.
  const std::string id =
      name == kRegionalTier ? "tc_regional" : pattern.substr(pattern.rfind('/') + 1);
  return {method, pattern, [name, id](const RoutedRequest& routed) -> Reply {
            ASSIGN_OR_RETURN(const v1::Switch value, ReadOrWriteSetting(routed, name));
            return ObjectReply([&](JsonWriter& json) {
              json.Field("id", id);
              json.Field("value", value.enabled() ? "on" : "off");
              json.Field("editable", true);
              json.Key("modified_on");
              value.has_modified_on() ? json.Value(FormatTimestamp(FromProto(value.modified_on())))
                                      : json.Null();
            });
          }};
}

// Returns `url` with its path encoded as a browser would send it. Plug-ins send some paths raw.
std::string WithEncodedPath(string_view url) {
  const size_t scheme = url.find("://");
  const size_t path = url.find('/', scheme < url.find('/') ? scheme + 3 : 0);
  std::string encoded(url.substr(0, path));
  for (const char c : url.substr(encoded.size())) {
    const bool plain = absl::ascii_isgraph(c) && !absl::StrContains("\"<>\\`{}", c);
    encoded += plain ? std::string(1, c) : absl::StrFormat("%%%02X", static_cast<uint8_t>(c));
  }
  return encoded;
}

// Returns the strings in the body's array `key`. A file may also be an object with a `url`. Its
// `headers` are ignored, since a purge covers every variant.
absl::StatusOr<std::vector<std::string>> ReadPurgeList(const JsonValue& body, string_view key) {
  std::vector<std::string> texts;
  const auto list = body.FindMember(JsonValue(rapidjson::StringRef(key.data(), key.size())));
  if (list == body.MemberEnd() || list->value.IsNull()) return texts;
  if (!list->value.IsArray()) return BadInput(key, " must be an array");
  const bool files = key == "files";
  for (const JsonValue& item : list->value.GetArray()) {
    const string_view text = files && item.IsObject() ? StringMember(item, "url") : AsString(item);
    if (text.empty()) {
      return BadInput("each of ", key, " must be a string that is not empty",
                      files ? ", or an object with one as its url" : "");
    }
    texts.push_back(files || key == "prefixes" ? WithEncodedPath(text) : std::string(text));
  }
  return texts;
}

Reply PurgeCache(const RoutedRequest& routed) {
  ASSIGN_OR_RETURN(const JsonDocument body, ReadBody(routed));
  const JsonValue& root = body.root();
  if (!root.IsObject()) return BadInput("the body must be a JSON object");
  v1::PurgeRequest request;
  request.set_zone(routed.path.at("zone"));
  if (const auto all = root.FindMember("purge_everything"); all != root.MemberEnd()) {
    if (!all->value.IsBool() && !all->value.IsNull())
      return BadInput("purge_everything must be true or false");
    request.set_everything(all->value.IsTrue());
  }
  size_t count = 0;
  for (const auto& [key, field] : {std::pair("files", request.mutable_urls()),
                                   {"tags", request.mutable_tags()},
                                   {"hosts", request.mutable_hostnames()},
                                   {"prefixes", request.mutable_prefixes()}}) {
    ASSIGN_OR_RETURN(const std::vector<std::string> texts, ReadPurgeList(root, key));
    field->Add(texts.begin(), texts.end());
    count += texts.size();
  }
  if (request.everything() == (count > 0) || count > api::kMaxPurgesPerCall) {
    return BadInput("the body needs either purge_everything, or from 1 to ", api::kMaxPurgesPerCall,
                    " files, tags, hosts and prefixes");
  }
  v1::PurgeResponse response;
  RETURN_IF_ERROR(api::Purge(routed.parts, routed.caller, request, response));
  return ObjectReply([&](JsonWriter& json) { json.Field("id", request.zone()); });
}

}  // namespace

std::vector<HttpRoute> CloudflareRoutes() {
  const std::string zone = "/client/v4/zones/{zone}";
  const std::string hints = zone + "/origin/cloud_regions";
  std::vector<HttpRoute> routes = {
      {"GET", hints, List},
      {"PUT", hints + "/batch", PutBatch},
      {"DELETE", hints + "/batch", DeleteBatch},
      {"GET", hints + "/supported_regions", SupportedRegions},
      {"GET", hints + "/{ip}", Get},
      {"PUT", hints + "/{ip}", Put},
      {"DELETE", hints + "/{ip}", Delete},
      {"POST", zone + "/purge_cache", PurgeCache},
  };
  for (const char* method : {"GET", "PATCH"}) {
    routes.push_back(SettingRoute(method, zone + "/argo/tiered_caching", kTieredCaching));
    routes.push_back(SettingRoute(method, zone + "/cache/regional_tiered_cache", kRegionalTier));
  }
  for (const char* method : {"GET", "POST", "PATCH", "DELETE"}) {
    routes.push_back(
        SettingRoute(method, zone + "/cache/tiered_cache_smart_topology_enable", kSmartTopology));
  }
  return routes;
}

}  // namespace uptier
