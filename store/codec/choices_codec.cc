#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/runs.h"
#include "store/codec/codec.h"
#include "stored.pb.h"

namespace uptier {
namespace {

using StoredChoice = stored::Seats::Seat;

constexpr int kChoicesPerPart = 50'000;
constexpr size_t kChoicePartsPerLayer = 8;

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

// Returns each contour's choices by its name. The home contour's name here is empty.
std::map<std::string, const StickyChoices*> ByContour(const StickyChoices& choices) {
  std::map<std::string, const StickyChoices*> all = {{"", &choices}};
  for (const auto& [name, own] : choices.contours) all[name] = own.get();
  return all;
}

// Builds the parts of a blob of choices, and starts a new one whenever the current one is full.
class ChoiceWriter {
 public:
  StoredChoice& Add(const std::string& contour, const StickyChoice& choice) {
    if (part_.seats_size() == kChoicesPerPart) Flush();
    StoredChoice& out = *part_.add_seats();
    WriteChoice(choice, out);
    if (!contour.empty()) out.set_contour(contour);
    return out;
  }

  // Adds all of `choices` but those of addresses, and ends the part.
  void AddTheRest(const StickyChoices& choices) {
    for (const auto& [contour, own] : ByContour(choices)) {
      for (const auto& [selection, choice] : own->others) {
        StoredChoice& out = Add(contour, choice);
        out.set_name(selection.name());
        out.set_zone(selection.zone.name());
      }
      for (const auto& [region, choice] : own->regions) Add(contour, choice).set_region(region);
    }
    WriteHubsAndDemand(choices, part_);
    Flush();
  }

  size_t whole_parts() const { return parts_.size(); }

  // Returns a blob of `header` and the parts that have ended, which the writer then forgets.
  Blob TakeBlob(const std::string& header) {
    parts_.insert(parts_.begin(), header);
    return std::exchange(parts_, {});
  }

 private:
  void Flush() {
    parts_.push_back(part_.SerializeAsString());
    part_.Clear();
  }

  Blob parts_;
  stored::Seats part_;
};

absl::Status ApplyChoice(const StoredChoice& in, const PopsByNumber& pop_of,
                         StickyChoices& choices) {
  if (!in.region().empty()) {
    choices.regions[in.region()] = ReadChoice(in, pop_of);
  } else if (in.address().empty()) {
    ASSIGN_OR_RETURN(const OriginId selection, OriginId::Parse(in.name(), in.zone()));
    choices[selection] = ReadChoice(in, pop_of);
  } else {
    IpAddress::Bytes bytes{};
    if (in.address().size() != bytes.size()) return Undecodable();
    std::ranges::copy(in.address(), bytes.begin());
    const IpAddress address = IpAddress::FromBytes(bytes);
    choices.addresses.insert_or_assign(choices.addresses.end(), address, ReadChoice(in, pop_of));
    if (in.gone()) choices.addresses.erase(address);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Encode(const StickyChoices& choices, const Inventory& pops, const AddressFilter& only,
                    LayerSink sink) {
  const std::string header = EncodeHeader(pops);
  ChoiceWriter writer;
  const auto add = [&](const std::string& contour, IpAddress address, const StickyChoice* choice) {
    StoredChoice& out = writer.Add(contour, choice == nullptr ? StickyChoice() : *choice);
    const IpAddress::Bytes bytes = address.ToBytes();
    out.set_address(bytes.data(), bytes.size());
    out.set_gone(choice == nullptr);
    return writer.whole_parts() < kChoicePartsPerLayer ? absl::OkStatus()
                                                       : sink(writer.TakeBlob(header));
  };
  for (const auto& [contour, own] : ByContour(choices)) {
    if (!only) {
      for (const auto& [address, choice] : own->addresses)
        RETURN_IF_ERROR(add(contour, address, &choice));
      continue;
    }
    for (const IpAddress address : *only) {
      const auto found = own->addresses.find(address);
      RETURN_IF_ERROR(
          add(contour, address, found == own->addresses.end() ? nullptr : &found->second));
    }
  }
  writer.AddTheRest(choices);
  return sink(writer.TakeBlob(header));
}

std::vector<IpAddress> ChangedAddresses(const StickyChoices& before, const StickyChoices& after) {
  const StickyChoices none;
  const std::map<std::string, const StickyChoices*> earlier = ByContour(before);
  std::vector<IpAddress> changed;
  for (const auto& [contour, own] : ByContour(after)) {
    const auto& old = (earlier.contains(contour) ? *earlier.at(contour) : none).addresses;
    auto was = old.begin();
    for (const auto& [address, choice] : own->addresses) {
      for (; was != old.end() && was->first < address; ++was) changed.push_back(was->first);
      const bool known = was != old.end() && was->first == address;
      if (!known || was++->second != choice) changed.push_back(address);
    }
    for (; was != old.end(); ++was) changed.push_back(was->first);
  }
  SortAndKeepLast(changed, std::identity());
  return changed;
}

bool AreAlikeButForAddresses(const StickyChoices& a, const StickyChoices& b) {
  const auto stored_rest = [](const StickyChoices& choices) {
    ChoiceWriter writer;
    writer.AddTheRest(choices);
    return writer.TakeBlob("");
  };
  return stored_rest(a) == stored_rest(b);
}

absl::StatusOr<StickyChoices> DecodeChoices(LayerSource layers, const Inventory& pops,
                                            const StickyChoices& base) {
  std::map<std::string, StickyChoices> by_contour;
  for (const auto& [contour, own] : ByContour(base)) by_contour[contour].addresses = own->addresses;
  RETURN_IF_ERROR(layers([&](const Blob& layer) -> absl::Status {
    PopsByNumber pop_of;
    ASSIGN_OR_RETURN(pop_of.ids, DecodeHeader(layer, pops));
    for (auto& [contour, own] : by_contour) own = {std::move(own.addresses)};
    stored::Seats part;
    for (const std::string& bytes : std::span(layer).subspan(1)) {
      if (!part.ParseFromString(bytes)) return Undecodable();
      RETURN_IF_ERROR(ReadHubsAndDemand(part, pop_of, by_contour[""]));
      for (const StoredChoice& in : part.seats())
        RETURN_IF_ERROR(ApplyChoice(in, pop_of, by_contour[in.contour()]));
    }
    return absl::OkStatus();
  }));
  StickyChoices choices = std::move(by_contour[""]);
  by_contour.erase("");
  for (auto& [name, own] : by_contour)
    choices.contours[name] = std::make_shared<const StickyChoices>(std::move(own));
  return choices;
}

}  // namespace uptier
