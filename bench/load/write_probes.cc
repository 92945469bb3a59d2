// Writes pops.csv and probes.csv for the benchmark of `uptier plan`: 32 PoPs that each probe every
// origin once. One origin in ten is anycast, and all have addresses inside the ranges.
//
//   write_probes RANGES ORIGINS FOLDER

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/geo.h"
#include "base/ip.h"
#include "base/status.h"
#include "bench/synthetic.h"
#include "model/inventory.h"

namespace uptier::bench {
namespace {

constexpr int kPops = 32;

absl::Status Write(const std::string& ranges, size_t origins, const std::string& folder) {
  ASSIGN_OR_RETURN(const std::vector<IpPrefix> prefixes, LoadIpv4Prefixes(ranges));
  Synthetic synthetic;
  const Inventory pops = synthetic.Fleet(kPops);
  std::ofstream out(folder + "/pops.csv");
  out << "# Synthetic.\npop,latitude,longitude\n";
  for (PopId pop = 0; pop < kPops; ++pop)
    out << pops[pop].name << ',' << pops[pop].location->latitude() << ','
        << pops[pop].location->longitude() << '\n';

  out = std::ofstream(folder + "/probes.csv");
  out << "pop,target,rtt_ms\n";
  absl::flat_hash_set<IpAddress> used;
  for (size_t tries = 0; used.size() < origins; ++tries) {
    if (tries > 100 * origins) return BadInput(ranges, " has too few addresses");
    const IpAddress address = synthetic.Inside(prefixes);
    if (!used.insert(address).second) continue;
    std::vector<Location> instances = {synthetic.Somewhere()};
    while (used.size() % 10 == 0 && instances.size() < 12)
      instances.push_back(synthetic.Somewhere());
    const std::string target = address.ToString();
    for (PopId pop = 0; pop < kPops; ++pop) {
      const Location& from = *pops[pop].location;
      const Location nearest = std::ranges::min(
          instances, {}, [&](const Location& s) { return s.ChordSquaredTo(from); });
      out << absl::StreamFormat("%s,%s,%.2f\n", pops[pop].name, target,
                                synthetic.RoundTripMs(from, nearest));
    }
  }
  return out.flush() ? absl::OkStatus() : BadInput("cannot write into ", folder);
}

}  // namespace
}  // namespace uptier::bench

int main(int argc, char** argv) {
  size_t origins = 0;
  return uptier::bench::ExitStatus(
      argc == 4 && absl::SimpleAtoi(argv[2], &origins)
          ? uptier::bench::Write(argv[1], origins, argv[3])
          : uptier::BadInput("usage: write_probes RANGES ORIGINS FOLDER"));
}
