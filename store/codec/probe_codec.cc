// Encodes and decodes the blobs that grow with the number of origins: aggregates and windows.

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "store/codec/codec.h"
#include "stored.pb.h"

namespace uptier {
namespace {

using StoredTarget = stored::Targets::Target;

constexpr size_t kElementsPerPart = 100'000;

// Builds a blob of targets, and starts a new part whenever the current one is full.
class TargetWriter {
 public:
  explicit TargetWriter(const Inventory& pops) : blob_({EncodeHeader(pops)}) {}

  // Returns the message for a new target. The caller adds `elements` elements to each of its lists.
  StoredTarget& Add(const Target& target, size_t elements) {
    if (elements_ >= kElementsPerPart) Flush();
    elements_ += elements + 1;
    StoredTarget& out = *part_.add_targets();
    if (const PopId* pop = std::get_if<PopId>(&target)) {
      out.set_pop(*pop);
      return out;
    }
    const IpAddress::Bytes bytes = std::get<IpAddress>(target).ToBytes();
    out.set_address(bytes.data(), bytes.size());
    return out;
  }

  Blob Finish() && {
    Flush();
    return std::move(blob_);
  }

 private:
  void Flush() {
    blob_.push_back(part_.SerializeAsString());
    part_.Clear();
    elements_ = 0;
  }

  Blob blob_;
  stored::Targets part_;
  size_t elements_ = 0;
};

void AddZone(const ZoneUse& use, uint32_t unix_seconds, StoredTarget& out) {
  stored::Targets::Zone& zone = *out.add_zones();
  zone.set_name(use.zone.name());
  zone.set_timed(use.timed);
  zone.set_unix_seconds(unix_seconds);
}

// Fills `list` with one field of each summary, unless they are all 0.
void AddUnlessZero(std::span<const ProbeSummary> summaries, float ProbeSummary::*field,
                   google::protobuf::RepeatedField<float>& list) {
  if (std::ranges::count(summaries, 0.0F, field) == std::ssize(summaries)) return;
  for (const ProbeSummary& summary : summaries) list.Add(summary.*field);
}

float AtOrZero(const google::protobuf::RepeatedField<float>& list, int index) {
  return index < list.size() ? list[index] : 0;
}

void AddSummaries(std::span<const ProbeSummary> summaries, StoredTarget& out) {
  for (const ProbeSummary& measured : summaries) {
    out.add_probers(measured.pop);
    out.add_samples(measured.samples);
    out.add_loss(measured.loss);
    out.add_least_ms(measured.least_ms);
    out.add_typical_ms(measured.typical_ms);
    out.add_first_round_ms(measured.first_round_ms);
    out.add_last_round_ms(measured.last_round_ms);
    out.add_age_seconds(measured.age_seconds);
  }
  AddUnlessZero(summaries, &ProbeSummary::set_aside_ms, *out.mutable_set_aside_ms());
  AddUnlessZero(summaries, &ProbeSummary::mean_round_ms, *out.mutable_mean_round_ms());
  AddUnlessZero(summaries, &ProbeSummary::worst_round_ms, *out.mutable_worst_round_ms());
}

void AddEntries(std::span<const SampleWindow::Entry> entries, StoredTarget& out) {
  for (const SampleWindow::Entry& entry : entries) {
    out.add_probers(entry.pop);
    out.add_unix_seconds(entry.unix_seconds);
    out.add_rtt_ms(entry.rtt_ms);
  }
}

// A stored target, with its PoP ids translated to the current inventory.
struct DecodedTarget {
  Target target;
  std::vector<PopId> probers;  // kNoPop for a PoP that has left the fleet.
  std::vector<SampleWindow::ZoneEntry> zones;
  std::optional<Zone> timed_zone;
  const StoredTarget& lists;

