#include "service/api/manifest_edits.h"

#include <map>

#include "base/runs.h"
#include "base/text.h"
#include "service/api/admin_api.h"
#include "service/api/hint_api.h"
#include "service/api/node_tokens.h"
#include "service/origins/origin_editor.h"
#include "service/planning/planner.h"
#include "store/files/origin_addresses.h"
#include "store/pins.h"
#include "store/zones.h"

namespace uptier::api {
namespace {

// A database that is empty and drops every write, so that a preview runs the very code of an apply.
// That code decides from the plan. It reads the database only for the remains of deleted origins.
class DiscardingDatabase final : public Database {
 public:
  std::string name() const override { return "a preview"; }
  absl::Status Query(string_view, Parameters, absl::FunctionRef<void(const Row&)>) override {
    return absl::OkStatus();
  }
  absl::Status RunScript(const char*) override { return absl::OkStatus(); }
  absl::StatusOr<size_t> SchemaVersion() override { return size_t{0}; }
  absl::Status SetSchemaVersion(size_t) override { return absl::OkStatus(); }
  absl::Status Preserve(size_t) override { return absl::OkStatus(); }

 private:
  absl::Status Begin(Intent) override { return absl::OkStatus(); }
  absl::Status End(bool) override { return absl::OkStatus(); }
};

class ManifestEditor {
 public:
  ManifestEditor(std::span<const EntryChange> changes, const ManifestEdit& edit, Database& db,
                 const Plan& plan, Publisher::Revision& revision)
      : changes_(changes),
        edit_(edit),
        db_(db),
        plan_(plan),
        revision_(revision),
        state_(revision.inputs.operator_state),
        overrides_(plan.overrides()),
        faults_(edit.source) {}

  absl::StatusOr<Plan> WriteAll() {
    RETURN_IF_ERROR(WriteOperatorState());
    RETURN_IF_ERROR(WriteOrigins());
    RETURN_IF_ERROR(Each(EntryType::kOriginPin, &ManifestEditor::WriteOriginPin));
    SortAndDeduplicate(revision_.edited);
    RETURN_IF_ERROR(faults_.status());
    return revision_.inputs.PlanWith(overrides_, plan_.version() + 1);
  }

 private:
  // Calls `write` on each change of a type, the deletions first, since they free names, addresses
  // and quota. An entry's fault is collected, and only a failure of the store is returned.
  absl::Status Each(EntryType type, auto write) {
    for (const bool deletions : {true, false}) {
      for (const EntryChange& change : changes_) {
        if (change.entry().key.type != type || change.after.has_value() == deletions) continue;
        absl::Status status = (this->*write)(change);
        if (IsStoreFault(status) || (deletions && !status.ok())) return status;
        faults_.Add(change.entry(), status);
      }
    }
    return absl::OkStatus();
  }

  absl::Status Record(const std::string& action, const std::string& detail) {
    return AddAudit(db_,
                    {.time = edit_.now, .actor = edit_.actor, .action = action, .detail = detail});
  }

  absl::Status WriteOperatorState() {
    const OperatorState before = state_;
    // The nodes that change leave first, so that two may swap their addresses.
    for (const EntryChange& change : changes_) {
      if (change.entry().key.type == EntryType::kNode)
        state_.deployment.nodes.erase(change.entry().key.name);
    }
    RETURN_IF_ERROR(Each(EntryType::kNode, &ManifestEditor::WriteNode));
    RETURN_IF_ERROR(Each(EntryType::kNodeDrain, &ManifestEditor::WriteNodeDrain));
    RETURN_IF_ERROR(Each(EntryType::kPopDrain, &ManifestEditor::WritePopDrain));
    RETURN_IF_ERROR(Each(EntryType::kRegionPin, &ManifestEditor::WriteRegionPin));
    ApplyFailoverModes(edit_.setup, before, state_);
    return absl::OkStatus();
  }

  absl::Status WriteNode(const EntryChange& change) {
    if (!change.after) {
      RETURN_IF_ERROR(DistrustNode(db_, change.before->key.name, edit_.actor, edit_.now));
      return Record("node.remove", change.before->key.name);
    }
    const Node& listed = change.after->node();
    Node node = change.before ? change.before->node() : listed;
    std::tie(node.pop, node.address, node.port, node.weight) =
        std::tie(listed.pop, listed.address, listed.port, listed.weight);
    ASSIGN_OR_RETURN(node, Normalize(node, plan_.pops()));
    RETURN_IF_ERROR(Enrol(node, state_.deployment.nodes));
    return Record("node.enrol", absl::StrCat(node.name, " in ", node.pop, " at ",
                                             node.endpoint().ToString(), ", weight ", node.weight));
  }

  absl::Status WriteNodeDrain(const EntryChange& change) {
    const std::string& name = change.entry().key.name;
    const auto node = state_.deployment.nodes.find(name);
    // The node has been removed, or has a fault of its own.
    if (node == state_.deployment.nodes.end()) return absl::OkStatus();
    node->second.drained = change.after.has_value();
    if (!change.after) state_.health.sick_nodes.erase(name);
    return Record(change.after ? "node.drain" : "node.undrain", name);
  }

  absl::Status WritePopDrain(const EntryChange& change) {
    if (!change.after) {
      const std::string& name = change.before->key.name;
      state_.health.Forget(name);
      std::erase_if(state_.drained, [&](const std::string& pop) { return FoldCase(pop) == name; });
      return Record("undrain", change.before->text());
    }
    ASSIGN_OR_RETURN(const PopId pop, plan_.pops().Require(change.after->text()));
    state_.drained.insert(plan_.pops()[pop].name);
    return Record("drain", plan_.pops()[pop].name);
  }

