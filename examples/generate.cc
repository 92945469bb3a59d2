// Writes the synthetic example: a small fleet, its probes, two range files and a hint.
//
//   bazel run //examples:generate -- "$PWD/examples/synthetic" [SEED]
//
// Every address is from a block that is reserved for documentation or benchmarking.

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <random>
#include <span>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "base/geo.h"
#include "base/status.h"
#include "engine/latency/round_trip.h"

namespace uptier {
namespace {

constexpr string_view kLabel =
    "Synthetic data, made by examples/generate.cc. Nothing here was measured.";

const Location kAshburn(39.04, -77.49);
const Location kChicago(41.88, -87.63);
const Location kFrankfurt(50.11, 8.68);
const Location kLondon(51.51, -0.13);
const Location kSanJose(37.34, -121.89);
const Location kSingapore(1.35, 103.82);
const Location kTokyo(35.68, 139.65);

struct FleetPop {
  string_view name;
  string_view city;
  int tier;
  string_view facility;
  Location listed;
  Location actual = listed;
};

const FleetPop kFleet[] = {
    {"FRA", "Frankfurt", 1, "", kFrankfurt},
    {"GRU", "Sao Paulo", 1, "", {-23.55, -46.63}},
    {"HKG", "Hong Kong", 2, "", {22.32, 114.17}},
    {"IAD", "Ashburn", 1, "ashburn-campus", kAshburn},
    {"IAD2", "Ashburn", 2, "ashburn-campus", kAshburn},
    {"JNB", "Johannesburg", 3, "", {-26.2, 28.05}},
    {"LHR", "London", 1, "", kLondon},
    {"NRT", "Tokyo", 1, "", kTokyo},
    {"ORD", "Chicago", 1, "", kChicago},
    // Someone looked up Portland, Maine, for a PoP in Oregon.
    {"PDX", "Portland", 3, "", {43.66, -70.26}, {45.52, -122.68}},
    {"SEA", "Seattle", 2, "", {47.61, -122.33}},
    {"SIN", "Singapore", 1, "", kSingapore},
    {"SJC", "San Jose", 1, "", kSanJose},
    {"SYD", "Sydney", 2, "", {-33.87, 151.21}},
};

struct Origin {
  string_view address;
  std::vector<Location> answers_from;  // Each PoP reaches the nearest.
  string_view only_prober;
};

// The front end has an instance in the same building as the Chicago PoP. Its other instances are
// across town from their PoPs.
const std::vector<Location> kFrontEnds = {
    kChicago, {50.4, 8.2}, {1.6, 103.5}, {35.3, 139.3}, {37.8, -122.4}};

const Origin kOrigins[] = {
    {"192.0.2.7", {{48.86, 2.35}}},  // In Paris, in no cloud.
    {"198.18.0.10", {kAshburn}},
    {"198.18.1.10", {kAshburn}},
    {"198.18.2.10", {kAshburn}},
    {"198.18.16.10", {kSingapore}},
    {"198.18.17.10", {kSingapore}},
    {"198.18.18.10", {kSingapore}},
    {"198.18.32.10", {{53.35, -6.26}}, "ORD"},  // New, and barely probed.
    {"203.0.113.10", kFrontEnds},               // Its backend is in Singapore.
    {"2001:db8:1::10", {kTokyo}},
};

class Network {
 public:
  explicit Network(uint32_t seed) : random_(seed) {}

  // Returns the round trip to the nearest instance. It is never faster than light: the path is
  // indirect, and equipment and queueing add a little.
  double RoundTripMs(const Location& from, std::span<const Location> instances) {
    double km = kHalfCircumferenceKm;
    for (const Location& instance : instances) km = std::min(km, from.KmTo(instance));
    return km / kKmPerRoundTripMs * Between(1.35, 1.45) + Between(0.4, 0.8);
  }

 private:
  // The standard distributions differ between libraries, and the example must not.
  double Between(double low, double high) {
    return low + (high - low) * static_cast<double>(random_()) / std::mt19937::max();
  }

  std::mt19937 random_;
};

std::string Pops() {
  std::string csv = absl::StrCat("# ", kLabel, "\npop,city,latitude,longitude,tier,facility\n");
  for (const FleetPop& pop : kFleet) {
    absl::StrAppendFormat(&csv, "%s,%s,%.2f,%.2f,%d,%s\n", pop.name, pop.city,
                          pop.listed.latitude(), pop.listed.longitude(), pop.tier, pop.facility);
  }
  return csv;
}

std::string Probes(uint32_t seed) {
  Network network(seed);
  std::string csv = absl::StrCat("# ", kLabel, "\ntime,pop,target,rtt_ms\n");
  for (const int minute : {0, 15, 30}) {
    for (const FleetPop& from : kFleet) {
      const auto probe = [&](string_view target, std::span<const Location> instances) {
        absl::StrAppendFormat(&csv, "2026-01-01T12:%02d:00Z,%s,%s,%.2f\n", minute, from.name,
                              target, network.RoundTripMs(from.actual, instances));
      };
      for (const FleetPop& to : kFleet) {
        if (minute == 0 && from.name < to.name) probe(to.name, {&to.actual, 1});
      }
      for (const Origin& origin : kOrigins) {
        if (origin.only_prober.empty() || origin.only_prober == from.name) {
          probe(origin.address, origin.answers_from);
        }
      }
    }
  }
  return csv;
}

std::string Hints() {
  return absl::StrCat("# ", kLabel,
                      "\nzone,origin_ip,vendor,region\nshop,203.0.113.10,aws,ap-southeast-1\n");
}

std::string AwsRanges() {
  return absl::StrFormat(R"({
  "comment": "%s",
  "prefixes": [
    {"ip_prefix": "198.18.0.0/20", "region": "us-east-1", "service": "EC2"},
    {"ip_prefix": "198.18.16.0/20", "region": "ap-southeast-1", "service": "EC2"},
    {"ip_prefix": "198.18.32.0/20", "region": "eu-west-1", "service": "EC2"},
    {"ip_prefix": "203.0.113.0/24", "region": "GLOBAL", "service": "GLOBALACCELERATOR"}
  ]
}
)",
                         kLabel);
}

std::string GcpRanges() {
  return absl::StrFormat(R"({
  "comment": "%s",
  "prefixes": [
    {"ipv4Prefix": "198.51.100.0/24", "scope": "global"},
    {"ipv6Prefix": "2001:db8:1::/48", "scope": "asia-northeast1"}
  ]
}
)",
                         kLabel);
}

bool Write(const std::filesystem::path& path, const std::string& text) {
  std::error_code ignored;  // Opening the file fails too.
  std::filesystem::create_directories(path.parent_path(), ignored);
  if (std::ofstream(path) << text << std::flush) return true;
  std::cerr << "cannot write " << path << '\n';
  return false;
}

}  // namespace
}  // namespace uptier

int main(int argc, char** argv) {
  using uptier::Write;
  uint32_t seed = 1;
  if (argc < 2 || argc > 3 || (argc == 3 && !absl::SimpleAtoi(argv[2], &seed))) {
    std::cerr << "usage: generate FOLDER [SEED]\n";
    return 2;
  }
  const std::filesystem::path folder = argv[1];
  const bool written = Write(folder / "pops.csv", uptier::Pops()) &&
                       Write(folder / "probes.csv", uptier::Probes(seed)) &&
                       Write(folder / "hints.csv", uptier::Hints()) &&
                       Write(folder / "ranges/aws.json", uptier::AwsRanges()) &&
                       Write(folder / "ranges/gcp.json", uptier::GcpRanges());
  return written ? 0 : 1;
}
