#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "store/codec/codec.h"
#include "stored.pb.h"

namespace uptier {
namespace {

using StoredChoice = stored::Seats::Seat;

constexpr int kChoicesPerPart = 50'000;

// kNoPop wraps to 0.
uint32_t NumberOf(PopId pop) { return static_cast<PopId>(pop + 1); }

// Gives the PoP that a stored number stands for, or kNoPop.
struct PopsByNumber {
  std::vector<PopId> ids;

  PopId operator()(uint32_t number) const {
    return number - 1 < ids.size() ? ids[number - 1] : kNoPop;
  }
};

void WriteChoice(const StickyChoice& choice, StoredChoice& out) {
  out.set_primary(NumberOf(choice.primary));
  out.set_fallback(NumberOf(choice.fallback));
  out.set_rounds_to_stay(choice.rounds_to_stay);
  out.set_displaced(choice.displaced);
  out.set_terms(choice.pool_fingerprint);
  out.set_backend(static_cast<uint32_t>(choice.backend));
}

StickyChoice ReadChoice(const StoredChoice& in, const PopsByNumber& pop_of) {
  return {pop_of(in.primary()),
          pop_of(in.fallback()),
          static_cast<uint8_t>(in.rounds_to_stay()),
          in.displaced(),
          static_cast<uint16_t>(in.terms()),
          static_cast<BackendChoice>(in.backend())};
}

void WriteHubsAndDemand(const StickyChoices& choices, stored::Seats& part) {
  for (const auto& [upper_tier, hubs] : choices.hubs) {
    for (const auto& [edge, choice] : hubs) {
      stored::Seats::Hub& out = *part.add_hubs();
      out.set_upper_tier(NumberOf(upper_tier));
      out.set_edge(NumberOf(edge));
      WriteChoice(choice, *out.mutable_choice());
    }
  }
  const auto write = [](stored::Seats::Count* out, const std::string& name, PopId pop,
                        double count) {
    out->set_name(name);
    out->set_pop(NumberOf(pop));
    out->set_count(count);
    return out;
  };
  const Demand& demand = choices.demand;
  for (const auto& [edge, misses] : demand.by_edge)
    write(part.add_misses_by_edge(), "", edge, misses);
  for (const auto& [origin, misses] : demand.by_origin)
    write(part.add_misses_by_origin(), origin.name(), kNoPop, misses);
  for (const auto& [origin, hubs] : demand.at_hubs) {
    for (const auto& [hub, counted] : hubs) {
      write(part.add_requests_at_hubs(), origin.name(), hub, static_cast<double>(counted.requests))
          ->set_hits(counted.hits);
    }
  }
  for (const PopId pop : demand.without_module) part.add_pops_without_module(NumberOf(pop));
}

// What concerns a PoP that has left the inventory is dropped.
absl::Status ReadHubsAndDemand(const stored::Seats& part, const PopsByNumber& pop_of,
                               StickyChoices& choices) {
  for (const stored::Seats::Hub& in : part.hubs()) {
    if (pop_of(in.upper_tier()) != kNoPop && pop_of(in.edge()) != kNoPop)
      choices.hubs[pop_of(in.upper_tier())][pop_of(in.edge())] = ReadChoice(in.choice(), pop_of);
  }
  Demand& demand = choices.demand;
  for (const stored::Seats::Count& in : part.misses_by_edge())
    demand.by_edge[pop_of(in.pop())] = in.count();
  demand.by_edge.erase(kNoPop);
  for (const stored::Seats::Count& in : part.misses_by_origin()) {
    ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(in.name(), ""));
    demand.by_origin[origin] = in.count();
  }
  for (const stored::Seats::Count& in : part.requests_at_hubs()) {
    ASSIGN_OR_RETURN(const OriginId origin, OriginId::Parse(in.name(), ""));
    if (pop_of(in.pop()) != kNoPop)
      demand.at_hubs[origin][pop_of(in.pop())] = {static_cast<uint64_t>(in.count()), in.hits()};
  }
  for (const uint32_t number : part.pops_without_module())
    demand.without_module.push_back(pop_of(number));
  std::erase(demand.without_module, kNoPop);
  return absl::OkStatus();
}

}  // namespace

Blob Encode(const StickyChoices& choices, const Inventory& pops) {
  Blob blob = {EncodeHeader(pops)};
  stored::Seats part;
  std::string contour;
  const auto add = [&](const StickyChoice& choice) -> StoredChoice& {
    if (part.seats_size() == kChoicesPerPart)
      blob.push_back(std::exchange(part, {}).SerializeAsString());
    StoredChoice& out = *part.add_seats();
    WriteChoice(choice, out);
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
      StoredChoice& out = add(choice);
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
  WriteHubsAndDemand(choices, part);
  blob.push_back(part.SerializeAsString());
  return blob;
}

absl::StatusOr<StickyChoices> DecodeChoices(const Blob& blob, const Inventory& pops) {
  PopsByNumber pop_of;
  ASSIGN_OR_RETURN(pop_of.ids, DecodeHeader(blob, pops));
  std::map<std::string, StickyChoices> by_contour;
  stored::Seats part;
  for (const std::string& bytes : std::span(blob).subspan(1)) {
    if (!part.ParseFromString(bytes)) return Undecodable();
    RETURN_IF_ERROR(ReadHubsAndDemand(part, pop_of, by_contour[""]));
    for (const StoredChoice& in : part.seats()) {
      StickyChoices& choices = by_contour[in.contour()];
      if (!in.region().empty()) {
        choices.regions[in.region()] = ReadChoice(in, pop_of);
        continue;
      }
      ASSIGN_OR_RETURN(const OriginId selection, OriginId::Parse(in.name(), in.zone()));
      choices[selection] = ReadChoice(in, pop_of);
    }
  }
  StickyChoices choices = std::move(by_contour[""]);
  by_contour.erase("");
  for (auto& [name, own] : by_contour)
    choices.contours[name] = std::make_shared<const StickyChoices>(std::move(own));
  return choices;
}

}  // namespace uptier
