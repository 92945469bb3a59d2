#include "service/origins/origin_resolver.h"

#include <algorithm>

#include "model/bucket.h"
#include "service/origins/origin_editor.h"
#include "store/files/origin_addresses.h"

namespace uptier {
namespace {

constexpr absl::Duration kLongestTtl = absl::Hours(1);

// An object store answers each query with other addresses out of thousands that all keep working.
constexpr absl::Duration kLeastTtlOfBucket = absl::Minutes(30);

// Bounds one pass, so that a dead name server cannot hold up a stop or a reload for long.
constexpr size_t kMostNamesPerPass = 512;

}  // namespace

absl::Duration OriginResolver::Lifetime(const NamedOrigin& origin,
                                        const DnsAnswers& answers) const {
  absl::Duration lifetime = kLongestTtl;
  for (const std::string& name : origin.registration.DnsNames()) {
    const DnsAnswer& answer = answers.at(name);
    const bool bucket = answer.error.empty() && RecogniseBucket(name);
    lifetime = std::min(lifetime, bucket ? std::max(answer.ttl, kLeastTtlOfBucket) : answer.ttl);
  }
  return std::max(lifetime, least_ttl_);
}

absl::Status OriginResolver::Refresh() {
  const std::shared_ptr<const Plan> plan = plan_feed_.current();
  const Registry& registry = plan->overrides().origins;
  const absl::Time now = clock_.Now();
  absl::erase_if(next_lookups_, [&](const auto& entry) {
    return registry.Find({.hostname = entry.first}) == nullptr;
  });

  std::vector<std::pair<absl::Time, const NamedOrigin*>> expired;
  for (const Registry::Entry& origin : registry.all()) {
    NextLookup& lookup = next_lookups_[origin->registration.hostname];
    if (lookup.members != origin->registration.members) lookup = {origin->registration.members};
    if (lookup.due <= now) expired.emplace_back(lookup.due, origin.get());
  }
  std::ranges::sort(expired);
  std::set<std::string> names;
  size_t taken = 0;
  while (taken < expired.size() && names.size() < kMostNamesPerPass) {
    names.merge(expired[taken++].second->registration.DnsNames());
  }
  const DnsAnswers answers = resolve_(names);

  const AddressGuard guard = plan->deployment().Guard();
  std::vector<const NamedOrigin*> changed;
  for (const auto& [due, origin] : std::span(expired).first(taken)) {
    next_lookups_[origin->registration.hostname].due = now + Lifetime(*origin, answers);
    NamedOrigin fresh = *origin;
    AdoptAnswers(answers, guard, fresh);
    if (fresh != *origin) changed.push_back(origin);
  }
  if (changed.empty()) return absl::OkStatus();
  return EditOriginsAsLeader(publisher_, {}, "new DNS answers", "service", now,
                             [&](OriginEditor& editor) {
                               for (const NamedOrigin* origin : changed) {
                                 // The origin may have been deleted during the look-ups.
                                 if (absl::Status status = editor.Resolve(origin->id(), answers);
                                     !status.ok() && !absl::IsNotFound(status))
                                   return status;
                               }
                               return absl::OkStatus();
                             });
}

}  // namespace uptier
