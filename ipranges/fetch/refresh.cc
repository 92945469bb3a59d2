#include "ipranges/fetch/refresh.h"

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "base/net/url.h"
#include "base/os/digest.h"
#include "base/text.h"
#include "ipranges/fetch/guard.h"

namespace uptier {
namespace {

class Refresh {
 public:
  Refresh(const FeedSource& source, const FeedFolder& folder, bool force, FetchContext& context)
      : source_(source),
        folder_(folder),
        force_(force),
        context_(context),
        state_(folder.ReadState(source)) {
    Warnings ignored;
    current_ = folder.ReadCopy(source, ignored);
    // Validators would keep a copy that was deleted, damaged or edited from being replaced.
    const std::string digest = Sha256(ReadFile(folder.FileOf(source)).value_or(""));
    if (digest != std::exchange(state_.digest, digest) || force) state_.validators = {};
  }

  absl::StatusOr<bool> Run() {
    std::vector<std::string> failures;
    for (const std::string& url : source_.urls) {
      absl::StatusOr<bool> changed = TryMirror(url);
      // A mirror that is merely behind must not hide a refusal that the operator needs to see.
      if (shrunk_ && changed.ok() && !*changed) {
        changed = BadInput("it has only the copy that we hold");
      }
      if (absl::IsCancelled(changed.status())) return changed;
      if (changed.ok()) {
        state_.confirmed = context_.clock.Now();
        state_.last_error.clear();
        state_.older_since = absl::UnixEpoch();
        // The copy is in place, so the caller must hear of it. Lost state costs one download.
        folder_.WriteState(source_, state_).IgnoreError();
        return changed;
      }
      failures.push_back(absl::StrCat(PrintableUrl(url), ": ", changed.status().message()));
      if (failures.size() < source_.urls.size()) {
        context_.report(failures.back() + "; trying the next mirror");
      }
    }
    state_.last_error =
        absl::StrCat(absl::StrJoin(failures, "; "), ". ",
                     current_.ok() ? "The last good copy stays. " : "There is no copy yet. ",
                     guarded_ ? "If the change is real, fetch again with --force."
                              : "Check the network, or give this feed another mirror: any web "
                                "server over a folder that `uptier fetch` fills.");
    folder_.WriteState(source_, state_).IgnoreError();
    return absl::UnavailableError(state_.last_error);
  }

 private:
  absl::StatusOr<Downloaded> Get(const std::string& url) {
    context_.report("fetching " + PrintableUrl(url));
    fetched_url_ = PrintableUrl(url);
    return Download(url, fetched_url_ == state_.url ? state_.validators : Validators(), context_);
  }

  absl::StatusOr<Downloaded> GetFileOrFollowPage(const std::string& url) {
    ASSIGN_OR_RETURN(Downloaded file, Get(url));
    if (source_.vendor != "azure" || !absl::StartsWith(Trim(file.body), "<")) return file;
    const std::string link = FindAzureLink(file.body);
    const std::string target = link.empty() ? "" : ResolveUrl(url, link);
    if (target.empty() ||
        (absl::StartsWithIgnoreCase(url, "https:") && !target.starts_with("https:"))) {
      return BadInput(
          "the page has no usable link to a ServiceTags_Public file; give that file's own URL");
    }
    return Get(target);
  }

  absl::Status CheckCandidate(const Feed& candidate) {
    if (force_ || !current_.ok()) return absl::OkStatus();
    if (absl::Status loss = CheckLoss(*current_, candidate); !loss.ok()) {
      shrunk_ |= !IsOlder(*current_, candidate);
      return loss;
    }
    if (!IsOlder(*current_, candidate)) return absl::OkStatus();
    const absl::Time now = context_.clock.Now();
    if (from_first_url_ && state_.older_since == absl::UnixEpoch()) state_.older_since = now;
    // Only the first URL is taken to be the vendor's. A mirror that has stopped updating is merely
    // stale.
    if (from_first_url_ && now - state_.older_since >= kOlderVersionPatience) {
      return absl::OkStatus();
    }
    return BadInput("its version ", candidate.version, " is older than our ", current_->version);
  }

  absl::StatusOr<bool> TryMirror(const std::string& url) {
    from_first_url_ = &url == &source_.urls.front();
    ASSIGN_OR_RETURN(const Downloaded file, GetFileOrFollowPage(url));
    if (file.not_modified) return false;
    // Copies are compared by content, since version numbers repeat and validators are optional.
    const std::string digest = Sha256(file.body);
    const bool changed = digest != state_.digest || !current_.ok();
    if (changed) {
      Warnings ignored;
      ASSIGN_OR_RETURN(const Feed candidate,
                       ReadFeed(TextStream::FromBytes(source_.FileName(), file.body, kMaxFeedBytes),
                                source_.vendor, ignored));
      const absl::Status verdict = CheckCandidate(candidate);
      guarded_ |= !verdict.ok();
      RETURN_IF_ERROR(verdict);
      RETURN_IF_ERROR(folder_.WriteCopy(source_, file.body));
    }
    state_.digest = digest;
    state_.url = fetched_url_;
    state_.validators = file.validators;
    return changed;
  }

  const FeedSource& source_;
  const FeedFolder& folder_;
  const bool force_;
  FetchContext& context_;
  FeedState state_;
  absl::StatusOr<Feed> current_;
  std::string fetched_url_;
  bool from_first_url_ = false;
  bool shrunk_ = false;   // A newer file was refused as smaller.
  bool guarded_ = false;  // A file arrived whole, and was refused as older or smaller.
};

}  // namespace

absl::StatusOr<bool> RefreshFeed(const FeedSource& source, const FeedFolder& folder, bool force,
                                 FetchContext& context) {
  return Refresh(source, folder, force, context).Run();
}

}  // namespace uptier
