// Pieces of configuration that several parts of http.conf use.

#pragma once

#include <array>
#include <set>
#include <string>

#include "absl/functional/function_ref.h"
#include "edge/render/rendering.h"
#include "edge/render/view.h"

namespace uptier::edge {

// Returns how http.conf begins: the server that answers the agent, which adds `more_status` to what
// it says, and the variables of an operator's block that do not depend on the plan.
std::string Preamble(const RenderSettings& settings, string_view more_status);

// Returns http.conf, route.conf, headers.conf and reply.conf, given the lines of each.
Rendering NginxFiles(std::string http, string_view route, string_view headers, string_view reply);

// Returns how the gate's server block begins, for a node that is enrolled as `self`.
std::string GateListener(const Peer& self, const RenderSettings& settings);

// Return the proxy_ssl_ lines for peers, which are none if they speak plain HTTP, and for origins.
std::string PeerTls(const RenderSettings& settings);
std::string OriginTls(const RenderSettings& settings);

// The settings with which the router and the gate begin.
extern const string_view kPassThrough;

// What a server block tells the router about a request: the body of headers.conf.
extern const string_view kRequestHeaders;

// What a server block tells the gate about a reply: the body of reply.conf.
extern const string_view kReplyHeaders;

// Returns the lines that keep the headers of kReplyHeaders from going any further.
std::string HideReplyHeaders();

// Returns `lines` with each one indented by `spaces`.
std::string Indent(string_view lines, size_t spaces);

// Returns checked `text` as a quoted value must spell it, since nginx has no escape for a dollar.
std::string EscapeDollars(string_view text);

// Writes checked text as the quoted keys of one map. A key that is too long for nginx's default
// hash sizes, or one of very many that hash alike, would fail the whole configuration. Such keys
// are written as regular expressions.
class NginxKeys {
 public:
  std::string operator()(string_view lower_case_text);

 private:
  // The bytes used in each bucket of the smallest hash table that nginx settles for.
  std::array<size_t, 512> bytes_{};
};

// Returns a map from the hostname in `source` to $uptier_VARIABLE. `value_of` returns "" for a site
// that takes the value `otherwise`.
std::string SiteMap(const View& view, string_view source, string_view variable,
                    string_view otherwise,
                    absl::FunctionRef<std::string(const SiteView&)> value_of);

// nginx takes no variable as a time-out, so each one needs locations of its own. Their names end in
// `suffix`, which is empty for the node's default.
struct TimeoutClass {
  std::string suffix;
  absl::Duration timeout;

  bool operator<(const TimeoutClass& other) const { return suffix < other.suffix; }
};

// Returns the class in which `site` waits for its origin. The time-out is rounded up to one of 48
// steps, so that customers cannot make a reload slow.
TimeoutClass OriginTimeout(const SiteView& site, const RenderSettings& settings);

// Returns the classes in which a node waits for a peer or for its own cache: the default, and
// kSlow if a site's time-out is longer. The origin's own time-out ends the wait first.
std::set<TimeoutClass> TierTimeouts(const View& view, const RenderSettings& settings);
inline constexpr char kSlow[] = "_slow";

// The largest upload in sites mode, for a site that sets none. nginx keeps an upload on disk.
inline constexpr uint64_t kDefaultMaxUploadBytes = uint64_t{1} << 30;

}  // namespace uptier::edge
