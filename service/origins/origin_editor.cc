#include "service/origins/origin_editor.h"

#include "absl/strings/str_join.h"
#include "engine/health/admission.h"
#include "engine/plan/pool.h"
#include "store/files/origin_addresses.h"
#include "store/origins.h"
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
  ASSIGN_OR_RETURN(std::optional<NamedOrigin> found, FindOrigin(db_, id.hostname));
  if (found && found->id() == id) return *std::move(found);
  return NoSuchOrigin(id);
}

absl::StatusOr<std::optional<NamedOrigin>> OriginEditor::Claim(const Registration& registration) {
  ASSIGN_OR_RETURN(std::optional<NamedOrigin> known, FindOrigin(db_, registration.hostname));
  if (!known || known->registration.zone == registration.zone) return known;
  RETURN_IF_ERROR(Unregister(known->id()));
  return std::nullopt;
}

absl::StatusOr<std::optional<NamedOrigin>> OriginEditor::Reinstate(
    const Registration& registration) {
  ASSIGN_OR_RETURN(std::optional<DeletedOrigin> deleted,
                   TakeDeletedOrigin(db_, registration.hostname, now_));
  if (!deleted || deleted->origin.registration != registration) return std::nullopt;
  const OriginId id = deleted->origin.id();
  RETURN_IF_ERROR(PutOrigin(db_, deleted->origin));
  if (!deleted->hinted_region.empty())
    RETURN_IF_ERROR(ChangeHint(db_, {id, deleted->hinted_region, now_}, "", actor_));
  RETURN_IF_ERROR(Audit(id, "origin.set", " at " + DescribeMembers(registration)));
  edited_.push_back(id);
  return std::move(deleted->origin);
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

  // Caches may still hold a former owner's content under this hostname.
  ASSIGN_OR_RETURN(const uint64_t retired, GenerationAfterRetiring(db_, registration.hostname));
  if (!before && retired > 0) {
    after.purges.all = retired;
    after.purges.PurgeAll(now_);
  }
  return Save(before.value_or(NamedOrigin()), std::move(after), "origin.set",
              " at " + DescribeMembers(registration));
}

absl::Status OriginEditor::Unregister(const OriginId& id, bool hint_returns) {
  ASSIGN_OR_RETURN(const NamedOrigin origin, Require(id));
  ASSIGN_OR_RETURN(const std::optional<StoredHint> hint, FindHint(db_, id));
  if (hint) RETURN_IF_ERROR(ChangeHint(db_, {id, "", now_}, hint->region, actor_));
  RETURN_IF_ERROR(RetireOrigin(db_, {origin, hint && hint_returns ? hint->region : ""}, now_));
  edited_.push_back(id);
  return Audit(id, "origin.delete", "");
}

absl::Status OriginEditor::Resolve(const OriginId& id, const DnsAnswers& answers) {
  ASSIGN_OR_RETURN(const NamedOrigin before, Require(id));
  NamedOrigin after = before;
  AdoptAnswers(answers, guard_, after);
  return Save(before, std::move(after), "", "");
}

absl::Status OriginEditor::Purge(const OriginId& id, std::span<const std::string> paths) {
  ASSIGN_OR_RETURN(const NamedOrigin before, Require(id));
  NamedOrigin after = before;
  for (const std::string& path : paths) {
    path.empty() ? after.purges.PurgeAll(now_) : after.purges.PurgeUrl(path, now_);
    RETURN_IF_ERROR(Audit(after.id(), "purge", path));
  }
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
  ASSIGN_OR_RETURN(const std::optional<NamedOrigin> before, Claim(theirs.registration));
  NamedOrigin after = before.value_or(NamedOrigin());
  after.registration = theirs.registration;
  after.on_standby = theirs.on_standby;
  after.purges.Merge(theirs.purges);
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
  RETURN_IF_ERROR(PutOrigin(db_, after));
  edited_.push_back(after.id());
  return action.empty() ? absl::OkStatus() : Audit(after.id(), action, detail);
}

absl::Status OriginEditor::Audit(const OriginId& id, const std::string& action,
                                 const std::string& detail) const {
  return AddAudit(db_, {.time = now_,
                        .actor = actor_,
                        .action = action,
                        .zone = id.zone.name(),
                        .detail = id.hostname + detail});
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
