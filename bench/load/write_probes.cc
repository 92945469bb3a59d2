// Writes pops.csv and probes.csv for the benchmark of `uptier plan`: 32 PoPs that each probe every
// origin once. One origin in ten is anycast, and all have random addresses inside the ranges. The
// rows are grouped by origin or by PoP, or shuffled.
//
//   write_probes RANGES ORIGINS FOLDER origin|pop|shuffled

#include <algorithm>
#include <fstream>
#include <random>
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

absl::Status Write(const std::string& ranges, size_t origins, const std::string& folder,
                   string_view order) {
  ASSIGN_OR_RETURN(const std::vector<IpPrefix> prefixes, LoadIpv4Prefixes(ranges));
  Synthetic synthetic;
  const Inventory pops = synthetic.Fleet(kPops);
  std::ofstream out(folder + "/pops.csv");
  out << "# Synthetic.\npop,latitude,longitude\n";
  for (PopId pop = 0; pop < kPops; ++pop)
    out << pops[pop].name << ',' << pops[pop].location->latitude() << ','
        << pops[pop].location->longitude() << '\n';

  struct Row {
    PopId pop;
    float rtt_ms;
    IpAddress address;
  };
  std::vector<Row> rows;
  absl::flat_hash_set<IpAddress> used;
  for (size_t tries = 0; used.size() < origins; ++tries) {
    if (tries > 100 * origins) return BadInput(ranges, " has too few addresses");
    const IpAddress address = synthetic.Inside(prefixes);
    if (!used.insert(address).second) continue;
    std::vector<Location> instances = {synthetic.Somewhere()};
    while (used.size() % 10 == 0 && instances.size() < 12)
      instances.push_back(synthetic.Somewhere());
    for (PopId pop = 0; pop < kPops; ++pop) {
      const Location& from = *pops[pop].location;
      const Location nearest = std::ranges::min(
          instances, {}, [&](const Location& s) { return s.ChordSquaredTo(from); });
      rows.push_back({pop, synthetic.RoundTripMs(from, nearest), address});
    }
  }
  if (order == "pop") std::ranges::stable_sort(rows, {}, &Row::pop);
  if (order == "shuffled") std::ranges::shuffle(rows, std::mt19937(1));

  out = std::ofstream(folder + "/probes.csv");
  out << "pop,target,rtt_ms\n";
  for (const Row& row : rows)
    out << absl::StreamFormat("%s,%s,%.2f\n", pops[row.pop].name, row.address.ToString(),
                              row.rtt_ms);
  return out.flush() ? absl::OkStatus() : BadInput("cannot write into ", folder);
}

}  // namespace
}  // namespace uptier::bench

int main(int argc, char** argv) {
  size_t origins = 0;
  return uptier::bench::ExitStatus(
      argc == 5 && absl::SimpleAtoi(argv[2], &origins)
          ? uptier::bench::Write(argv[1], origins, argv[3], argv[4])
          : uptier::BadInput("usage: write_probes RANGES ORIGINS FOLDER origin|pop|shuffled"));
}
