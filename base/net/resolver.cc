#include "base/net/resolver.h"

#include <ares.h>
#include <poll.h>

#include <algorithm>
#include <array>
#include <memory>

#include "absl/strings/str_join.h"
#include "base/endpoint.h"
#include "base/net/socket_address.h"
#include "base/runs.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr int kTimeoutMs = 1500;
constexpr int kTries = 2;
constexpr int kPollMs = 100;
constexpr size_t kMostInFlight = 256;

// One query. The A and AAAA queries are made apart, since c-ares reports success for the pair if
// either has an answer.
struct Lookup {
  DnsAnswer* answer;
  int family;
  size_t* in_flight;
};

void OnAnswer(void* state, int status, int /*timeouts*/, ares_addrinfo* found) {
  const std::unique_ptr<Lookup> lookup(static_cast<Lookup*>(state));
  --*lookup->in_flight;
  DnsAnswer& answer = *lookup->answer;
  const auto expire_within = [&](int ttl) {
    answer.ttl = std::min(answer.ttl, absl::Seconds(ttl));
  };
  if (found != nullptr) {
    for (const ares_addrinfo_node* node = found->nodes; node != nullptr; node = node->ai_next) {
      answer.addresses.push_back(IpAddressOf(*node->ai_addr));
      expire_within(node->ai_ttl);
    }
    for (const ares_addrinfo_cname* alias = found->cnames; alias != nullptr; alias = alias->next)
      expire_within(alias->ttl);
    ares_freeaddrinfo(found);
  }
  const bool failed = status != ARES_SUCCESS && status != ARES_ENODATA && status != ARES_ENOTFOUND;
  if (failed) (lookup->family == AF_INET ? answer.ipv4_failed : answer.ipv6_failed) = true;
  if (failed || answer.error.empty())
    answer.error = ares_strerror(status == ARES_SUCCESS ? ARES_ENODATA : status);
}

void Finish(DnsAnswer& answer) {
  SortAndDeduplicate(answer.addresses);
  if (!answer.addresses.empty()) answer.error.clear();
  if (answer.addresses.empty() || answer.ipv4_failed || answer.ipv6_failed)
    answer.ttl = absl::ZeroDuration();
}

// Returns the families to ask for. The hosts file alone answers for a name that it has.
std::vector<int> FamiliesOf(const std::string& name, ares_channel channel) {
  hostent* listed = nullptr;
  if (ares_gethostbyname_file(channel, name.c_str(), AF_UNSPEC, &listed) != ARES_SUCCESS)
    return {AF_INET, AF_INET6};
  ares_free_hostent(listed);
  return {AF_UNSPEC};
}

// Waits a moment for replies, and handles them and any time-outs.
void Pump(ares_channel channel) {
  std::array<ares_socket_t, ARES_GETSOCK_MAXNUM> sockets{};
  const unsigned wanted = ares_getsock(channel, sockets.data(), sockets.size());
  std::vector<pollfd> watched;
  for (unsigned i = 0; i < sockets.size(); ++i) {
    const int events = ((wanted >> i & 1) != 0 ? POLLIN : 0) |
                       ((wanted >> (i + ARES_GETSOCK_MAXNUM) & 1) != 0 ? POLLOUT : 0);
    if (events != 0) watched.push_back({sockets[i], static_cast<short>(events), 0});
  }
  poll(watched.data(), watched.size(), kPollMs);
  for (const pollfd& socket : watched) {
    ares_process_fd(channel, (socket.revents & ~POLLOUT) != 0 ? socket.fd : ARES_SOCKET_BAD,
                    (socket.revents & POLLOUT) != 0 ? socket.fd : ARES_SOCKET_BAD);
  }
  ares_process_fd(channel, ARES_SOCKET_BAD, ARES_SOCKET_BAD);
}

DnsAnswers ResolveAll(const std::set<std::string>& names, const std::string& servers) {
  DnsAnswers answers;
  if (names.empty()) return answers;

  ares_options options = {.flags = ARES_FLAG_NOALIASES, .timeout = kTimeoutMs, .tries = kTries};
  ares_channel channel = nullptr;
  int status = ares_init_options(
      &channel, &options, ARES_OPT_FLAGS | ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_DOMAINS);
  if (status == ARES_SUCCESS && !servers.empty()) {
    status = ares_set_servers_ports_csv(channel, servers.c_str());
  }
  size_t in_flight = 0;
  for (const std::string& name : names) {
    if (status != ARES_SUCCESS) {
      answers[name].error = ares_strerror(status);
      continue;
    }
    answers[name].ttl = absl::InfiniteDuration();
    for (const int family : FamiliesOf(name, channel)) {
      while (in_flight == kMostInFlight) Pump(channel);
      ++in_flight;
      // Sorting would open a socket towards each address, before anything has checked it.
      const ares_addrinfo_hints hints = {.ai_flags = ARES_AI_NOSORT, .ai_family = family};
      ares_getaddrinfo(channel, name.c_str(), nullptr, &hints, OnAnswer,
                       new Lookup{&answers[name], family, &in_flight});
    }
  }
  while (in_flight > 0) Pump(channel);
  for (auto& [name, answer] : answers) Finish(answer);
  if (channel != nullptr) ares_destroy(channel);
  return answers;
}

}  // namespace

absl::StatusOr<Resolver> MakeResolver(const std::vector<std::string>& servers) {
  constexpr uint16_t kDnsPort = 53;
  std::vector<std::string> endpoints;
  for (const std::string& server : servers) {
    const Endpoint endpoint = Endpoint::Parse(server).value_or(Endpoint{server, kDnsPort});
    if (!IpAddress::Parse(endpoint.host).ok()) {
      return BadInput("name server ", Quote(server), " is not ADDRESS or ADDRESS:PORT");
    }
    endpoints.push_back(endpoint.ToString());
  }
  return [list = absl::StrJoin(endpoints, ",")](const std::set<std::string>& names) {
    return ResolveAll(names, list);
  };
}

}  // namespace uptier
