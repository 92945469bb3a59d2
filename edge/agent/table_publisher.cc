#include "edge/agent/table_publisher.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "base/web_names.h"
#include "edge/agent/former_holders.h"
#include "edge/render/view.h"
#include "edge/table/records.h"
#include "edge/table/ring.h"
#include "edge/table/table_reader.h"
#include "proto/convert/model/address_rules.h"

namespace uptier::edge {
namespace {

using table::Decode;
using table::Packed;

std::string NameInTable(const std::string& hostname) {
  return hostname.substr(hostname.starts_with('*') ? 1 : 0);
}

table::Server ServerOf(const Backend& backend, bool is_self) {
  return {
      table::Address::Parse(backend.address.ToString(), backend.port).value_or(table::Address()),
      static_cast<uint16_t>(is_self ? 1 : 0), backend.weight};
}

// A service of an older release sends no log, so each of its purges covers the whole site.
v1::PurgeLog LogWithNoEntries(const v1::Site& site) {
  v1::PurgeLog log;
  log.set_generation(site.has_purge_log() ? site.purge_log().generation() : site.generation());
  log.set_serial(std::max(site.generation(), site.purge_log().serial()));
  for (const v1::Site::PurgedUrl& url : site.purged_urls())
    log.set_serial(std::max(log.serial(), url.generation()));
  log.set_horizon(log.serial());
  return log;
}

// Puts the log's entries in `image`, and returns the sizes of the site's purged prefixes.
std::vector<uint32_t> PutPurges(const std::string& name, const v1::PurgeLog& log,
                                Packed<uint32_t> known_sizes, table::TableImage& image) {
  std::set<uint32_t> sizes;
  for (size_t i = 0; i < known_sizes.size() && log.horizon() < log.serial(); ++i)
    sizes.insert(known_sizes[i]);
  for (const v1::PurgeLog::Purge& purge : log.purges()) {
    const table::Key key = table::PurgeRecord::Key(name, purge.key());
    auto record = Decode<table::PurgeRecord>(image.Find(key));
    record.Merge({purge.soft() ? 0 : purge.serial(), purge.soft() ? purge.serial() : 0});
    image.Put(key, Encode(record));
    if (purge.prefix_bytes() != 0) sizes.insert(purge.prefix_bytes());
  }
  return {sizes.begin(), sizes.end()};
}

// Returns the PoP's nodes that are not drained, or all if all are.
std::vector<table::Server> ServersOf(const std::vector<const Peer*>& nodes,
                                     const std::optional<Peer>& self) {
  const bool all_drained = std::ranges::all_of(nodes, &Peer::drained);
  std::vector<table::Server> servers;
  for (const Peer* peer : nodes) {
    if (all_drained || !peer->drained) servers.push_back(ServerOf(peer->backend, *peer == self));
  }
  return servers;
}

// Returns the record of a PoP with these nodes, or "" if it has none but `self`.
std::string EncodePop(const std::vector<const Peer*>& nodes, const std::optional<Peer>& self,
                      std::string_view before) {
  const auto is_other = [&](const Peer* peer) { return *peer != self; };
  if (std::ranges::none_of(nodes, is_other)) return "";
  const auto is_in_use = [&](const Peer* peer) { return is_other(peer) && !peer->drained; };
  table::PopRecord record = {.in_use = std::ranges::any_of(nodes, is_in_use),
                             .is_out = std::ranges::all_of(nodes, &Peer::out)};
  const std::vector<table::Server> servers = ServersOf(nodes, self);
  record.servers = Packed<table::Server>::Of(servers);
  const auto old = Decode<table::PopRecord>(before);
  const bool same_ring = old.servers.bytes == record.servers.bytes;
  const std::vector<table::RingPoint> ring =
      same_ring ? std::vector<table::RingPoint>() : MakeRing(servers);
  record.ring = same_ring ? old.ring : Packed<table::RingPoint>::Of(ring);
  return Encode(record);
}

// `nodes` are those of the PoP of `self`.
std::string EncodeFormerRing(const std::vector<const Peer*>& nodes, const Peer& self,
                             const table::TableImage& history, absl::Time now) {
  const std::vector<table::Server> after = ServersOf(nodes, self);
  std::vector<table::Server> before =
      Decode<table::PopRecord>(history.Find(table::PopRecord::Key(self.pop))).servers.Unpacked();
  // A node that is new to its PoP takes its objects from all the others.
  if (Decode<table::NodeRecord>(history.Find(table::NodeRecord::kKey)).pop != self.pop) {
    before = after;
    std::erase_if(before, [](const table::Server& server) { return server.is_self != 0; });
  }
  std::vector<table::Address> reachable;
  for (const Peer* peer : nodes) {
    if (!peer->out) reachable.push_back(ServerOf(peer->backend, false).address);
  }
  return NextFormerRing(history.Find(table::FormerRingRecord::kKey), {before, after, reachable},
                        now);
}

std::string LabelsOf(const google::protobuf::RepeatedPtrField<std::string>& pops) {
  return absl::StrJoin(pops, " ",
                       [](std::string* text, const std::string& pop) { *text += DnsLabel(pop); });
}

// Returns false for a purge that its site's horizon has passed, or whose site is gone.
bool IsNeeded(const table::Leaf& entry, const table::TableImage& image) {
  const std::string_view name = table::PurgeRecord::SiteOf(entry.key);
  if (name.empty()) return true;
  const std::string_view site = image.Find(table::SiteRecord::Key(name));
  const auto purge = Decode<table::PurgeRecord>(entry.value);
  return !site.empty() &&
         std::max(purge.hard, purge.soft) > Decode<table::SiteRecord>(site).horizon;
}

table::TableImage WithoutNeedlessPurges(const table::TableImage& image) {
  return image.Compacted([&](const table::Leaf& entry) { return IsNeeded(entry, image); });
}

}  // namespace

bool TablePublisher::Resume(const HeldPlan& saved, Warnings& warnings) {
  table::TableReader reader(folder_, [](const std::string&) {});
  const std::shared_ptr<const table::Snapshot> found = reader.Current();
  const auto node = Decode<table::NodeRecord>(found->Find(table::NodeRecord::kKey));
  const bool same_state = node.state_id == saved.state_id;
  if (node.name == absl::AsciiStrToLower(node_) &&
      (!same_state || node.plan_version >= saved.version)) {
    const absl::MutexLock lock(&mutex_);
    image_ = table::TableImage(*found);
    Write();
    return same_state;
  }
  if (saved.version == 0) return false;
  // A saved plan has no entries of purge logs, so until the snapshot all that is older is purged.
  v1::WatchResponse snapshot = saved.Snapshot();
  for (v1::Site& site : *snapshot.mutable_sites())
    *site.mutable_purge_log() = LogWithNoEntries(site);
  Apply(saved, snapshot, warnings);
  return false;
}

void TablePublisher::Apply(const HeldPlan& plan, const v1::WatchResponse& changes,
                           Warnings& warnings) {
  const absl::MutexLock lock(&mutex_);
  std::optional<table::TableImage> replaced;
  if (changes.snapshot()) replaced = std::exchange(image_, table::TableImage());
  const table::TableImage& history = replaced ? *replaced : image_;
  if (changes.has_fleet()) PutFleet(plan.fleet, history, warnings);
  for (const std::string& hostname : changes.removed_hostnames())
    image_.Put(table::SiteRecord::Key(NameInTable(hostname)), "");

  std::string rules = plan.fleet.address_rules().SerializeAsString();
  const bool new_rules = rules != address_rules_;
  if (new_rules) guard_ = FromProto(plan.fleet.address_rules()).value_or(AddressGuard());
  address_rules_ = std::move(rules);
  for (const v1::Site& site : changes.sites())
    PutSite(site, /*has_entries=*/true, history, warnings);
  if (new_rules && !changes.snapshot()) {
    for (const auto& [hostname, site] : plan.sites)
      PutSite(*site, /*has_entries=*/false, history, warnings);
  }

  const std::string pop(Decode<table::NodeRecord>(image_.Find(table::NodeRecord::kKey)).pop);
  image_.Put(table::NodeRecord::kKey, Encode(table::NodeRecord{plan.version, plan.state_id,
                                                               absl::AsciiStrToLower(node_), pop}));
  Write();
}

void TablePublisher::PutFleet(const v1::Fleet& fleet, const table::TableImage& history,
                              Warnings& warnings) {
  const View view = ReadFleet(fleet, node_, warnings);
  std::map<std::string, std::vector<const Peer*>> pops;
  const std::string former(Decode<table::FleetRecord>(image_.Find(table::FleetRecord::kKey)).pops);
  for (const string_view pop : absl::StrSplit(former, ' ', absl::SkipEmpty()))
    pops[std::string(pop)];
  std::vector<table::FleetRecord::Peer> peers;
  for (const Peer& peer : view.peers) {
    pops[peer.pop].push_back(&peer);
    peers.push_back({ServerOf(peer.backend, false).address.ip, table::Hash(peer.pop, 0)});
  }
  std::ranges::sort(peers);

  if (view.self) {
    image_.Put(table::FormerRingRecord::kKey,
               EncodeFormerRing(pops[view.self->pop], *view.self, history, clock_.Now()));
  }
  std::string names;
  for (const auto& [pop, nodes] : pops) {
    const table::Key key = table::PopRecord::Key(pop);
    image_.Put(key, EncodePop(nodes, view.self, image_.Find(key)));
    if (!nodes.empty()) absl::StrAppend(&names, pop, " ");
  }
  image_.Put(table::FleetRecord::kKey,
             Encode(table::FleetRecord{Packed<table::FleetRecord::Peer>::Of(peers), names}));
  const std::string own_pop = view.self ? view.self->pop : "";
  image_.Put(table::NodeRecord::kKey, Encode(table::NodeRecord{.pop = own_pop}));
}

void TablePublisher::PutSite(const v1::Site& site, bool has_entries,
                             const table::TableImage& history, Warnings& warnings) {
  const std::string name = NameInTable(site.hostname());
  const table::Key key = table::SiteRecord::Key(name);
  const std::optional<SiteView> view = ReadSite(site, guard_, warnings);
  if (!view) return image_.Put(key, "");

  const std::string before(image_.Find(key));
  const auto old = Decode<table::SiteRecord>(before);
  const v1::PurgeLog substitute = site.has_purge_log() ? v1::PurgeLog() : LogWithNoEntries(site);
  const v1::PurgeLog& log = site.has_purge_log() ? site.purge_log() : substitute;
  // A site that failed a check has left the table, and the purges that came meanwhile are lost.
  const uint64_t lost = before.empty() ? (has_entries ? log.after() : log.serial()) : old.horizon;
  const std::vector<uint32_t> prefix_sizes = PutPurges(name, log, old.prefix_sizes, image_);
  std::vector<table::Server> servers;
  for (const Backend& server : view->servers) servers.push_back(ServerOf(server, false));
  const std::string via = LabelsOf(site.via());
  const std::string hubs = LabelsOf(site.hubs());
  const std::string bypass = absl::StrJoin(view->bypass, " ");
  table::SiteRecord record = {.generation = log.generation(),
                              .horizon = std::min(std::max(log.horizon(), lost), log.serial()),
                              .serial = log.serial(),
                              .rendered_generation = site.generation(),
                              .prefix_sizes = Packed<uint32_t>::Of(prefix_sizes),
                              .origin_fingerprint = view->origin_fingerprint,
                              .timeout_seconds = view->timeout_seconds,
                              .max_upload_bytes = view->max_upload_bytes,
                              .upper_tier = site.upper_tier(),
                              .relayed = view->relayed,
                              .via = via,
                              .bypass = bypass,
                              .servers = Packed<table::Server>::Of(servers),
                              .host_header = view->host_header,
                              .sni = view->sni,
                              .path_prefix = view->path_prefix,
                              .hubs = hubs,
                              .is_hub = site.is_hub(),
                              .times_fetches = site.times_fetches(),
                              .samples_misses = site.samples_misses()};
  NoteFormerPop(Decode<table::SiteRecord>(history.Find(key)), clock_.Now(), record);
  image_.Put(key, Encode(record));
}

void TablePublisher::Write() {
  if (image_.Find(table::NodeRecord::kKey).empty()) return;
  if (image_.is_wasteful()) image_ = WithoutNeedlessPurges(image_);
  Published next = published();
  if (const std::error_code error = files_.Write(image_.Commit())) {
    next.error = absl::InternalError(
        absl::StrCat("cannot write the table in ", folder_, ": ", error.message()));
  } else {
    const auto node = Decode<table::NodeRecord>(image_.Find(table::NodeRecord::kKey));
    next = {node.plan_version, std::string(node.state_id)};
  }
  published_.Set(std::make_shared<const Published>(std::move(next)));
}

void TablePublisher::Repair() {
  const absl::MutexLock lock(&mutex_);
  Write();
}

TablePublisher::Published TablePublisher::published() const {
  const std::shared_ptr<const Published> last = published_.Get();
  return last == nullptr ? Published() : *last;
}

}  // namespace uptier::edge
