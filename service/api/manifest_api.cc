#include "service/api/manifest_api.h"

#include <map>
#include <memory>
#include <optional>

#include "base/os/clock.h"
#include "base/os/digest.h"
#include "base/text.h"
#include "service/api/manifest_edits.h"
#include "service/api/manifest_reply.h"
#include "service/manifest/manifest_reader.h"
#include "service/manifest/manifest_writer.h"

namespace uptier::api {
namespace {

// One plan version, with the operator state that it was made from.
struct LiveVersion {
  std::shared_ptr<const Plan> plan;
  std::shared_ptr<const PlanInputs> inputs;

  LiveEntries Entries(const Setup& setup) const {
    return {plan->overrides(), inputs->operator_state, setup};
  }
};

// Returns the newest version of any replica. It is read in a turn, so that its two parts agree.
absl::StatusOr<LiveVersion> ReadLiveVersion(Publisher& publisher) {
  LiveVersion live;
  const auto read = [&](Database&, const Plan&) -> absl::StatusOr<std::vector<OriginId>> {
    live = {publisher.plan(), publisher.inputs()};
    return std::vector<OriginId>();
  };
  RETURN_IF_ERROR(publisher.Edit(kOperatorsTurn, "", read));
  return live;
}

std::set<std::string> NamesToResolve(const Drift& drift) {
  std::set<std::string> names;
  for (const EntryChange& change : drift.changes) {
    if (change.after && change.after->key.type == EntryType::kOrigin)
      names.merge(change.after->registration().DnsNames());
  }
  return names;
}

// One call of ApplyManifest. The comparison, the DNS look-ups and a preview come before its
// transaction, so no other edit waits for a dry run, or for a manifest that is faulty or in force.
class ManifestRun {
 public:
  ManifestRun(const ManifestParts& parts, const Caller& caller,
              const v1::ApplyManifestRequest& request, Manifest manifest, std::string digest)
      : parts_(parts),
        caller_(caller),
        request_(request),
        manifest_(std::move(manifest)),
        digest_(std::move(digest)) {}

  absl::Status Run(v1::ApplyManifestResponse& response) {
    RETURN_IF_ERROR(RetryRaces([&] { return Attempt(); }));
    DescribeDrift(drift_, response);
    if (after_) DescribeEffects(drift_, *before_.plan, *after_, response);
    response.set_plan_version(after_ && !request_.dry_run() ? after_->version()
                                                            : before_.plan->version());
    return absl::OkStatus();
  }

 private:
  absl::Status Compare(LiveVersion live) {
    before_ = std::move(live);
    after_.reset();
    ASSIGN_OR_RETURN(drift_, FindDrift(manifest_, before_.Entries(*setup_), request_.prune()));
    return absl::OkStatus();
  }

  absl::Status Attempt() {
    ASSIGN_OR_RETURN(LiveVersion live, ReadLiveVersion(parts_.publisher));
    RETURN_IF_ERROR(Compare(std::move(live)));
    if (drift_.changes.empty()) return absl::OkStatus();
    answers_ = setup_->resolve(NamesToResolve(drift_));
    ASSIGN_OR_RETURN(Plan preview,
                     PreviewChanges(drift_.changes, EditNow(), *before_.plan, *before_.inputs));
    after_.emplace(std::move(preview));
    if (request_.dry_run()) return absl::OkStatus();
    return parts_.publisher.Revise("apply " + manifest_.source,
                                   [&](Database& db, const Plan&, Publisher::Revision& revision) {
                                     return Write(db, revision);
                                   });
  }

  ManifestEdit EditNow() const {
    return {*setup_, answers_, manifest_.source, caller_.actor, parts_.clock.Now()};
  }

