// IPv4 look-up beside DPDK's rte_lpm, with keys drawn inside the prefixes.
//
//   lookup [benchmark flags] RANGES

#include <benchmark/benchmark.h>
#include <rte_eal.h>
#include <rte_lpm.h>

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/ip.h"
#include "base/status.h"
#include "bench/synthetic.h"
#include "ipranges/prefix_index.h"

namespace uptier::bench {
namespace {

constexpr size_t kKeys = size_t{1} << 20;

uint32_t Bits(IpAddress address) { return static_cast<uint32_t>(address.bits()); }

// Returns an rte_lpm of `prefixes`, with just as many groups for long prefixes as it needs, or null
// on failure. Sets `bytes` to its size.
rte_lpm* MakeLpm(std::span<const IpPrefix> prefixes, size_t& bytes) {
  std::vector<std::string> words = {
      "lookup", "--no-huge", "--no-pci", "--no-shconf", "--no-telemetry", "-m",
      "512",    "-l",        "0",        "--log-level", "*:error"};
  std::vector<char*> arguments(words.size());
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  if (rte_eal_init(static_cast<int>(arguments.size()), arguments.data()) < 0) return nullptr;

  std::set<uint32_t> groups;
  for (const IpPrefix& prefix : prefixes) {
    if (prefix.length() > 24) groups.insert(Bits(prefix.first()) >> 8);
  }
  const rte_lpm_config config = {static_cast<uint32_t>(prefixes.size()),
                                 static_cast<uint32_t>(groups.size() + 1), 0};
  bytes =
      sizeof(rte_lpm) + groups.size() * RTE_LPM_TBL8_GROUP_NUM_ENTRIES * sizeof(rte_lpm_tbl_entry);
  rte_lpm* lpm = rte_lpm_create("ranges", SOCKET_ID_ANY, &config);
  for (uint32_t i = 0; lpm != nullptr && i < prefixes.size(); ++i) {
    if (rte_lpm_add(lpm, Bits(prefixes[i].first()), prefixes[i].length(), i) != 0) return nullptr;
  }
  return lpm;
}

void Register(const char* name, const std::vector<uint32_t>& keys, size_t bytes, auto find) {
  benchmark::RegisterBenchmark(name, [&keys, bytes, find](benchmark::State& state) {
    for (size_t next = 0; state.KeepRunning(); next = (next + 1) % kKeys)
      benchmark::DoNotOptimize(find(keys[next]));
    state.counters["bytes"] = static_cast<double>(bytes);
  });
}

absl::Status Run(const std::string& ranges) {
  ASSIGN_OR_RETURN(const std::vector<IpPrefix> prefixes, LoadIpv4Prefixes(ranges));
  const PrefixIndex index(prefixes);
  size_t lpm_bytes = 0;
  rte_lpm* lpm = MakeLpm(prefixes, lpm_bytes);
  if (lpm == nullptr) return absl::InternalError("cannot set up rte_lpm");

  const auto ours = [&](uint32_t key) {
    return index.Find(IpAddress::V4(key)).value_or(UINT32_MAX);
  };
  const auto theirs = [lpm](uint32_t key) {
    uint32_t match = 0;
    return rte_lpm_lookup(lpm, key, &match) == 0 ? match : UINT32_MAX;
  };
  Synthetic synthetic;
  std::vector<uint32_t> keys(kKeys);
  for (uint32_t& key : keys) {
    key = Bits(synthetic.Inside(prefixes));
    if (ours(key) != theirs(key))
      return absl::InternalError("the two disagree on " + IpAddress::V4(key).ToString());
  }
  Register("PrefixLookup", keys, index.bytes(), ours);
  Register("RteLpm", keys, lpm_bytes, theirs);
  benchmark::RunSpecifiedBenchmarks();
  return absl::OkStatus();
}

}  // namespace
}  // namespace uptier::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  return uptier::bench::ExitStatus(argc == 2 ? uptier::bench::Run(argv[1])
                                             : uptier::BadInput("usage: lookup RANGES"));
}
