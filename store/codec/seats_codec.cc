#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "store/codec/codec.h"
#include "stored.pb.h"

namespace uptier {
namespace {

constexpr int kSeatsPerPart = 50'000;

}  // namespace

Blob Encode(const Seats& seats, const Inventory& pops) {
  Blob blob = {EncodeHeader(pops)};
  stored::Seats part;
  std::string contour;
  const auto add = [&](const Seat& seat) -> stored::Seats::Seat& {
    if (part.seats_size() == kSeatsPerPart)
      blob.push_back(std::exchange(part, {}).SerializeAsString());
    stored::Seats::Seat& out = *part.add_seats();
    out.set_primary(static_cast<PopId>(seat.primary + 1));  // kNoPop wraps to 0.
    out.set_fallback(static_cast<PopId>(seat.fallback + 1));
    out.set_rounds_to_stay(seat.rounds_to_stay);
    out.set_displaced(seat.displaced);
    out.set_terms(seat.terms);
    out.set_contour(contour);
    return out;
  };
  const auto add_all = [&](const Seats& own) {
    // In order, so that the same seats have the same digest.
    std::vector<std::pair<IpAddress, Seat>> addresses(own.addresses.begin(), own.addresses.end());
    std::ranges::sort(addresses, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [address, seat] : addresses) add(seat).set_name(address.ToString());
    for (const auto& [contest, seat] : own.others) {
      stored::Seats::Seat& out = add(seat);
      out.set_name(contest.name());
      out.set_zone(contest.zone.name());
    }
    for (const auto& [region, seat] : own.regions) add(seat).set_region(region);
  };
  add_all(seats);
  for (const auto& [name, own] : seats.contours) {
    contour = name;
    add_all(*own);
  }
  blob.push_back(part.SerializeAsString());
  return blob;
}

absl::StatusOr<Seats> DecodeSeats(const Blob& blob, const Inventory& pops) {
  ASSIGN_OR_RETURN(const std::vector<PopId> ids, DecodeHeader(blob, pops));
  const auto id_of = [&](uint32_t number) {
    return number - 1 < ids.size() ? ids[number - 1] : kNoPop;
  };
  std::map<std::string, Seats> by_contour;
  stored::Seats part;
  for (const std::string& bytes : std::span(blob).subspan(1)) {
    if (!part.ParseFromString(bytes)) return Undecodable();
    for (const stored::Seats::Seat& in : part.seats()) {
      const Seat seat = {id_of(in.primary()), id_of(in.fallback()),
                         static_cast<uint8_t>(in.rounds_to_stay()), in.displaced(),
                         static_cast<uint16_t>(in.terms())};
      Seats& seats = by_contour[in.contour()];
      if (!in.region().empty()) {
        seats.regions[in.region()] = seat;
        continue;
      }
      ASSIGN_OR_RETURN(const OriginId contest, OriginId::Parse(in.name(), in.zone()));
      seats[contest] = seat;
    }
  }
  Seats seats = std::move(by_contour[""]);
  by_contour.erase("");
  for (auto& [name, own] : by_contour)
    seats.contours[name] = std::make_shared<const Seats>(std::move(own));
  return seats;
}

}  // namespace uptier