  absl::Status Write(Database& db, Publisher::Revision& revision) {
    if (parts_.publisher.plan() != before_.plan) {
      RETURN_IF_ERROR(Compare({parts_.publisher.plan(), parts_.publisher.inputs()}));
      if (drift_.changes.empty()) return absl::OkStatus();
    }
    for (const std::string& name : NamesToResolve(drift_)) {
      if (!answers_.contains(name))
        return absl::AbortedError("the origins keep changing: try again");
    }
    const ManifestEdit edit = EditNow();
    ASSIGN_OR_RETURN(Plan written, WriteChanges(drift_.changes, edit, db, *before_.plan, revision));
    after_.emplace(std::move(written));
    revision.publish = true;
    const std::string detail =
        absl::StrCat(manifest_.source, request_.prune() ? " with --prune: " : ": ",
                     Count(drift_.changes.size(), "change"), ", SHA-256 ", digest_);
    return AddAudit(db,
                    {.time = edit.now, .actor = edit.actor, .action = "apply", .detail = detail});
  }

  const ManifestParts& parts_;
  const Caller& caller_;
  const v1::ApplyManifestRequest& request_;
  const Manifest manifest_;
  const std::string digest_;
  const std::shared_ptr<const Setup> setup_ = parts_.setup.Get();
  LiveVersion before_;
  Drift drift_;  // Against `before_`.
  DnsAnswers answers_;
  std::optional<Plan> after_;  // With the changes. Unset if there are none.
};

}  // namespace

absl::Status ApplyManifest(const ManifestParts& parts, const Caller& caller,
                           const v1::ApplyManifestRequest& request,
                           v1::ApplyManifestResponse& response) {
  constexpr size_t kMaxSourceBytes = 255;
  RETURN_IF_ERROR(caller.RequireOperator());
  if (request.source().size() > kMaxSourceBytes || HasControlCharacter(request.source()))
    return BadInput("source must be one line of at most ", kMaxSourceBytes, " bytes");
  TextStream stream = TextStream::FromBytes(
      request.source().empty() ? "manifest" : request.source(),
      request.gzip().empty() ? request.text() : request.gzip(), kMaxManifestBytes);
  ASSIGN_OR_RETURN(const string_view text, stream.PeekAll());
  std::string digest = Sha256(text);
  ASSIGN_OR_RETURN(Manifest manifest, ReadManifest(std::move(stream)));
  return ManifestRun(parts, caller, request, std::move(manifest), std::move(digest)).Run(response);
}

absl::Status ExportManifest(const ManifestParts& parts, const Caller& caller,
                            const v1::ExportManifestRequest& request,
                            v1::ExportManifestResponse& response) {
  RETURN_IF_ERROR(caller.RequireOperator());
  const std::vector<std::string> kinds(request.kinds().begin(), request.kinds().end());
  const std::vector<std::string> zones(request.zones().begin(), request.zones().end());
  ASSIGN_OR_RETURN(const ManifestScope scope, ManifestScope::Parse(kinds, zones));
  ASSIGN_OR_RETURN(const LiveVersion live, ReadLiveVersion(parts.publisher));
  const std::shared_ptr<const Setup> setup = parts.setup.Get();
  const LiveEntries entries = live.Entries(*setup);

  std::string& text = *response.mutable_text();
  text = ManifestHeading(scope);
  std::map<std::pair<string_view, std::string>, size_t> left_out;  // By kind and owner.
  entries.ForEach(scope, [&](const ManifestEntry& entry) {
    if (std::string owner = entries.OwnerOf(entry.key); !owner.empty()) {
      ++left_out[{entry.key.kind(), std::move(owner)}];
    } else {
      text += ManifestTable(entry);
    }
  });
  for (const auto& [what, count] : left_out)
    response.add_warnings(
        absl::StrCat("Left out ", Count(count, what.first), " of ", what.second, "."));
  if (text.size() > kMaxManifestBytes) {
    response.add_warnings(absl::StrCat("This is over the ", kMaxManifestBytes >> 20,
                                       " MiB that can be applied: export it by zone."));
  }
  response.set_plan_version(live.plan->version());
  return absl::OkStatus();
}

}  // namespace uptier::api
