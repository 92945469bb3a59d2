#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

#include "absl/time/clock.h"
#include "base/status.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/warnings.h"
#include "cli/client.h"
#include "cli/command.h"
#include "report/phrases.h"
#include "uptier/v1/origins.pb.h"

namespace uptier {
namespace {

constexpr size_t kMostNodesNamed = 10;

// A node with a module confirms within milliseconds, and one without at its next reload.
constexpr absl::Duration kFirstProgressPause = absl::Milliseconds(20);
constexpr absl::Duration kLongestProgressPause = absl::Milliseconds(200);

struct PurgeOptions {
  std::vector<std::string> urls;
  std::vector<std::string> hostnames;
  std::vector<std::string> prefixes;
  std::vector<std::string> tags;
  bool everything = false;
  bool soft = false;
  std::string zone;
  std::string wait;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"URL", &urls, "", "With its query, for both schemes"},
               {"--zone", &zone, "ZONE", "The customer's account", true},
               {"--prefix", &prefixes, "URL", "Every URL that begins with this"},
               {"--tag", &tags, "TAG", "All that has this Cache-Tag or Surrogate-Key"},
               {"--hostname", &hostnames, "NAME", "All of this hostname or wildcard"},
               {"--everything", &everything, "", "All of the zone"},
               {"--soft", &soft, "", "Only make it stale, so that it is revalidated"},
               {"--wait", &wait, "TIME", "Wait up to this long for every node to confirm"}} +
           client.Flags();
  }

  absl::Status WaitFor(uint64_t version, absl::Duration timeout) const {
    v1::GetProgressRequest request;
    request.set_zone(zone);
    request.set_plan_version(version);
    const absl::Time began = absl::Now();
    const absl::Time deadline = began + timeout;
    for (;; absl::SleepFor(
             std::clamp((absl::Now() - began) / 10, kFirstProgressPause, kLongestProgressPause))) {
      ASSIGN_OR_RETURN(const auto progress, client.Call<v1::GetProgressResponse>(request));
      if (progress.applied() == progress.nodes()) {
        std::cout << "It is done on " << Count(progress.nodes(), "node") << ".\n";
        return absl::OkStatus();
      }
      if (absl::Now() < deadline) continue;
      const std::string names =
          SomeOf({progress.waiting_for().begin(), progress.waiting_for().end()}, kMostNodesNamed);
      return absl::DeadlineExceededError(absl::StrCat(
          "it is done on ", progress.applied(), " of ", Count(progress.nodes(), "node"), " so far",
          progress.waiting_for().empty()
              ? ""
              : absl::StrCat("; `uptier node list` may say what holds up ", names)));
    }
  }

  absl::Status Run(Warnings& warnings) const {
    absl::Duration timeout;
    if (!wait.empty()) {
      ASSIGN_OR_RETURN(timeout, Annotate(ParseDuration(wait), "--wait"));
    }
    v1::PurgeRequest request;
    request.set_zone(zone);
    request.set_everything(everything);
    for (const std::string& url : urls) request.add_urls(url);
    for (const std::string& hostname : hostnames) request.add_hostnames(hostname);
    for (const std::string& prefix : prefixes) request.add_prefixes(prefix);
    for (const std::string& tag : tags) request.add_tags(tag);
    request.set_soft(soft);
    ASSIGN_OR_RETURN(const auto response, client.Call<v1::PurgeResponse>(request));
    for (const std::string& url : urls) {
      if (url.ends_with('/') && url.find_first_of("?#") == std::string::npos)
        warnings.Add(url + " was purged as one page. To purge all that is under it, use --prefix");
    }
    std::cout << "The purge is in plan version " << response.plan_version() << '.' << std::endl;
    return wait.empty() ? absl::OkStatus() : WaitFor(response.plan_version(), timeout);
  }
};

}  // namespace

Command PurgeCommand() {
  return MakeCommand<PurgeOptions>("purge", "Purge URLs, prefixes, tags, hostnames or a zone");
}

}  // namespace uptier
