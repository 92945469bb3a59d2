#include "service/origins/origin_editor.h"

#include "absl/strings/str_join.h"
#include "base/web_names.h"
#include "engine/health/admission.h"
#include "engine/plan/pool.h"
#include "service/origins/mirrored_purges.h"
#include "store/files/origin_addresses.h"
#include "store/origins.h"
#include "store/purges.h"
#include "store/zones.h"

namespace uptier {
namespace {

std::string DescribeMembers(const Registration& registration) {
  return absl::StrJoin(registration.members, ", ", [&](std::string* out, const Member& member) {
    absl::StrAppend(out, registration.scheme, "://", member.endpoint(),
                    member.group.standby ? " as standby" : "",
                    member.group.contour.empty() ? "" : " in ", member.group.contour);
  });
}

// Returns whether the customer has dropped the standby, or made it the main server.
bool StandbyIsReplaced(const Registration& before, const Registration& after) {
  return !after.has_standby() || std::ranges::any_of(before.members, [&](const Member& old) {
    return old.group.standby && std::ranges::any_of(after.members, [&](const Member& member) {
             return member.group.is_main() && member.name == old.name && member.port == old.port;
           });
  });
}

}  // namespace

absl::StatusOr<NamedOrigin> OriginEditor::Require(const OriginId& id) const {
  if (const NamedOrigin* found = origins_.Find(id); found != nullptr && found->id() == id)
    return *found;
  return NoSuchOrigin(id);
}

absl::StatusOr<std::optional<NamedOrigin>> OriginEditor::Claim(const Registration& registration) {
  const std::string& hostname = registration.hostname;
  const NamedOrigin* known = origins_.Find({.hostname = hostname});
  if (known != nullptr && known->registration.zone == registration.zone) return *known;
  if (const NamedOrigin* other =
          origins_.FindOverlap({.zone = registration.zone, .hostname = hostname}))
    return OverlapError(hostname, *other, /*name_other=*/true);
  if (known != nullptr) RETURN_IF_ERROR(Unregister(known->id()));
  return std::nullopt;
}

absl::StatusOr<std::optional<NamedOrigin>> OriginEditor::Reinstate(
    const Registration& registration) {
  ASSIGN_OR_RETURN(std::optional<DeletedOrigin> deleted,
                   TakeDeletedOrigin(db_, registration.hostname, now_));
  if (!deleted || deleted->origin.registration != registration) return std::nullopt;
  const OriginId id = deleted->origin.id();
  RETURN_IF_ERROR(PurgeLeftovers(deleted->origin, /*is_reinstated=*/true));
  RETURN_IF_ERROR(Write({}, deleted->origin));
  if (!deleted->hinted_region.empty())
    RETURN_IF_ERROR(ChangeHint(db_, {id, deleted->hinted_region, now_}, "", actor_));
  RETURN_IF_ERROR(
      Audit(id.zone, "origin.set", id.hostname + " at " + DescribeMembers(registration)));
  return std::move(deleted->origin);
}

absl::Status OriginEditor::PurgeLeftovers(NamedOrigin& origin, bool is_reinstated) const {
  const std::string& hostname = origin.registration.hostname;
  std::vector<std::string> names = WildcardsOver(hostname);
  if (!is_reinstated) names.push_back(hostname);
  // Any name under a wildcard may have been registered before.
  uint64_t least = IsWildcard(hostname) ? 1 : 0;
  for (const std::string& name : names) {
    ASSIGN_OR_RETURN(const uint64_t retired, GenerationAfterRetiring(db_, name));
    const NamedOrigin* live = origins_.Find({.hostname = name});
    least = std::max({least, retired, live == nullptr ? 0 : live->purges.newest() + 1});
  }
  if (least == 0) return absl::OkStatus();
  origin.purges.all = std::max(origin.purges.all, least);
  origin.PurgeSite(now_);
  return absl::OkStatus();
}

absl::Status OriginEditor::Register(const Registration& registration, const DnsAnswers& answers) {
  ASSIGN_OR_RETURN(std::optional<NamedOrigin> before, Claim(registration));
  if (!before) {
    ASSIGN_OR_RETURN(before, Reinstate(registration));
  }
  NamedOrigin after = before.value_or(NamedOrigin());
  if (StandbyIsReplaced(after.registration, registration)) after.on_standby = false;
  after.registration = registration;
  AdoptAnswers(answers, guard_, after);
  if (!before) RETURN_IF_ERROR(PurgeLeftovers(after, /*is_reinstated=*/false));
  return Save(before.value_or(NamedOrigin()), std::move(after), "origin.set",
              " at " + DescribeMembers(registration));
}

absl::Status OriginEditor::Unregister(const OriginId& id, bool hint_returns) {
  ASSIGN_OR_RETURN(const NamedOrigin origin, Require(id));
  ASSIGN_OR_RETURN(const std::optional<StoredHint> hint, FindHint(db_, id));
  if (hint) RETURN_IF_ERROR(ChangeHint(db_, {id, "", now_}, hint->region, actor_));
  RETURN_IF_ERROR(RetireOrigin(db_, {origin, hint && hint_returns ? hint->region : ""}, now_));
  origins_.Erase(id.hostname);
  edited_.push_back(id);
  // The wildcard may have objects from before the name was registered, which have missed its purges
  // since. No prefix covers all the names of a deleted wildcard, so that takes the whole site.
  if (const NamedOrigin* wildcard = origins_.FindCovering(id)) {
    const PurgeTarget names = IsWildcard(id.hostname)
                                  ? PurgeTarget()
                                  : PurgeTarget{PurgeTarget::Kind::kPrefix, id.hostname, "/"};
    RETURN_IF_ERROR(Purge(wildcard->id(), {&names, 1}));
  }
  return Audit(id.zone, "origin.delete", id.hostname);
}

absl::Status OriginEditor::Resolve(const OriginId& id, const DnsAnswers& answers) {
  ASSIGN_OR_RETURN(const NamedOrigin before, Require(id));
  NamedOrigin after = before;
  AdoptAnswers(answers, guard_, after);
  return Save(before, std::move(after), "", "");
}

absl::Status OriginEditor::Purge(const OriginId& id, std::span<const PurgeTarget> targets) {
  ASSIGN_OR_RETURN(const NamedOrigin before, Require(id));
  NamedOrigin after = before;
  for (const PurgeTarget& target : targets) after.Purge(target, now_, plan_.version() + 1);
  return Save(before, std::move(after), "", "");
}

absl::Status OriginEditor::Switch(const OriginId& id, bool to_standby, bool by_witnesses) {
  ASSIGN_OR_RETURN(const NamedOrigin before, Require(id));
  if (!before.registration.has_standby())
    return BadInput(id.hostname, " has no standby: give it one with `uptier origin set --standby`");
  if (before.ServersIn({.standby = to_standby}).empty()) {
    return BadInput(id.hostname,
                    " has no address there that resolves and that witnesses have reached");
  }
  NamedOrigin after = before;
  after.on_standby = to_standby;
  after.switched_by_witnesses = by_witnesses;
  after.switch_count += after.on_standby != before.on_standby ? 1 : 0;
  return Save(before, std::move(after), to_standby ? "failover" : "failback", "");
}

absl::Status OriginEditor::Admit(const OriginId& id, const std::string& endpoint) {
  ASSIGN_OR_RETURN(const NamedOrigin before, Require(id));
  NamedOrigin after = before;
  after.unproven.erase(endpoint);
  return Save(before, std::move(after), "", "");
}

absl::Status OriginEditor::Mirror(const NamedOrigin& theirs) {
  ASSIGN_OR_RETURN(std::optional<NamedOrigin> before, Claim(theirs.registration));
  if (!before) {
    ASSIGN_OR_RETURN(before, Reinstate(theirs.registration));
  }
  NamedOrigin after = before.value_or(NamedOrigin());
  after.registration = theirs.registration;
  after.on_standby = theirs.on_standby;
  if (before) {
    RepeatPurges(theirs, now_, plan_.version() + 1, after);
  } else {
    // No object has a stamp of this service's yet. With the main service's generations, a node that
    // moves here keeps its cache keys.
    after.purges = theirs.purges;
    after.mirrored_serial = theirs.purges.newest();
    after.purge_log = {theirs.purge_log.generation(), after.mirrored_serial};
    RETURN_IF_ERROR(PurgeLeftovers(after, /*is_reinstated=*/false));
  }
  DnsAnswers answers;
  for (const auto& [name, addresses] : theirs.resolved) {
    if (!after.resolved.contains(name) || !after.resolve_error.empty()) answers[name] = {addresses};
  }
  AdoptAnswers(answers, guard_, after);
  return Save(before.value_or(NamedOrigin()), std::move(after), "", "");
}

absl::Status OriginEditor::Save(const NamedOrigin& before, NamedOrigin after,
                                const std::string& action, const std::string& detail) {
  if (after == before) return absl::OkStatus();
  HoldNewServers(before, plan_, after);
  RememberFormerAddresses(before, plan_.measurements(), after);
  const OriginId id = after.id();
  RETURN_IF_ERROR(Write(before, std::move(after)));
  RETURN_IF_ERROR(TrimPurgeLogs(id.zone));
  return action.empty() ? absl::OkStatus() : Audit(id.zone, action, id.hostname + detail);
}

absl::Status OriginEditor::Write(const NamedOrigin& before, NamedOrigin after) {
  RETURN_IF_ERROR(PutOrigin(db_, after));
  RETURN_IF_ERROR(UpdatePurgeRows(db_, before, after));
  edited_.push_back(after.id());
  origins_.Put(std::move(after));
  return absl::OkStatus();
}

absl::Status OriginEditor::TrimPurgeLogs(const Zone& zone) {
  while (origins_.PurgesIn(zone) > PurgeLog::kMaxEntriesPerZone) {
    const size_t excess = origins_.PurgesIn(zone) - PurgeLog::kMaxEntriesPerZone;
    const NamedOrigin before = origins_.MostPurgedIn(zone);
    NamedOrigin after = before;
    after.purge_log.DropOldest(std::min(excess, before.purge_log.size()));
    RETURN_IF_ERROR(Write(before, std::move(after)));
  }
  return absl::OkStatus();
}

absl::Status OriginEditor::Audit(const Zone& zone, const std::string& action,
                                 const std::string& detail) const {
  return AddAudit(
      db_,
      {.time = now_, .actor = actor_, .action = action, .zone = zone.name(), .detail = detail});
}

absl::Status EditOrigins(Publisher& publisher, const OriginEdit& about,
                         absl::FunctionRef<absl::Status(OriginEditor&)> edit) {
  return publisher.Edit(
      about.turn, about.cause,
      [&](Database& db, const Plan& plan) -> absl::StatusOr<std::vector<OriginId>> {
        if (about.author == Author::kLeader) RETURN_IF_ERROR(publisher.store().CheckFence(db));
        OriginEditor editor(db, plan, about.actor, about.now);
        RETURN_IF_ERROR(edit(editor));
        return std::move(editor).edited();
      });
}

absl::Status EditEachOrigin(Publisher& publisher, const OriginEdit& about, size_t count,
                            absl::FunctionRef<absl::Status(OriginEditor&, size_t)> edit) {
  for (size_t first = 0, end = 0; first < count; first = end) {
    RETURN_IF_ERROR(EditOrigins(publisher, about, [&](OriginEditor& editor) {
      for (end = first; end < count && !publisher.ShouldYield(end - first); ++end)
        RETURN_IF_ERROR(edit(editor, end));
      return absl::OkStatus();
    }));
  }
  return absl::OkStatus();
}

}  // namespace uptier
