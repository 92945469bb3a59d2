#include "edge/table/accounting.h"

namespace uptier::table {
namespace {

void Count(const Request& request, string_view kind, const FetchSummary& fetch, Event event) {
  const string_view site = request.site_name();
  const Key row = {site.starts_with('.') ? "*" : "",
                   site,
                   ",",
                   kind,
                   ",",
                   fetch.result,
                   ",",
                   fetch.pop,
                   ",",
                   fetch.skipped,
                   fetch.fallback ? ",1" : ",0"};
  event.row = row;
  event.unix_seconds = request.node().UnixSeconds();
  request.node().counters.Add(event);
}

bool IsFromCache(const uptier_answer& answer) {
  return answer.lookup == UPTIER_HIT || answer.lookup == UPTIER_STALE_ON_ERROR;
}

string_view ParametersOf(uptier_lookup lookup, bool has_fetched) {
  switch (lookup) {
    case UPTIER_HIT:
      return "; hit";
    case UPTIER_STALE_ON_ERROR:
      return "; fwd=stale; detail=stale-on-error";
    case UPTIER_EXPIRED:
      return "; fwd=stale";
    case UPTIER_MISS:
      return "; fwd=miss";
    case UPTIER_NO_LOOKUP:
      break;
  }
  return has_fetched ? "; fwd=bypass" : "";
}

}  // namespace

FetchSummary FetchSummary::Parse(string_view text) {
  const auto take = [&] {
    const string_view word = text.substr(0, text.find(','));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    return word;
  };
  return {take(), take(), take(), take() == "1", text};
}

FetchSummary FetchSummary::FromPeer(string_view header, string_view peers_pop) {
  constexpr size_t kMostPopBytes = 63;
  constexpr size_t kMostPathBytes = 800;
  const string_view result = TakeItem(header);
  const string_view pop = TakeItem(header).substr(0, kMostPopBytes);
  if (header.empty()) return {"peer_unknown", peers_pop};
  const string_view known = result == "hit" || result == "peer_hit" ? "peer_hit"
                            : result == "peer_unknown"              ? "peer_unknown"
                                                                    : "miss";
  return {.result = known, .pop = pop, .path = header.substr(1, kMostPathBytes)};
}

std::string FetchSummary::ToString() const {
  std::string text;
  for (const string_view word : {result, pop, skipped, string_view(fallback ? "1" : "0")})
    text.append(word).append(",");
  return text.append(path);
}

string_view ResultOf(const uptier_answer& answer) {
  if (IsFromCache(answer)) return "hit";
  return answer.fetch.size == 0 ? "local" : FetchSummary::Parse(View(answer.fetch)).result;
}

void CountRequest(const Request& request, const uptier_answer& answer, uint64_t bytes) {
  const uptier_request& facts = request.facts();
  if (facts.source == UPTIER_PEER_DECLINED || (facts.cached_only && answer.lookup != UPTIER_HIT))
    return;
  FetchSummary fetch =
      IsFromCache(answer) ? FetchSummary() : FetchSummary::Parse(View(answer.fetch));
  fetch.result = ResultOf(answer);
  Count(request,
        facts.source == UPTIER_CLIENT ? "client"
        : request.is_for_hub()        ? "hub"
                                      : "peer",
        fetch, {.status = answer.status, .bytes = bytes, .first_byte_ms = answer.first_byte_ms});
}

void CountFetch(const Request& request, const FetchSummary& fetch, Event event) {
  Count(request, "fetch", fetch, event);
}

void CountTiming(const Request& request, string_view ip, uint64_t url, int64_t first_byte_ms) {
  Count(request, "timing", {.result = ip, .pop = std::to_string(url)},
        {.first_byte_ms = first_byte_ms});
}

std::string CacheStatus(const Request& request, const uptier_answer& answer) {
  std::string members;
  members.reserve(64);
  if (!IsFromCache(answer)) members = FetchSummary::Parse(View(answer.fetch)).path;
  if (!members.empty()) members += ", ";
  // A name that is no token, such as an address, is a string. It has no quote of its own.
  const string_view name = request.node_name();
  const bool is_token = !name.empty() && name.front() >= 'a' && name.front() <= 'z' &&
                        name.find_first_of("[]") == string_view::npos;
  members.append(is_token ? "" : "\"").append(name).append(is_token ? "" : "\"");
  members.append(ParametersOf(answer.lookup, answer.fetch.size > 0));
  if (!IsFromCache(answer) && FetchSummary::Parse(View(answer.fetch)).fallback)
    members += "; detail=fallback";
  return members.append("; ms=").append(std::to_string(answer.first_byte_ms));
}

std::string PathForPeer(const Request& request, const uptier_answer& answer) {
  const string_view further =
      IsFromCache(answer) ? "" : FetchSummary::Parse(View(answer.fetch)).pop;
  std::string text(ResultOf(answer));
  text.append(" ").append(further.empty() ? request.own_pop() : further);
  return text.append(" ").append(CacheStatus(request, answer));
}

}  // namespace uptier::table
