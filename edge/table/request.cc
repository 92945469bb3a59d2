#include "edge/table/request.h"

#include "base/purge/purge_key.h"

namespace uptier::table {
namespace {

// Returns whether a target's path has a ".." segment in any spelling that some server resolves.
bool HasParentSegment(string_view target) {
  const string_view path = target.substr(0, target.find('?'));
  std::string plain;
  for (size_t i = 0; i < path.size(); ++i) {
    const string_view escape = path.substr(i, 3);
    const char c = IsAnyOf(escape, {"%2f", "%5c"}) ? '/' : SameName(escape, "%2e") ? '.' : path[i];
    if (c != path[i]) i += 2;
    plain += c == '\\' || c == ';' || c == '#' ? '/' : c;
  }
  return (plain + '/').find("/../") != std::string::npos;
}

bool IsBypassPath(string_view target, string_view prefixes) {
  for (string_view prefix; !(prefix = TakeItem(prefixes, " ")).empty();) {
    if (target.starts_with(prefix)) return true;
  }
  return false;
}

// A peer's target goes into a request line.
bool IsTarget(string_view text) {
  return text.starts_with('/') &&
         std::ranges::none_of(text, [](unsigned char c) { return c <= ' ' || c == 0x7f; });
}

}  // namespace

bool IsUpgrade(string_view value) {
  return !value.empty() && !SameName(value.substr(0, 2), "h2") &&
         !SameName(value.substr(0, 5), "HTTP/") && !SameName(value.substr(0, 4), "TLS/");
}

Request::Request(uptier_node& node, const uptier_arrival& arrival, FoundSite site,
                 const NodeRecord& self)
    : node_(node) {
  const Fields fields = View(arrival.fields);
  const auto given = [&](string_view name, uptier_text otherwise) {
    const string_view value = arrival.from_peer ? ValueOf(fields, name) : string_view();
    return value.empty() ? View(otherwise) : value;
  };
  const std::array texts = {given("Uptier-Site", arrival.hostname),
                            given("Uptier-Scheme", arrival.scheme),
                            given("Uptier-Client", arrival.client),
                            given("Uptier-Target", arrival.target),
                            given("Uptier-Hop", {}),
                            given("Uptier-Otherwise", {}),
                            site.record,
                            self.name,
                            self.pop};
  size_t bytes = 0;
  for (const string_view text : texts) bytes += text.size();
  kept_.reserve(bytes);
  facts_ = {.hostname = Text(Keep(texts[0])),
            .scheme = Text(Keep(texts[1])),
            .client = Text(Keep(texts[2])),
            .target = Text(Keep(texts[3]))};
  peers_hop_ = HopHeader::Parse(Keep(texts[4]));
  peers_next_hop_ = Keep(texts[5]);
  site_ = Decode<SiteRecord>(Keep(texts[6]));
  node_name_ = Keep(texts[7]);
  own_pop_ = Keep(texts[8]);
  site_name_ = hostname().substr(hostname().size() - site.name.size());
  serial_ = site_.serial;
  stamp_of_unstamped_ = site_.generation;
  if (site_.generation != 0) generation_ = std::to_string(site_.generation);

  if (arrival.from_peer) ReadPeer(fields);
  if (facts_.source != UPTIER_PEER_DECLINED) ReadFields(View(arrival.method), fields);
  facts_.stamp = serial_;
}

string_view Request::Keep(string_view text) {
  kept_ += text;
  return string_view(kept_).substr(kept_.size() - text.size());
}

void Request::ReadPeer(Fields fields) {
  const string_view generation = ValueOf(fields, "Uptier-Generation");
  if (site_name_.empty() || (site_.relayed != 0 && peers_hop_.role.empty()) ||
      !IsTarget(target()) || IsOutOfStep(fields) ||
      generation.find_first_not_of("0123456789") != string_view::npos) {
    facts_.source = UPTIER_PEER_DECLINED;
    return;
  }
  facts_.source = peers_hop_.kind == "relay" ? UPTIER_PEER_RELAY : UPTIER_PEER;
  facts_.lookup = Text(peers_hop_.lookup);
  facts_.cached_only = peers_hop_.role == kAsFormerHolder;
  if (peers_hop_.purges) {
    serial_ = std::max(serial_, peers_hop_.purges->serial);
    originals_ = DecodeOriginals(peers_hop_.originals);
    for (const auto& [name, value] : originals_)
      original_fields_.push_back({Text(name), Text(value)});
    facts_.originals = ListOf(original_fields_);
  } else {
    // An edge with no module purges by the key alone.
    generation_ = generation;
    is_ahead_by_key_ = ParseNumber(generation).value_or(0) > serial_;
    stamp_of_unstamped_ = std::min(ParseNumber(generation).value_or(0), serial_);
  }
}

// With both another origin and other purges than the edge, this node would mix up old and new.
bool Request::IsOutOfStep(Fields fields) const {
  if (ParseNumber(ValueOf(fields, "Uptier-Terms")) == site_.origin_fingerprint) return false;
  if (peers_hop_.purges) return peers_hop_.purges->serial != site_.serial;
  return ParseNumber(ValueOf(fields, "Uptier-Generation")).value_or(0) != RenderedGeneration();
}

void Request::ReadFields(string_view method, Fields fields) {
  int loops = 0;
  uint64_t upload_bytes = 0;
  for (const uptier_field& field : fields) {
    const string_view name = View(field.name);
    string_view value = View(field.value);
    if (SameName(name, "CDN-Loop")) loops += CountItems(value, "uptier", ",; \t");
    if (SameName(name, "Upgrade")) is_upgrade_ = IsUpgrade(value);
    if (SameName(name, "Content-Length")) upload_bytes = ParseNumber(value).value_or(0);
    if (!SameName(name, "Connection")) continue;
    for (string_view named; !(named = TakeItem(value)).empty();) {
      // These are dropped anyway, or are never the client's to drop.
      if (IsAnyOf(named, {"keep-alive", "close", "upgrade", "te", "http2-settings", "host",
                          "content-length", "transfer-encoding", "connection", "cdn-loop"}))
        continue;
      if (const string_view sent = ValueOf(fields, named);
          !sent.empty() && hop_by_hop_.size() < fields.size())
        hop_by_hop_.emplace_back(named, sent);
    }
  }
  is_read_ = method == "GET" || method == "HEAD";
  facts_.direct = !is_read_ || is_upgrade_ || IsBypassPath(target(), site_.bypass);
  facts_.no_store = !hop_by_hop_.empty();
  facts_.origin_tls = !site_.sni.empty();
  facts_.max_upload_bytes = site_.max_upload_bytes;
  MakeGeneration(loops);

  // Once may be another CDN that runs uptier.
  if (loops >= 2) facts_.refusal = 508;
  if (!site_.path_prefix.empty() && (!target().starts_with('/') || HasParentSegment(target())))
    facts_.refusal = 400;
  if (site_.max_upload_bytes != 0 && upload_bytes > site_.max_upload_bytes) facts_.refusal = 413;
}

void Request::MakeGeneration(int loops) {
  // A name that passes from one registration to another must not bring its objects along.
  if (site_name_.starts_with('.')) generation_.append("*").append(site_name_);
  // A request that the origin has led back here must not wait for the lock that it holds itself.
  if (loops > 0) generation_ += generation_.empty() ? "looped" : " looped";
  facts_.generation = Text(generation_);
}

bool Request::IsHopByHop(const uptier_field& field) const {
  return std::ranges::any_of(hop_by_hop_, [&](const auto& line) {
    return SameName(line.first, View(field.name)) && line.second == View(field.value);
  });
}

std::string Request::Url() const {
  return ComparedUrl(hostname(), target().substr(0, target().find_first_of("?#")));
}

PurgeRecord Request::Find(const Snapshot& table, uint64_t purge_key) const {
  return Decode<PurgeRecord>(table.Find(PurgeRecord::Key(site_name_, purge_key)));
}

PurgeRecord Request::OfUrl(const Snapshot& table) const {
  // The site is read again, since the table drops purges as their site's horizon passes them.
  const auto site = Decode<SiteRecord>(table.Find(SiteRecord::Key(site_name_)));
  PurgeRecord covering = {.hard = site.serial < site_.serial ? site_.serial : site.horizon};
  if (peers_hop_.purges) covering.Merge(peers_hop_.purges->covering);
  const std::string url = Url();
  covering.Merge(Find(table, kWholeSiteKey));
  covering.Merge(Find(table, UrlKey(url)));
  for (size_t i = 0; i < site.prefix_sizes.size() && site.prefix_sizes[i] <= url.size(); ++i)
    covering.Merge(Find(table, PrefixKey(string_view(url).substr(0, site.prefix_sizes[i]))));
  return covering;
}

uptier_purge_state Request::Check(Fields object) {
  string_view stamp_line = ValueOf(object, "Uptier-Stamp");
  const uint64_t stamp = ParseNumber(TakeItem(stamp_line)).value_or(stamp_of_unstamped_);
  if (stamp >= serial_) return UPTIER_CURRENT;

  const std::shared_ptr<const Snapshot> table = node_.table.Last();
  PurgeRecord covering = OfUrl(*table);
  for (const uptier_field& field : object) {
    if (!IsTagField(View(field.name))) continue;
    string_view tags = View(field.value);
    for (string_view tag; !(tag = TakeItem(tags)).empty();)
      covering.Merge(Find(*table, TagKey(tag)));
  }
  seen_.Merge(covering);
  if (stamp < covering.hard) return UPTIER_PURGED;
  return stamp < covering.soft ? UPTIER_SOFT_PURGED : UPTIER_CURRENT;
}

KnownPurges Request::KnownToCover() const {
  PurgeRecord covering = seen_;
  if (serial_ != 0) covering.Merge(OfUrl(*node_.table.Last()));
  return {serial_, covering};
}

uint64_t Request::RenderedGeneration() const {
  const uint64_t of_site = std::max(site_.rendered_generation, site_.horizon);
  if (of_site >= site_.serial) return of_site;
  const PurgeRecord of_url = Find(*node_.table.Last(), UrlKey(Url()));
  return std::max({of_site, of_url.hard, of_url.soft});
}

}  // namespace uptier::table
