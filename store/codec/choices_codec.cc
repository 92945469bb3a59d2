#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "store/codec/codec.h"
#include "stored.pb.h"

namespace uptier {
namespace {

constexpr int kChoicesPerPart = 50'000;

}  // namespace

Blob Encode(const StickyChoices& choices, const Inventory& pops) {
  Blob blob = {EncodeHeader(pops)};
  stored::Seats part;
  std::string contour;
  const auto add = [&](const StickyChoice& choice) -> stored::Seats::Seat& {
    if (part.seats_size() == kChoicesPerPart)
      blob.push_back(std::exchange(part, {}).SerializeAsString());
    stored::Seats::Seat& out = *part.add_seats();
    out.set_primary(static_cast<PopId>(choice.primary + 1));  // kNoPop wraps to 0.
    out.set_fallback(static_cast<PopId>(choice.fallback + 1));
    out.set_rounds_to_stay(choice.rounds_to_stay);
    out.set_displaced(choice.displaced);
    out.set_terms(choice.pool_fingerprint);
    out.set_backend(static_cast<uint32_t>(choice.backend));
    out.set_contour(contour);
    return out;
  };
  const auto add_all = [&](const StickyChoices& own) {
    // Sorted, so that equal choices always have the same digest.
    std::vector<std::pair<IpAddress, StickyChoice>> addresses(own.addresses.begin(),
                                                              own.addresses.end());
    std::ranges::sort(addresses, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [address, choice] : addresses) add(choice).set_name(address.ToString());
    for (const auto& [selection, choice] : own.others) {
      stored::Seats::Seat& out = add(choice);
      out.set_name(selection.name());
      out.set_zone(selection.zone.name());
    }
    for (const auto& [region, choice] : own.regions) add(choice).set_region(region);
  };
  add_all(choices);
  for (const auto& [name, own] : choices.contours) {
    contour = name;
    add_all(*own);
  }
  blob.push_back(part.SerializeAsString());
  return blob;
}

absl::StatusOr<StickyChoices> DecodeChoices(const Blob& blob, const Inventory& pops) {
  ASSIGN_OR_RETURN(const std::vector<PopId> ids, DecodeHeader(blob, pops));
  const auto id_of = [&](uint32_t number) {
    return number - 1 < ids.size() ? ids[number - 1] : kNoPop;
  };
  std::map<std::string, StickyChoices> by_contour;
  stored::Seats part;
  for (const std::string& bytes : std::span(blob).subspan(1)) {
    if (!part.ParseFromString(bytes)) return Undecodable();
    for (const stored::Seats::Seat& in : part.seats()) {
      const StickyChoice choice = {id_of(in.primary()),
                                   id_of(in.fallback()),
                                   static_cast<uint8_t>(in.rounds_to_stay()),
                                   in.displaced(),
                                   static_cast<uint16_t>(in.terms()),
                                   static_cast<BackendChoice>(in.backend())};
      StickyChoices& choices = by_contour[in.contour()];
      if (!in.region().empty()) {
        choices.regions[in.region()] = choice;
        continue;
      }
      ASSIGN_OR_RETURN(const OriginId selection, OriginId::Parse(in.name(), in.zone()));
      choices[selection] = choice;
    }
  }
  StickyChoices choices = std::move(by_contour[""]);
  by_contour.erase("");
  for (auto& [name, own] : by_contour)
    choices.contours[name] = std::make_shared<const StickyChoices>(std::move(own));
  return choices;
}

}  // namespace uptier
