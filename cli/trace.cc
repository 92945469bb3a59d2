// `uptier trace`: sends one request to a node, and shows the caches that it passed.

#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/net/pinned_request.h"
#include "base/net/url.h"
#include "base/text.h"
#include "cli/client.h"
#include "cli/command.h"
#include "report/table.h"
#include "uptier/v1/fleet.pb.h"

namespace uptier {
namespace {

// One member of Cache-Status.
struct PassedCache {
  std::string name;
  std::string result = "answered itself";
  std::string time;
};

// Returns the reply's caches, the nearest first. Other caches' members may have more syntax than
// uptier's own, and only their names are then right.
std::vector<PassedCache> CachesOf(CURL* request) {
  std::vector<PassedCache> caches;
  curl_header* line = nullptr;
  for (size_t i = 0;
       curl_easy_header(request, "Cache-Status", i, CURLH_HEADER, -1, &line) == CURLHE_OK; ++i) {
    for (const string_view member : absl::StrSplit(line->value, ',')) {
      const std::vector<string_view> parts = absl::StrSplit(member, ';');
      PassedCache& cache = *caches.insert(
          caches.begin(),
          {std::string(absl::StripSuffix(absl::StripPrefix(Trim(parts[0]), "\""), "\""))});
      for (string_view parameter : parts) {
        parameter = Trim(parameter);
        if (parameter == "hit") cache.result = "hit";
        if (absl::ConsumePrefix(&parameter, "fwd=")) cache.result = std::string(parameter);
        if (parameter == "detail=stale-on-error") cache.result = "stale hit, after an error";
        if (parameter == "detail=fallback") cache.result += ", after a hop failed";
        if (absl::ConsumePrefix(&parameter, "ms=")) cache.time = absl::StrCat(parameter, " ms");
      }
    }
  }
  return caches;
}

struct TraceOptions {
  std::string url;
  std::string node;
  std::string site_ca_file;
  Client client;

  std::vector<Flag> Flags() {
    return std::vector<Flag>{
               {"URL", &url, "", "With its scheme, and the port that clients use", true},
               {"--node", &node, "NODE", "The node to ask, at its enrolled address", true},
               {"--site-ca-file", &site_ca_file, "FILE",
                "The authority of the site's certificate, if not a public one"}} +
           client.Flags();
  }

  absl::Status Run(Warnings& warnings) const {
    const std::string sent = url.substr(0, url.find('#'));
    ASSIGN_OR_RETURN(Endpoint destination, ServerOfUrl(sent));
    ASSIGN_OR_RETURN(const auto fleet, client.Call<v1::ListNodesResponse>(v1::ListNodesRequest()));
    const auto find = [&](const std::string& name) {
      return std::ranges::find(fleet.nodes(), FoldCase(name), &v1::ListNodesResponse::Entry::node);
    };
    if (find(node) == fleet.nodes().end())
      return absl::NotFoundError(absl::StrCat("node ", Quote(node), " is not enrolled"));
    destination.host = find(node)->ip();

    const PinnedRequest request(sent, destination, absl::Minutes(1), site_ca_file);
    const CURLcode ended = curl_easy_perform(request.handle());
    if (request.status() == 0) {
      return absl::UnavailableError(absl::StrCat(
          node, " gave no answer at ", destination.ToString(), ": ", curl_easy_strerror(ended)));
    }
    const std::vector<PassedCache> caches = CachesOf(request.handle());
    if (caches.empty() || caches.front().name != find(node)->node()) {
      return absl::FailedPreconditionError(
          absl::StrCat(node, " answered ", request.status(), " with no Cache-Status of its own: ",
                       find(node)->has_module()
                           ? "the hostname is not registered, or its agent has cache_status = false"
                           : "it has no module"));
    }
    Table table(std::cout, Format::kTable, {"hop", "pop", "result", "first_byte"});
    for (const PassedCache& cache : caches) {
      const auto known = find(cache.name);
      // The rest are the origin's own caches, perhaps as they were long ago.
      if (known == fleet.nodes().end()) break;
      table.Add({cache.name, known->pop(), cache.result, cache.time});
    }
    table.Finish();
    std::cout << "The status is " << request.status() << ".\n";
    if (std::ranges::any_of(fleet.nodes(), std::not_fn(&v1::ListNodesResponse::Entry::has_module)))
      warnings.Add("a node with no module does not show as a hop");
    return absl::OkStatus();
  }
};

}  // namespace

Command TraceCommand() {
  return MakeCommand<TraceOptions>("trace", "Show each hop of one request, and its time");
}

}  // namespace uptier
