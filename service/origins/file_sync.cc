#include "service/origins/file_sync.h"

#include <algorithm>

#include "base/os/log.h"
#include "service/origins/origin_editor.h"
#include "store/origins.h"
#include "store/zones.h"

namespace uptier {
namespace {

// A row's region when the file was last read, and now. An empty region means that there is no row.
struct RowEdit {
  std::string was;
  std::string is;
};

// Stores one row's edit, and returns whether the hint changed.
absl::StatusOr<bool> Apply(Database& db, const OriginId& origin, const RowEdit& edit,
                           absl::Time now) {
  RETURN_IF_ERROR(SetFileHint(db, origin, edit.is));
  ASSIGN_OR_RETURN(const std::optional<StoredHint> stored, FindHint(db, origin));
  const std::string current = stored ? stored->region : "";
  if (current == edit.is || (edit.is.empty() && current != edit.was)) return false;
  RETURN_IF_ERROR(ChangeHint(db, {origin, edit.is, now}, current, "hints file"));
  return true;
}

// A hostname's registration when the file was last read, and now.
struct RegistrationEdit {
  std::optional<Registration> was;
  std::optional<Registration> is;
};

absl::Status Apply(const std::string& hostname, const RegistrationEdit& edit,
                   const DnsAnswers& answers, OriginEditor& editor) {
  if (edit.is) {
    const absl::Status registered = editor.Register(*edit.is, answers);
    // A customer's wildcard must not keep the service from starting. The row is not recorded as
    // read, so it is tried again with the next reload.
    if (absl::IsAlreadyExists(registered)) {
      Log(Level::kWarning, "origin.not_registered", {{"error", registered.message()}});
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(registered);
    return SetFileOrigin(editor.db(), hostname, &*edit.is);
  }
  RETURN_IF_ERROR(SetFileOrigin(editor.db(), hostname, nullptr));
  ASSIGN_OR_RETURN(const std::optional<NamedOrigin> stored, FindOrigin(editor.db(), hostname));
  return stored && stored->registration == edit.was
             ? editor.Unregister(stored->id(), /*hint_returns=*/true)
             : absl::OkStatus();
}

}  // namespace

absl::Status SyncHintsFile(const Hints& file, Store& store, Publisher& publisher, absl::Time now) {
  std::map<OriginId, RowEdit> edits;
  file.ForEach(
      [&](const OriginId& origin, const std::string& region) { edits[origin].is = region; });
  ASSIGN_OR_RETURN(const std::vector<StoredHint> last_read, store.Read(ListFileHints));
  for (const StoredHint& row : last_read) edits[row.origin].was = row.region;
  std::erase_if(edits, [](const auto& entry) { return entry.second.was == entry.second.is; });

  for (auto first = edits.begin(), end = first; first != edits.end(); first = end) {
    const auto apply = [&](Database& db, const Plan&) -> absl::StatusOr<std::vector<OriginId>> {
      RETURN_IF_ERROR(store.CheckFence(db));
      std::vector<OriginId> edited;
      size_t rows = 0;
      for (end = first; end != edits.end() && !publisher.ShouldYield(rows++); ++end) {
        ASSIGN_OR_RETURN(const bool changed, Apply(db, end->first, end->second, now));
        if (changed) edited.push_back(end->first);
      }
      return edited;
    };
    RETURN_IF_ERROR(publisher.Edit(kUpkeepTurn, "hints file", apply));
  }
  return absl::OkStatus();
}

absl::Status SyncOriginsFile(std::span<const Registration> file, const Resolver& resolve,
                             Store& store, Publisher& publisher, absl::Time now) {
  std::map<std::string, RegistrationEdit> edits;
  for (const Registration& row : file) edits[row.hostname].is = row;
  ASSIGN_OR_RETURN(const std::vector<NamedOrigin> last_read, store.Read(ListFileOrigins));
  for (const NamedOrigin& row : last_read) edits[row.registration.hostname].was = row.registration;
  std::erase_if(edits, [](const auto& entry) { return entry.second.was == entry.second.is; });
  if (edits.empty()) return absl::OkStatus();

  std::set<std::string> names;
  for (const auto& [hostname, edit] : edits) {
    if (edit.is) names.merge(edit.is->DnsNames());
  }
  const DnsAnswers answers = resolve(names);
  // A hostname may go to a zone only once the wildcards over it and the names under it have left
  // the other zone. Those removals therefore come first.
  std::vector<std::pair<std::string, RegistrationEdit>> rows;
  const std::shared_ptr<const Plan> plan = publisher.plan();
  for (const auto& [hostname, edit] : edits) {
    const NamedOrigin* other =
        edit.is
            ? plan->overrides().origins.FindOverlap({.zone = edit.is->zone, .hostname = hostname})
            : nullptr;
    if (!edit.is || (other != nullptr && edits.contains(other->registration.hostname)))
      rows.emplace_back(hostname, RegistrationEdit{.was = edit.was});
  }
  std::ranges::copy_if(edits, std::back_inserter(rows),
                       [](const auto& entry) { return entry.second.is.has_value(); });
  return EditEachOrigin(publisher,
                        {kUpkeepTurn, "origins file", "origins file", now, Author::kLeader},
                        rows.size(), [&](OriginEditor& editor, size_t row) {
                          return Apply(rows[row].first, rows[row].second, answers, editor);
                        });
}

}  // namespace uptier
