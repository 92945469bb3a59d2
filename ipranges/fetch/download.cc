#include "ipranges/fetch/download.h"

#include <algorithm>
#include <optional>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "base/net/http_get.h"
#include "base/timestamp.h"
#include "ipranges/feeds/feed.h"

namespace uptier {
namespace {

constexpr double kBackOffSeconds[] = {0.5, 1, 2, 4, 8};
// Even a server that sends a byte at a time must not hold us for ever.
constexpr int kMaxTries = 1000;
constexpr absl::Duration kLongestRetryAfter = absl::Minutes(2);
constexpr size_t kBytesPerProgressReport = size_t{1} << 20;

// A Content-Range header: "bytes FIRST-LAST/TOTAL".
struct ContentRange {
  size_t first = 0;
  size_t total = 0;
};

std::optional<ContentRange> ParseContentRange(const std::string& header) {
  const std::vector<string_view> words = absl::StrSplit(header, absl::ByAnyChar(" -/"));
  ContentRange range;
  if (words.size() != 4 || !absl::SimpleAtoi(words[1], &range.first) ||
      !absl::SimpleAtoi(words[3], &range.total)) {
    return std::nullopt;
  }
  return range;
}

absl::Duration RetryAfter(const GetReply& reply, absl::Time now) {
  const std::string header = reply.Header("retry-after");
  if (int64_t seconds = 0; absl::SimpleAtoi(header, &seconds)) return absl::Seconds(seconds);
  absl::Time when;
  return absl::ParseTime("%a, %d %b %Y %H:%M:%S GMT", header, &when, nullptr)
             ? when - now
             : absl::ZeroDuration();
}

// The part of the file that has arrived.
class PartialFile {
 public:
  size_t size() const { return file_.body.size(); }
  Downloaded Release() && { return std::move(file_); }

  // Returns the headers that ask for the rest of the file. Returns none without a validator, since
  // the rest could then come from another version.
  std::vector<std::string> ResumeHeaders() const {
    const auto& [etag, last_modified] = file_.validators;
    const std::string& validator = etag.empty() || etag.starts_with("W/") ? last_modified : etag;
    if (file_.body.empty() || validator.empty()) return {};
    return {absl::StrCat("Range: bytes=", size(), "-"), "If-Range: " + validator};
  }

  // Adds a reply with status 200, 206 or 416. Returns OK if the file is now whole.
  absl::Status AddReply(GetReply reply) {
    const Validators validators = {reply.Header("etag"), reply.Header("last-modified")};
    if (reply.status == 200) {
      file_ = {.body = std::move(reply.body), .validators = validators};
      if (!absl::SimpleAtoi(reply.Header("content-length"), &total_)) total_ = 0;
      return reply.transfer;
    }
    // Some servers honour Range but not If-Range, so check for ourselves that it is the same file.
    const std::optional<ContentRange> range = ParseContentRange(reply.Header("content-range"));
    const auto differs = [](const std::string& now, const std::string& first) {
      return !now.empty() && now != first;
    };
    if (reply.status != 206 || !range || range->first > size() ||
        (total_ != 0 && range->total != total_) ||
        range->first + reply.body.size() > std::min(range->total, kMaxFeedBytes) ||
        differs(validators.etag, file_.validators.etag) ||
        differs(validators.last_modified, file_.validators.last_modified)) {
      *this = {};
      return absl::UnavailableError("the file changed during the download");
    }
    total_ = range->total;
    file_.body.resize(range->first);
    file_.body += reply.body;
    if (size() == total_) return absl::OkStatus();
    return reply.transfer.ok() ? absl::UnavailableError("only a part was sent") : reply.transfer;
  }

 private:
  Downloaded file_;
  size_t total_ = 0;  // 0 if the server has not said.
};

GetReply Request(const std::string& url, const Validators& known, const PartialFile& partial,
                 FetchContext& context) {
  GetRequest request = {url, partial.ResumeHeaders(), context.ca_file, kMaxFeedBytes,
                        &context.stop};
  const size_t offset = request.headers.empty() ? 0 : partial.size();
  if (offset == 0) {
    if (!known.etag.empty()) request.headers.push_back("If-None-Match: " + known.etag);
    if (!known.last_modified.empty()) {
      request.headers.push_back("If-Modified-Since: " + known.last_modified);
    }
  }
  request.on_progress = [&context, offset,
                         reported = offset / kBytesPerProgressReport](size_t bytes) mutable {
    const size_t mebibytes = (offset + bytes) / kBytesPerProgressReport;
    if (std::exchange(reported, mebibytes) < mebibytes) {
      context.report(absl::StrCat(mebibytes, " MiB so far"));
    }
  };
  return HttpGet(request);
}

absl::Status StatusOfRefusal(const GetReply& reply) {
  if (reply.status < 400 && !reply.transfer.ok()) return reply.transfer;
  const std::string message = absl::StrCat("the server answered HTTP ", reply.status);
  const bool transient = reply.status >= 500 || reply.status == 408 || reply.status == 429;
  return transient ? absl::UnavailableError(message) : BadInput(message);
}

}  // namespace

absl::StatusOr<Downloaded> Download(const std::string& url, const Validators& known,
                                    FetchContext& context) {
  PartialFile partial;
  size_t furthest = 0;
  size_t retries = 0;
  for (int tries = 1;; ++tries) {
    GetReply reply = Request(url, known, partial, context);
    if (reply.status == 304 && known != Validators()) {
      return Downloaded{.not_modified = true, .validators = known};
    }
    const absl::Duration asked = RetryAfter(reply, context.clock.Now());
    const bool has_content = reply.status == 200 || reply.status == 206 || reply.status == 416;
    absl::Status outcome =
        has_content ? partial.AddReply(std::move(reply)) : StatusOfRefusal(reply);
    if (outcome.ok()) return std::move(partial).Release();
    if (!absl::IsUnavailable(outcome)) return outcome;

    if (partial.size() > furthest && !partial.ResumeHeaders().empty()) {
      furthest = partial.size();
      retries = 0;
    }
    if (retries == std::size(kBackOffSeconds) || tries == kMaxTries) {
      return absl::UnavailableError(absl::StrCat(outcome.message(), ", after ", tries, " tries"));
    }
    if (asked > kLongestRetryAfter) {
      return absl::UnavailableError(
          absl::StrCat(outcome.message(), ", and asks to be left alone for ", FormatAge(asked)));
    }
    const double jitter = std::uniform_real_distribution(0.75, 1.0)(context.random);
    const absl::Duration wait = std::max(asked, absl::Seconds(kBackOffSeconds[retries++] * jitter));
    context.report(absl::StrFormat("%s; trying again in %.1f s", outcome.message(),
                                   absl::ToDoubleSeconds(wait)));
    if (!context.clock.Sleep(wait, context.stop)) return absl::CancelledError("stopped");
  }
}

}  // namespace uptier
