// The *inventory* lists the fleet: its PoPs (points of presence), where they are, and which may be
// an upper tier.

#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/geo.h"
#include "base/status.h"

namespace uptier {

// A PoP's index in its Inventory. Ids follow the order of names, never the order of rows, so a tie
// that is broken by id is broken the same way for any copy of the file.
using PopId = uint16_t;
inline constexpr PopId kNoPop = std::numeric_limits<PopId>::max();

// A contour's index in its Inventory. A *contour* is a set of PoPs that use no upper tier outside
// it. The PoPs that name no contour form one too, with the empty name. Ids follow the order of
// names, so that one is first if it has any PoP. The first is the *home contour*.
using ContourId = uint16_t;
inline constexpr ContourId kHomeContour = 0;

// The last hop of every route. No PoP may have this name.
inline constexpr string_view kOriginHop = "origin";

// The largest weight of an origin, and so also the largest capacity of a PoP. It is large enough
// for weights in bits a second.
inline constexpr double kMaxWeight = 1e15;

struct Pop {
  std::string name;
  std::optional<Location> location;
  // Tier 1 may be an upper tier for any reason, tier 2 only by measurement, and tier 3 never.
  int tier = 1;
  // PoPs in one facility fail together. Empty means a facility named after the PoP.
  std::string facility;
  std::string contour;
  uint32_t asn = 0;
  std::string city;
  std::string country;
  bool ipv6 = true;

  // The most weight of origins that the PoP should be the primary for. Unset means no limit.
  std::optional<double> capacity;
};

// The PoPs and contours of the fleet, by id and by name. Immutable, so any number of threads may
// share one.
class Inventory {
 public:
  static constexpr size_t kMaxPops = 20'000;

  // `pops` must have at most kMaxPops, whose names differ in more than case.
  explicit Inventory(std::vector<Pop> pops);

  PopId size() const { return static_cast<PopId>(pops_.size()); }
  const Pop& operator[](PopId id) const { return pops_[id]; }

  // Returns the PoP's name, or "" for kNoPop.
  string_view NameOf(PopId id) const { return id == kNoPop ? string_view() : pops_[id].name; }

  // Returns the id of the PoP with this name, in any case, or kNoPop if there is none.
  PopId Find(string_view name) const;

  // Like Find, but an unknown name is an error that suggests the closest one.
  absl::StatusOr<PopId> Require(string_view name) const;

  bool AnyHasCapacity() const;

  // Returns the number of contours, which is at least 1.
  ContourId contours() const { return static_cast<ContourId>(contour_names_.size()); }
  ContourId ContourOf(PopId id) const { return contour_ids_[id]; }

  // Returns the contour's name, in lower case.
  const std::string& ContourName(ContourId contour) const { return contour_names_[contour]; }

  // Returns the id of the contour with this name, in any case, or an error that suggests the
  // closest name.
  absl::StatusOr<ContourId> RequireContour(string_view name) const;

  // Returns an inventory of one contour's PoPs, which have new ids in it.
  Inventory Only(ContourId contour) const;

  // Returns the distance between two PoPs, which must both have a location.
  double KmBetween(PopId a, PopId b) const {
    return km_.empty() ? pops_[a].location->KmTo(*pops_[b].location) : km_[a * pops_.size() + b];
  }

  // Returns whether two PoPs are in one facility, as a PoP is with itself.
  bool ShareFacility(PopId a, PopId b) const { return facility_ids_[a] == facility_ids_[b]; }

 private:
  std::vector<Pop> pops_;
  std::vector<double> km_;  // Between each two PoPs. Empty if there are too many.
  std::vector<uint16_t> facility_ids_;
  std::vector<ContourId> contour_ids_;
  std::vector<std::string> contour_names_;
  absl::flat_hash_map<std::string, PopId> ids_;  // By name as given, and in lower case.
};

}  // namespace uptier
