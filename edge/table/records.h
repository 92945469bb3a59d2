// What the table holds under each key. The agent encodes these records, and the library decodes
// them. A decoded record points into the bytes that it came from.
//
// A record is its members in the order of its Members function: each number as it is in memory, and
// each text after its size. Members that are missing at the end are zero and extra bytes are
// ignored, so one can be added at the end with no new format.

#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "edge/table/address.h"
#include "edge/table/layout.h"

namespace uptier::table {

// An array within a record, where it need not be aligned.
template <typename Item>
struct Packed {
  static_assert(std::has_unique_object_representations_v<Item>, "It must have no padding.");

  string_view bytes;

  static Packed Of(const std::vector<Item>& items) {
    return {{reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item)}};
  }

  size_t size() const { return bytes.size() / sizeof(Item); }
  Item operator[](size_t index) const { return Load<Item>(bytes, index * sizeof(Item)); }

  std::vector<Item> Unpacked() const {
    std::vector<Item> items(size());
    for (size_t i = 0; i < items.size(); ++i) items[i] = (*this)[i];
    return items;
  }

  // Returns the index of the first item that is not less than `wanted`. The items must be sorted.
  size_t LowerBound(const Item& wanted) const {
    size_t first = 0;
    for (size_t end = size(); first < end;) {
      const size_t middle = first + (end - first) / 2;
      (*this)[middle] < wanted ? first = middle + 1 : end = middle;
    }
    return first;
  }
};

// A key that is put together from parts, with no allocation, since each hit makes several.
class Key {
 public:
  Key(std::initializer_list<string_view> parts) {
    for (const string_view part : parts) size_ += part.copy(&bytes_[size_], kMostBytes - size_);
  }

  // NOLINTNEXTLINE(google-explicit-constructor)
  operator string_view() const { return {bytes_.data(), size_}; }

 private:
  static constexpr size_t kMostBytes = 372;  // More than with any hostname and PoP.
  std::array<char, kMostBytes + 1> bytes_;
  size_t size_ = 0;
};

// Which plan the table holds, and for which node.
struct NodeRecord {
  static constexpr string_view kKey = "node";

  uint64_t plan_version = 0;
  string_view state_id;
  string_view name;
  string_view pop;  // Its DnsLabel, like every PoP name in the table. Empty if it is not enrolled.

  auto Members() { return std::tie(plan_version, state_id, name, pop); }
};

// The enrolled nodes.
struct FleetRecord {
  static constexpr string_view kKey = "fleet";

  struct Peer {
    Address::Ip ip;
    uint64_t pop;  // A hash of its name, with a seed of 0.

    auto operator<=>(const Peer&) const = default;
  };

  Packed<Peer> peers;  // Sorted.
  string_view pops;    // Those that have a PopRecord, with spaces between.

  auto Members() { return std::tie(peers.bytes, pops); }
};

struct Server {
  Address address;
  uint16_t is_self = 0;
  uint32_t weight = 1;
};

// A point on a PoP's hash ring. See ring.h.
struct RingPoint {
  uint32_t hash;
  uint32_t server;

  auto operator<=>(const RingPoint&) const = default;
};

// A PoP that has another node than this one.
struct PopRecord {
  static table::Key Key(string_view pop) { return {"p", pop}; }

  uint8_t in_use = 0;      // One of those other nodes is not drained.
  Packed<Server> servers;  // Its nodes that are not drained, or all if all are.
  Packed<RingPoint> ring;
  uint8_t is_out = 0;  // All its nodes are sick, or cannot be reached.

  auto Members() { return std::tie(in_use, servers.bytes, ring.bytes, is_out); }
};

// This node's PoP as it was before the node took over some of its objects. A server that is no
// longer worth asking has a weight of 0.
struct FormerRingRecord {
  static constexpr string_view kKey = "former-ring";

  int64_t until = 0;  // When the warm-up ends at the latest, in Unix seconds.
  Packed<Server> servers;
  Packed<RingPoint> ring;

  auto Members() { return std::tie(until, servers.bytes, ring.bytes); }
};

// A registered name. The members mean what they do in v1::Site and v1::PurgeLog.
struct SiteRecord {
  // `name` is a hostname, or a wildcard without its star.
  static table::Key Key(string_view name) { return {"s", name}; }

  uint64_t generation = 0;
  uint64_t horizon = 0;
  uint64_t serial = 0;
  uint64_t rendered_generation = 0;  // v1::Site's `generation`.
  Packed<uint32_t> prefix_sizes;     // Each purged prefix's `prefix_bytes`, once, and sorted.

  uint32_t origin_fingerprint = 0;
  uint32_t timeout_seconds = 0;
  uint64_t max_upload_bytes = 0;
  uint8_t upper_tier = 0;
  uint8_t relayed = 0;
  string_view via;     // With spaces between.
  string_view bypass;  // With spaces between.
  Packed<Server> servers;
  string_view host_header;  // This or `sni` begins with a star for the name that was asked for.
  string_view sni;
  string_view path_prefix;

  string_view hubs;  // With spaces between.
  uint8_t is_hub = 0;
  uint8_t times_fetches = 0;
  uint8_t samples_misses = 0;
  // The PoP that held the site's objects before this one, and when the warm-up ends at the latest.
  string_view former;
  int64_t former_until = 0;

  auto Members() {
    return std::tie(generation, horizon, serial, rendered_generation, prefix_sizes.bytes,
                    origin_fingerprint, timeout_seconds, max_upload_bytes, upper_tier, relayed, via,
                    bypass, servers.bytes, host_header, sni, path_prefix, hubs, is_hub,
                    times_fetches, samples_misses, former, former_until);
  }
};

// The serials of the newest hard and soft purges of something, or 0 where there is none.
struct PurgeRecord {
  static table::Key Key(string_view site, uint64_t purge_key) {
    return {"k", BytesOf(purge_key), site};
  }
  // Returns the site in a key that Key made, or an empty one for any other key.
  static string_view SiteOf(string_view key) {
    constexpr size_t kBefore = 1 + sizeof(uint64_t);
    return key.starts_with('k') && key.size() > kBefore ? key.substr(kBefore) : string_view();
  }

  uint64_t hard = 0;
  uint64_t soft = 0;

  void Merge(const PurgeRecord& other) {
    hard = std::max(hard, other.hard);
    soft = std::max(soft, other.soft);
  }

  auto Members() { return std::tie(hard, soft); }
};

template <typename Record>
std::string Encode(Record record) {
  std::string bytes;
  const auto add = [&]<typename Member>(const Member& member) {
    if constexpr (std::is_same_v<Member, string_view>) {
      bytes.append(BytesOf(static_cast<uint32_t>(member.size()))).append(member);
    } else {
      bytes += BytesOf(member);
    }
  };
  std::apply([&](const auto&... members) { (add(members), ...); }, record.Members());
  return bytes;
}

template <typename Record>
Record Decode(string_view bytes) {
  const auto take = [&](size_t size) {
    const string_view taken = bytes.substr(0, size);
    bytes.remove_prefix(taken.size());
    return taken;
  };
  const auto read = [&]<typename Member>(Member& member) {
    if constexpr (std::is_same_v<Member, string_view>) {
      member = take(Load<uint32_t>(take(sizeof(uint32_t)), 0));
    } else {
      member = Load<Member>(take(sizeof member), 0);
    }
  };
  Record record;
  if (bytes.empty()) return record;
  std::apply([&](auto&... members) { (read(members), ...); }, record.Members());
  return record;
}

}  // namespace uptier::table
