#include "model/address_guard.h"

#include <algorithm>
#include <optional>

namespace uptier {
namespace {

struct Block {
  IpPrefix prefix;
  string_view kind;
};

// Returns the blocks that no origin may be in. Documentation and benchmarking space is not among
// them: nothing listens there but labs.
const std::vector<Block>& RefusedBlocks() {
  static const auto kBlocks = [] {
    std::vector<Block> blocks;
    const auto add = [&](string_view kind, std::initializer_list<string_view> prefixes) {
      for (const string_view text : prefixes) blocks.push_back({*IpPrefix::Parse(text), kind});
    };
    add("a loopback address", {"127.0.0.0/8", "::1"});
    add("a private address", {"10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.168.0.0/16",
                              "fc00::/7", "fec0::/10", "64:ff9b:1::/48"});
    // The last is where Azure's hosts answer their guests.
    add("a link-local address", {"169.254.0.0/16", "fe80::/10", "168.63.129.16"});
    add("a reserved address",
        {"0.0.0.0/8", "192.0.0.0/24", "224.0.0.0/3", "::/96", "2001::/32", "ff00::/8"});
    return blocks;
  }();
  return kBlocks;
}

// Returns the IPv4 address at which a NAT64 or 6to4 gateway would deliver, if `address` holds one.
std::optional<IpAddress> CarriedAddress(IpAddress address) {
  const absl::uint128 bits = address.bits();
  if ((bits >> 32) == (absl::uint128(0x64ff9b) << 64))
    return IpAddress::V4(static_cast<uint32_t>(bits));
  if ((bits >> 112) == 0x2002) return IpAddress::V4(static_cast<uint32_t>(bits >> 80));
  return std::nullopt;
}

std::vector<IpPrefix> Outermost(std::vector<IpPrefix> prefixes) {
  std::ranges::sort(prefixes);
  std::vector<IpPrefix> outermost;
  for (const IpPrefix& prefix : prefixes) {
    if (outermost.empty() || !outermost.back().Overlaps(prefix)) outermost.push_back(prefix);
  }
  return outermost;
}

// Returns the prefix that has `address`, or null.
const IpPrefix* Covering(const std::vector<IpPrefix>& outermost, IpAddress address) {
  const auto after = std::ranges::upper_bound(outermost, address, {}, &IpPrefix::first);
  return after != outermost.begin() && std::prev(after)->Contains(address) ? &*std::prev(after)
                                                                           : nullptr;
}

}  // namespace

AddressGuard::AddressGuard(std::vector<IpPrefix> allowed, std::vector<IpPrefix> own)
    : allowed_(Outermost(std::move(allowed))), own_(Outermost(std::move(own))) {}

string_view AddressGuard::KindRefused(IpAddress address) const {
  if (Covering(allowed_, address) != nullptr) return "";
  if (Covering(own_, address) != nullptr) return "one of the fleet's own addresses";
  for (const Block& block : RefusedBlocks()) {
    if (block.prefix.Contains(address)) return block.kind;
  }
  const std::optional<IpAddress> carried = CarriedAddress(address);
  return carried ? KindRefused(*carried) : "";
}

AddressGuard AddressGuard::NarrowedTo(std::span<const IpAddress> addresses) const {
  const auto narrow = [&](const std::vector<IpPrefix>& prefixes) {
    std::vector<IpPrefix> needed;
    for (const IpAddress address : addresses) {
      for (const IpAddress judged : {address, CarriedAddress(address).value_or(address)}) {
        if (const IpPrefix* prefix = Covering(prefixes, judged)) needed.push_back(*prefix);
      }
    }
    return needed;
  };
  return {narrow(allowed_), narrow(own_)};
}

absl::Status AddressGuard::Check(IpAddress address) const {
  const string_view kind = KindRefused(address);
  if (kind.empty()) return absl::OkStatus();
  return BadInput(address.ToString(), " is ", kind,
                  ", which an origin may have only if the operator lists it in origins.allow");
}

}  // namespace uptier
