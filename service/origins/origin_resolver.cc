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
    const bool bucket = answer.error.empty() && !answer.ipv4_failed && RecogniseBucket(name);
    lifetime = std::min(lifetime, bucket ? std::max(answer.ttl, kLeastTtlOfBucket) : answer.ttl);
  }
  return std::max(lifetime, least_ttl_);
}

absl::Status OriginResolver::Refresh() {
  const PlanFeed::Update update = plan_feed_.Since(version_, PlanFeed::Scope::kNamedOrigins);
  const std::shared_ptr<const Plan>& plan = update.plan;
  const Registry& registry = plan->overrides().origins;
  const absl::Time now = clock_.Now();
  // Only the origins that changed since the last pass are looked at, beside those that are due.
  for (const OriginId& id : update.changed&& version_ != 0 ? *update.changed : registry.IdsIn({})) {
    const NamedOrigin* origin = registry.Find({.hostname = id.hostname});
    if (origin == nullptr) continue;
    NextLookup& lookup = next_lookups_[id.hostname];
    if (lookup.members != origin->registration.members) lookup = {origin->registration.members};
  }
  version_ = plan->version();

  std::vector<std::pair<absl::Time, const NamedOrigin*>> expired;
  absl::erase_if(next_lookups_, [&](const auto& entry) {
    if (entry.second.due > now) return false;
    const NamedOrigin* origin = registry.Find({.hostname = entry.first});
    if (origin != nullptr) expired.emplace_back(entry.second.due, origin);
    return origin == nullptr;
  });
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
  return EditEachOrigin(publisher_,
                        {kUpkeepTurn, "new DNS answers", "service", now, Author::kLeader},
                        changed.size(), [&](OriginEditor& editor, size_t index) {
                          // The origin may have been deleted during the look-ups.
                          const absl::Status status = editor.Resolve(changed[index]->id(), answers);
                          return absl::IsNotFound(status) ? absl::OkStatus() : status;
                        });
}

}  // namespace uptier
