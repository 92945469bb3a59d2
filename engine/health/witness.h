// Who checks whether things can be reached, and how much their word weighs.

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "model/inventory.h"

namespace uptier {

struct WitnessPolicy {
  // Of networks. It is also the least that a quorum can be, so no single witness makes one.
  static constexpr size_t kSeveral = 2;

  static constexpr int kChecksToConfirm = 2;

  // One more, so that a PoP that has died for everyone goes in one step and not edge by edge.
  static constexpr int kChecksToCut = 3;

  // How many witnesses check one origin.
  static constexpr size_t kCheckersPerOrigin = 7;

  absl::Duration interval = absl::Seconds(15);
  absl::Duration hold =
      absl::Minutes(5);  // How long something must be well before it is used again.
  absl::Duration grace = absl::Seconds(60);  // How long a 503 is maintenance.

  // After this, a finding is no evidence. It lets a witness miss one turn.
  absl::Duration lifetime() const { return interval * 2.5; }

  // Long enough for every witness that is running to have spoken.
  absl::Duration settling_time() const { return 4 * interval; }
};

// A PoP, however many of its nodes check, or a lone agent outside the fleet.
struct Witness {
  std::string name;
  std::string facility;  // These two are in lower case.
  std::string contour;
  uint32_t asn = 0;  // 0 is a network of its own.
  bool ipv6 = true;
  bool in_fleet = false;

  // Whether one fault could blind both.
  bool SharesFateWith(const Witness& other) const {
    return facility == other.facility || (asn != 0 && asn == other.asn);
  }
};

// By name, in lower case.
using WitnessSet = std::map<std::string, Witness>;

WitnessSet MakeWitnessSet(const Inventory& pops, std::span<const Witness> outside);

// How many independent voices these are: their facilities or their networks, whichever are fewer.
size_t CountFailureDomains(std::span<const Witness* const> witnesses);

}  // namespace uptier