  // Returns whether each of `sizes` equals the number of probers.
  bool InStep(std::initializer_list<int> sizes) const {
    return std::ranges::count(sizes, lists.probers_size()) == std::ssize(sizes);
  }
};

// Calls `visit` on each target in the blob. `visit` returns false if the target is malformed.
absl::Status ForEachTarget(const Blob& blob, const Inventory& pops,
                           absl::FunctionRef<bool(const DecodedTarget&)> visit) {
  ASSIGN_OR_RETURN(const std::vector<PopId> ids, DecodeHeader(blob, pops));
  const auto id_of = [&](uint32_t index) { return index < ids.size() ? ids[index] : kNoPop; };

  stored::Targets part;
  for (const std::string& bytes : std::span(blob).subspan(1)) {
    if (!part.ParseFromString(bytes)) return Undecodable();
    for (const StoredTarget& target : part.targets()) {
      if (target.has_pop() && id_of(target.pop()) == kNoPop) continue;
      IpAddress::Bytes address{};
      if (!target.has_pop() && target.address().size() != address.size()) return Undecodable();
      if (!target.has_pop()) std::ranges::copy(target.address(), address.begin());
      DecodedTarget decoded = {
          .target = target.has_pop() ? Target(id_of(target.pop())) : IpAddress::FromBytes(address),
          .lists = target};
      for (const uint32_t index : target.probers()) decoded.probers.push_back(id_of(index));
      for (const stored::Targets::Zone& zone : target.zones()) {
        ASSIGN_OR_RETURN(const Zone name, Zone::Parse(zone.name()));
        decoded.zones.push_back({{name, zone.timed()}, zone.unix_seconds()});
      }
      if (target.has_timed_zone()) {
        ASSIGN_OR_RETURN(decoded.timed_zone, Zone::ParseOptional(target.timed_zone()));
      }
      if (!visit(decoded)) return Undecodable();
    }
  }
  return absl::OkStatus();
}

}  // namespace

std::string EncodeHeader(const Inventory& pops) {
  stored::Header header;
  for (PopId id = 0; id < pops.size(); ++id) header.add_pops(pops[id].name);
  return header.SerializeAsString();
}

absl::StatusOr<std::vector<PopId>> DecodeHeader(const Blob& blob, const Inventory& pops) {
  stored::Header header;
  if (blob.empty() || !header.ParseFromString(blob.front())) return Undecodable();
  std::vector<PopId> ids;
  for (const std::string& name : header.pops()) ids.push_back(pops.Find(name));
  return ids;
}

Blob Encode(const Aggregate& aggregate, const Inventory& pops) {
  TargetWriter writer(pops);
  for (size_t pop = 0; pop < aggregate.mesh.size(); ++pop) {
    AddSummaries(aggregate.mesh[pop],
                 writer.Add(static_cast<PopId>(pop), aggregate.mesh[pop].size()));
  }
  for (const ProbedAddress& probed : aggregate.addresses) {
    StoredTarget& out = writer.Add(probed.address, probed.summaries.size());
    AddSummaries(probed.summaries, out);
    for (const ZoneUse& use : probed.zones) AddZone(use, 0, out);
    for (const Timings& timings : probed.timings) {
      StoredTarget& timed = writer.Add(probed.address, timings.summaries.size());
      timed.set_timed_zone(timings.zone.name());
      timed.set_repeatability(timings.repeatability);
      AddSummaries(timings.summaries, timed);
    }
  }
  return std::move(writer).Finish();
}

// PoP ids are in order of name in every inventory, so lists that were sorted by PoP stay sorted.
absl::StatusOr<Aggregate> DecodeAggregate(const Blob& blob, const Inventory& pops) {
  Aggregate aggregate;
  aggregate.mesh.resize(pops.size());
  RETURN_IF_ERROR(ForEachTarget(blob, pops, [&](const DecodedTarget& decoded) {
    const StoredTarget& in = decoded.lists;
    if (!decoded.InStep({in.samples_size(), in.loss_size(), in.least_ms_size(),
                         in.typical_ms_size(), in.first_round_ms_size(), in.last_round_ms_size(),
                         in.age_seconds_size()})) {
      return false;
    }
    std::vector<ProbeSummary> summaries;
    for (int i = 0; i < in.probers_size(); ++i) {
      if (decoded.probers[i] == kNoPop) continue;
      summaries.push_back({decoded.probers[i], static_cast<uint16_t>(in.samples(i)), in.loss(i),
                           in.least_ms(i), in.typical_ms(i), in.first_round_ms(i),
                           in.last_round_ms(i), in.age_seconds(i), AtOrZero(in.set_aside_ms(), i),
                           AtOrZero(in.mean_round_ms(), i), AtOrZero(in.worst_round_ms(), i)});
    }
    if (const PopId* pop = std::get_if<PopId>(&decoded.target)) {
      aggregate.mesh[*pop] = std::move(summaries);
      return true;
    }
    if (decoded.timed_zone) {
      if (aggregate.addresses.empty()) return false;
      if (!summaries.empty())
        aggregate.addresses.back().timings.push_back(
            {*decoded.timed_zone, std::move(summaries), in.repeatability()});
      return true;
    }
    aggregate.addresses.push_back({std::get<IpAddress>(decoded.target), std::move(summaries)});
    for (const SampleWindow::ZoneEntry& zone : decoded.zones) {
      aggregate.addresses.back().zones.push_back(zone.use);
    }
    return true;
  }));
  return aggregate;
}

Blob Encode(const SampleWindow& window, const Inventory& pops) {
  TargetWriter writer(pops);
  window.ForEach([&](const Target& target, const SampleWindow::Series& series) {
    StoredTarget& out = writer.Add(target, series.entries.size());
    AddEntries(series.entries, out);
    for (const SampleWindow::ZoneEntry& zone : series.zones) {
      AddZone(zone.use, zone.unix_seconds, out);
    }
    for (const auto& [zone, entries] : series.timings) {
      StoredTarget& timed = writer.Add(target, entries.size());
      timed.set_timed_zone(zone.name());
      AddEntries(entries, timed);
    }
  });
  return std::move(writer).Finish();
}

absl::StatusOr<SampleWindow> DecodeWindow(const Blob& blob, const Inventory& pops) {
  SampleWindow window;
  RETURN_IF_ERROR(ForEachTarget(blob, pops, [&](const DecodedTarget& decoded) {
    const StoredTarget& in = decoded.lists;
    if (!decoded.InStep({in.unix_seconds_size(), in.rtt_ms_size()})) return false;
    SampleWindow::Series series = {.zones = decoded.zones};
    for (int i = 0; i < in.probers_size(); ++i) {
      if (decoded.probers[i] != kNoPop) {
        series.entries.push_back({in.unix_seconds(i), in.rtt_ms(i), decoded.probers[i]});
      }
    }
    if (decoded.timed_zone)
      series.timings.emplace_back(*decoded.timed_zone, std::exchange(series.entries, {}));
    window.Add(decoded.target, series);
    return true;
  }));
  return window;
}

SampleWindow Renumber(const SampleWindow& window, const Inventory& from, const Inventory& to) {
  // Decoding cannot fail, since the blob was encoded just now.
  return DecodeWindow(Encode(window, from), to).value();
}

}  // namespace uptier
