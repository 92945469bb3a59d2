#include "probes/prober/reach.h"

#include <cerrno>
#include <cstring>
#include <map>
#include <memory>

#include "absl/time/clock.h"
#include "base/net/pinned_request.h"
#include "base/net/tcp.h"

namespace uptier {
namespace {

// Well under the usual limit on open files.
constexpr size_t kMostAtOnce = 500;

struct Attempt {
  size_t check;
  size_t server;
};

// Returns whether `error` is this machine's fault, and so says nothing about the server. Lack of a
// route counts only for IPv6, which many machines do without.
bool IsOwnFault(int error, IpAddress address) {
  return IsShortage(error) || (!address.is_v4() && (error == ENETUNREACH || error == EAFNOSUPPORT ||
                                                    error == EADDRNOTAVAIL));
}

std::optional<ReachOutcome> Interpret(const ReachCheck& check, IpAddress address,
                                      const PinnedRequest& request, CURLcode code) {
  const int error = request.system_error();
  if (code == CURLE_OUT_OF_MEMORY || code == CURLE_INTERFACE_FAILED ||
      code == CURLE_SSL_CACERT_BADFILE || IsOwnFault(error, address))
    return std::nullopt;
  if (check.method == ReachCheck::Method::kRequest) {
    if (const long status = request.status(); status != 0)
      return ReachOutcome{status < 500, status == 503, absl::StrCat("status ", status)};
  } else if (request.status() != 0 ||
             (code != CURLE_COULDNT_CONNECT && code != CURLE_OPERATION_TIMEDOUT)) {
    return ReachOutcome{.up = true};
  }
  if (code == CURLE_OPERATION_TIMEDOUT)
    return ReachOutcome{.detail = "timed out", .timed_out = true};
  // With no error, libcurl had no socket to connect with.
  if (code == CURLE_COULDNT_CONNECT && error == 0) return std::nullopt;
  return ReachOutcome{.detail = code == CURLE_COULDNT_CONNECT ? std::strerror(error)
                                                              : curl_easy_strerror(code)};
}

class AttemptRunner {
 public:
  AttemptRunner(std::span<const ReachCheck> checks, absl::Duration timeout,
                const std::string& ca_file)
      : checks_(checks), timeout_(timeout), ca_file_(ca_file), outcomes_(checks.size()) {}

  void Run(std::span<const Attempt> attempts) {
    const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi(curl_multi_init(),
                                                                      curl_multi_cleanup);
    std::map<CURL*, std::pair<Attempt, std::unique_ptr<PinnedRequest>>> running;
    const absl::Time last_start = absl::Now() + timeout_;
    while (multi != nullptr && (!attempts.empty() || !running.empty())) {
      // A server that there was no time to try may be up, so its check must not count as failed.
      for (; !attempts.empty() && absl::Now() > last_start; attempts = attempts.subspan(1))
        untried_.push_back(attempts.front().check);
      for (; !attempts.empty() && running.size() < kMostAtOnce; attempts = attempts.subspan(1)) {
        std::unique_ptr<PinnedRequest> request = Prepare(attempts.front());
        CURL* handle = request == nullptr ? nullptr : request->handle();
        if (curl_multi_add_handle(multi.get(), handle) == CURLM_OK)
          running[handle] = {attempts.front(), std::move(request)};
      }
      int count = 0;
      curl_multi_perform(multi.get(), &count);
      while (const CURLMsg* message = curl_multi_info_read(multi.get(), &count)) {
        const auto done = running.extract(message->easy_handle);
        Keep(done.mapped().first, *done.mapped().second, message->data.result);
        curl_multi_remove_handle(multi.get(), done.key());
      }
      if (!running.empty()) curl_multi_poll(multi.get(), nullptr, 0, /*timeout_ms=*/100, nullptr);
    }
  }

  bool IsUp(size_t check) const { return outcomes_[check] && outcomes_[check]->up; }

  std::vector<std::optional<ReachOutcome>> Finish() && {
    for (const size_t check : untried_) {
      if (!IsUp(check)) outcomes_[check].reset();
    }
    return std::move(outcomes_);
  }

 private:
  std::unique_ptr<PinnedRequest> Prepare(const Attempt& attempt) const {
    const ReachCheck& check = checks_[attempt.check];
    const auto [address, port] = check.servers[attempt.server];
    std::unique_ptr<PinnedRequest> request;
    if (check.method == ReachCheck::Method::kRequest) {
      TimedRequest get = check.request;
      get.port = port;
      request = Uncached(address, get, timeout_, ca_file_).value_or(nullptr);
    } else {
      request = std::make_unique<PinnedRequest>("http://check.uptier/",
                                                Endpoint{address.ToString(), port}, timeout_, "");
      curl_easy_setopt(request->handle(), CURLOPT_CONNECT_ONLY,
                       check.method == ReachCheck::Method::kConnect ? 1L : 0L);
    }
    if (request == nullptr) return nullptr;
    curl_easy_setopt(request->handle(), CURLOPT_FORBID_REUSE, 1L);
    ConnectFrom(check.from, address, *request);
    return request;
  }

  // Records an attempt's outcome, if it is the best so far of its check.
  void Keep(const Attempt& attempt, const PinnedRequest& request, CURLcode code) {
    const ReachCheck& check = checks_[attempt.check];
    std::optional<ReachOutcome> outcome =
        Interpret(check, check.servers[attempt.server].first, request, code);
    std::optional<ReachOutcome>& best = outcomes_[attempt.check];
    if (outcome && (!best || std::pair(outcome->up, outcome->maintenance) >
                                 std::pair(best->up, best->maintenance)))
      best = std::move(outcome);
  }

  std::span<const ReachCheck> checks_;
  absl::Duration timeout_;
  const std::string& ca_file_;
  std::vector<std::optional<ReachOutcome>> outcomes_;
  std::vector<size_t> untried_;
};

}  // namespace

std::vector<std::optional<ReachOutcome>> CheckReach(std::span<const ReachCheck> checks,
                                                    uint64_t turn, absl::Duration timeout,
                                                    const std::string& ca_file) {
  AttemptRunner runner(checks, timeout, ca_file);
  for (const bool first : {true, false}) {
    std::vector<Attempt> attempts;
    for (size_t check = 0; check < checks.size(); ++check) {
      if (runner.IsUp(check)) continue;
      const size_t servers = checks[check].servers.size();
      for (size_t server = 0; server < servers; ++server) {
        if ((server == turn % servers) == first) attempts.push_back({check, server});
      }
    }
    runner.Run(attempts);
  }
  return std::move(runner).Finish();
}

}  // namespace uptier