  // Checks and audits a pin. Returns it as it is to be stored, which is empty for a deletion.
  absl::StatusOr<NamedPin> RecordPin(const EntryChange& change) {
    const std::string target = change.entry().Subject();
    if (!change.after) {
      RETURN_IF_ERROR(Record("unpin", target));
      return NamedPin();
    }
    v1::PinRequest request;
    request.set_primary(change.after->pin().primary);
    request.set_fallback(change.after->pin().fallback);
    ASSIGN_OR_RETURN(NamedPin pin, ParsePin(request, plan_.pops()));
    RETURN_IF_ERROR(
        Record("pin", absl::StrCat(target, " to ", pin.primary,
                                   pin.fallback.empty() ? "" : ", then ", pin.fallback)));
    return pin;
  }

  absl::Status WriteRegionPin(const EntryChange& change) {
    const std::string& region = change.entry().key.name;
    if (change.after) RETURN_IF_ERROR(plan_.catalogue().Require(region).status());
    ASSIGN_OR_RETURN(const NamedPin pin, RecordPin(change));
    state_.region_pins.erase(region);
    if (!pin.empty()) state_.region_pins.emplace(region, pin);
    return absl::OkStatus();
  }

  absl::Status WriteOriginPin(const EntryChange& change) {
    ASSIGN_OR_RETURN(const NamedPin pin, RecordPin(change));
    revision_.edited.push_back(change.entry().key.origin);
    overrides_.origin_pins.Set(change.entry().key.origin, pin);
    return SetPin(db_, change.entry().key.origin, pin, plan_.version() + 1);
  }

  // Writes the origins, and then the hints, since an origin that is deleted takes its hint along.
  absl::Status WriteOrigins() {
    // The origins are checked against the nodes as they will be, whose addresses they may not have.
    const Plan with_nodes = revision_.inputs.PlanWith(plan_.overrides(), plan_.version());
    origins_.emplace(db_, with_nodes, edit_.actor, edit_.now);
    const absl::Status status = Each(EntryType::kOrigin, &ManifestEditor::WriteOrigin);
    overrides_.origins = origins_->origins();
    revision_.edited = std::move(*origins_).edited();
    origins_.reset();
    RETURN_IF_ERROR(status);
    return Each(EntryType::kHint, &ManifestEditor::WriteHint);
  }

  absl::Status WriteOrigin(const EntryChange& change) {
    if (!change.after) {
      overrides_.hints.Set(change.before->key.origin, "");
      return origins_->Unregister(change.before->key.origin);
    }
    const Registration& origin = change.after->registration();
    const Config& config = edit_.setup.config;
    if (!origin.bucket_region.empty()) {
      RETURN_IF_ERROR(
          Annotate(plan_.catalogue().Require(origin.bucket_region).status(), "bucket_region"));
    }
    RETURN_IF_ERROR(CheckBuckets(origin));
    if (config.contour.name.empty()) RETURN_IF_ERROR(CheckContours(origin, plan_.pops()));
    RETURN_IF_ERROR(CheckAddresses(origin, edit_.answers, origins_->guard()));
    if (!change.before) {
      const auto [count, is_first] = origin_counts_.try_emplace(origin.zone);
      if (is_first) count->second = std::ssize(origins_->origins().IdsIn(origin.zone));
      RETURN_IF_ERROR(CheckQuota(origin.zone, ++count->second, config));
    }
    return origins_->Register(origin, edit_.answers);
  }

  absl::Status WriteHint(const EntryChange& change) {
    const OriginId& origin = change.entry().key.origin;
    const std::string region = change.after ? change.after->text() : "";
    if (change.after) RETURN_IF_ERROR(plan_.catalogue().Require(region).status());
    const std::string was(overrides_.hints.Find(origin));
    if (was == region) return absl::OkStatus();  // It has gone with its origin.
    if (was.empty() &&
        std::cmp_greater_equal(overrides_.hints.InZone(origin.zone).size(), kMaxHintsPerZone)) {
      return BadInput("zone ", origin.zone.name(), " has the limit of ",
                      Count(kMaxHintsPerZone, "hint"));
    }
    overrides_.hints.Set(origin, region);
    revision_.edited.push_back(origin);
    return ChangeHint(db_, {origin, region, edit_.now}, was, edit_.actor);
  }

  const std::span<const EntryChange> changes_;
  const ManifestEdit& edit_;
  Database& db_;
  const Plan& plan_;
  Publisher::Revision& revision_;
  OperatorState& state_;
  Overrides overrides_;  // With the origins, hints and pins that are written so far.
  ManifestFaults faults_;
  std::optional<OriginEditor> origins_;  // Set only within WriteOrigins.
  std::map<Zone, int64_t> origin_counts_;
};

}  // namespace

absl::StatusOr<Plan> WriteChanges(std::span<const EntryChange> changes, const ManifestEdit& edit,
                                  Database& db, const Plan& plan, Publisher::Revision& revision) {
  return ManifestEditor(changes, edit, db, plan, revision).WriteAll();
}

absl::StatusOr<Plan> PreviewChanges(std::span<const EntryChange> changes, const ManifestEdit& edit,
                                    const Plan& plan, const PlanInputs& inputs) {
  DiscardingDatabase db;
  Publisher::Revision revision = {inputs};
  return WriteChanges(changes, edit, db, plan, revision);
}

}  // namespace uptier::api
