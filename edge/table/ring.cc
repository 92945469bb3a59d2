#include "edge/table/ring.h"

#include <endian.h>
#include <zlib.h>

#include <algorithm>

namespace uptier::table {
namespace {

constexpr uint32_t kPointsPerWeight = 160;

// Given a null pointer, zlib would start afresh.
uint32_t Crc(uint32_t before, string_view bytes) {
  if (bytes.empty()) return before;
  return crc32_z(before, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

std::vector<RingPoint> MakeRing(const std::vector<Server>& servers) {
  std::vector<RingPoint> ring;
  for (uint32_t index = 0; index < servers.size(); ++index) {
    const Server& server = servers[index];
    const uint32_t name =
        Crc(0, server.address.Host() + '\0' + std::to_string(server.address.port));
    for (uint32_t i = 0, hash = 0; i < server.weight * kPointsPerWeight; ++i) {
      hash = Crc(name, BytesOf(htole32(hash)));
      ring.push_back({hash, index});
    }
  }
  std::ranges::sort(ring);
  return ring;
}

uint32_t RingPosition(string_view hostname, string_view target) {
  return Crc(Crc(0, hostname), target);
}

}  // namespace uptier::table
