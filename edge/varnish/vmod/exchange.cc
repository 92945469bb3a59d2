#include "edge/varnish/vmod/exchange.h"

#include <poll.h>

#include <array>
#include <cerrno>
#include <limits>
#include <utility>

#include "edge/table/http_head.h"

namespace uptier::vmod {
namespace {

// One hanging origin must not take every worker thread.
constexpr size_t kMostConnectionsPerOrigin = 500;
constexpr size_t kNoLimit = std::numeric_limits<size_t>::max();

// A request that cannot be repeated fails if the server closes its connection just then, which
// servers do after some seconds of silence.
constexpr Seconds kLongestIdleForWrite{0.5};

// nginx applies the hop's own time-outs, and its report must arrive before Varnish gives up.
constexpr Seconds kRouterMargin{5};

constexpr int kMostInterimReplies = 16;

Seconds OrDefault(vtim_dur set_by_vcl, int64_t default_ms) {
  return set_by_vcl > 0 ? Seconds(set_by_vcl) : std::chrono::milliseconds(default_ms);
}

std::string Line(string_view name, string_view value) {
  return std::string(name).append(": ").append(value);
}

// Returns the next head on the connection, and reads nothing past it. Returns "" on a failure.
std::string ReadHead(int descriptor, Seconds timeout) {
  constexpr size_t kStep = 4096;
  const vtim_mono deadline = VTIM_mono() + timeout.count();
  std::string head;
  while (head.size() < cache_param->http_resp_size && VTIM_mono() < deadline &&
         Await(descriptor, POLLIN, Seconds(deadline - VTIM_mono()))) {
    const size_t taken = head.size();
    head.resize(taken + kStep);
    const ssize_t seen = recv(descriptor, &head[taken], kStep, MSG_PEEK);
    if (seen <= 0) break;
    head.resize(taken + seen);
    const size_t end = table::HeadSize(head);
    if (end != 0) head.resize(end);
    const size_t wanted = head.size() - taken;
    if (std::cmp_not_equal(recv(descriptor, &head[taken], wanted, MSG_WAITALL), wanted)) break;
    if (end != 0) return head;
  }
  return "";
}

bool IsInterim(int status) { return status / 100 == 1 && status != 101; }

}  // namespace

Exchange::Exchange(Node& node, busyobj& fetch, uptier_request& request, const uptier_hop& hop,
                   bool is_pipe)
    : node_(node),
      fetch_(fetch),
      request_(request),
      hop_(hop),
      is_pipe_(is_pipe),
      address_(vsa_suckaddr_len) {
  VSA_Build(address_.data(), hop.address, hop.address_size);
  const Seconds margin =
      node.router ? kRouterMargin + OrDefault(0, hop.connect_timeout_ms) : Seconds(0);
  // A hop that is to answer at once has its own limit, whatever the VCL allows an origin.
  const Seconds first_byte =
      hop.first_byte_timeout_ms < hop.read_timeout_ms
          ? OrDefault(0, hop.first_byte_timeout_ms + (node.router ? hop.connect_timeout_ms : 0))
          : OrDefault(fetch.first_byte_timeout, hop.read_timeout_ms) + margin;
  state_ = {.magic = HTTP_CONN_MAGIC,
            .rfd = &descriptor_,
            .doclose = SC_NULL,
            .first_byte_timeout = first_byte.count(),
            .between_bytes_timeout =
                (OrDefault(fetch.between_bytes_timeout, hop.read_timeout_ms) + margin).count()};
}

bool Exchange::IsRepeatable() const {
  const string_view method = View(fetch_.bereq->hd[HTTP_HDR_METHOD]);
  return (method == "GET" || method == "HEAD") && fetch_.req == nullptr;
}

ConnectionPool::Destination Exchange::ToHop(sockaddr_storage& from) const {
  if (hop_.binds) node_.bind_address->CopyTo(from);
  const Seconds longest_idle =
      IsRepeatable() ? Seconds(cache_param->backend_idle_timeout) : kLongestIdleForWrite;
  return {.key = View(hop_.connection_key),
          .address = hop_.address,
          .address_size = hop_.address_size,
          .from = hop_.binds ? reinterpret_cast<const sockaddr*>(&from) : nullptr,
          .connect_timeout = OrDefault(fetch_.connect_timeout, hop_.connect_timeout_ms),
          .longest_idle = hop_.needs_new_connection || is_pipe_ ? Seconds(0) : longest_idle,
          .most_in_use = hop_.is_peer ? kNoLimit : kMostConnectionsPerOrigin};
}

std::optional<uptier_outcome> Exchange::Connect() {
  const auto open = [&](const ConnectionPool::Destination& to) {
    std::optional<ConnectionPool::Connection> opened = node_.connections.Open(to);
    if (!opened) {
      VSLb(fetch_.vsl, SLT_FetchError, "uptier: %.*s: %s", static_cast<int>(to.key.size()),
           to.key.data(), VAS_errtxt(errno));
    }
    return opened;
  };
  sockaddr_storage from = {};
  ConnectionPool::Destination to = ToHop(from);
  sockaddr_storage router = {};
  if (node_.router) {
    // A body that streams from the client is gone by the time nginx finds the hop unreachable, so
    // the hop is tried with an empty connection first.
    const bool streams = fetch_.req != nullptr && fetch_.req->req_body_status != BS_CACHED &&
                         (!is_pipe_ || ValueOf(*fetch_.bereq, "Upgrade").empty());
    if (streams && !open(to)) return UPTIER_UNREACHABLE;
    to.key = "nginx";
    to.address = reinterpret_cast<const sockaddr*>(&router);
    to.address_size = node_.router->CopyTo(router);
    to.from = nullptr;
    to.most_in_use = kNoLimit;
  }
  std::optional<ConnectionPool::Connection> opened = open(to);
  if (!opened) return node_.router ? std::nullopt : std::optional(UPTIER_UNREACHABLE);
  descriptor_ = connection_.emplace(*std::move(opened)).descriptor();
  fetch_.htc = &state_;
  VSLb(fetch_.vsl, SLT_BackendOpen, "%d uptier %s %u - - %s", descriptor_,
       table::Address::Of(*hop_.address)->Host().c_str(), VSA_Port(address()),
       connection_->was_kept() ? "reuse" : "connect");
  return UPTIER_ANSWERED;
}

// The first is the URL.
std::vector<std::string> Exchange::RequestLines() const {
  const FieldList fields = FieldsOf(*fetch_.bereq);
  const uptier_message message =
      uptier_forward(&request_, Text(View(fetch_.bereq->hd[HTTP_HDR_URL])), ListOf(fields));
  std::vector<std::string> lines = {std::string(View(message.url))};
  for (const uptier_field& field : View(message.fields)) {
    if (SameName(View(field.name), "Connection")) continue;
    lines.push_back(Line(View(field.name), View(field.value)));
  }
  // A pipe lasts as long as the client's connection. A server that does not upgrade must close it,
  // or it would get the client's requests for other sites.
  if (is_pipe_) {
    const bool upgrades = !ValueOf(View(message.fields), "Upgrade").empty();
    lines.push_back(Line("Connection", upgrades ? "upgrade, close" : "close"));
  }
  if (!hop_.is_peer) lines.push_back(Line("Uptier-Site", View(request_.hostname)));
  if (node_.router) {
    const std::chrono::milliseconds timeout = std::chrono::ceil<std::chrono::milliseconds>(
        OrDefault(fetch_.first_byte_timeout, hop_.read_timeout_ms));
    std::string line = Line("Uptier-Connect", hop_.is_peer ? "peer " : "origin ");
    line.append(View(hop_.endpoint)).append(" ").append(View(request_.hostname)).append(" ");
    lines.push_back(
        line.append(std::to_string(timeout.count())).append(is_pipe_ ? " close" : " keep"));
  }
  return lines;
}

std::optional<uptier_outcome> Exchange::Send() {
  const vtim_mono began = VTIM_mono();
  if (const std::optional<uptier_outcome> outcome = Connect(); outcome != UPTIER_ANSWERED)
    return outcome;
  request_.connect_ms = static_cast<int64_t>((VTIM_mono() - began) * 1e3);

  // bereq stays as the VCL left it, for the next hop and for Vary. Varnish may add one more line.
  const std::vector<std::string> lines = RequestLines();
  std::vector<txt> texts(HTTP_HDR_FIRST + lines.size());
  std::vector<unsigned char> flags(texts.size());
  http message = *fetch_.bereq;
  std::copy_n(message.hd, HTTP_HDR_FIRST, texts.begin());
  for (size_t i = 0; i < lines.size(); ++i) {
    texts[i == 0 ? size_t{HTTP_HDR_URL} : HTTP_HDR_FIRST + i - 1] = {
        lines[i].data(), lines[i].data() + lines[i].size()};
  }
  message.hd = texts.data();
  message.hdf = flags.data();
  message.shd = texts.size();
  message.nhd = texts.size() - 1;

  http* const original = std::exchange(fetch_.bereq, &message);
  const int result =
      V1F_SendReq(fetch_.wrk, &fetch_, &fetch_.acct.bereq_hdrbytes, &fetch_.acct.bereq_bodybytes);
  fetch_.bereq = original;
  if (result == 0) return UPTIER_ANSWERED;
  // A client that breaks off its upload must not count against the hop.
  return fetch_.no_retry != nullptr ? std::nullopt : std::optional(Broken());
}

uptier_outcome Exchange::Broken() const {
  return connection_->was_kept() ? UPTIER_BROKEN_KEPT : UPTIER_BROKEN;
}

uptier_outcome Exchange::AwaitReply() {
  const Seconds timeout(state_.first_byte_timeout);
  for (int interim = 0; interim <= kMostInterimReplies; ++interim) {
    if (!Await(descriptor_, POLLIN, timeout)) {
      VSLb(fetch_.vsl, SLT_FetchError, "first byte timeout");
      return UPTIER_TIMED_OUT;
    }
    std::array<char, sizeof("HTTP/1.1 103 ") - 1> start = {};
    const ssize_t size = recv(descriptor_, start.data(), start.size(), MSG_PEEK);
    if (size <= 0) {
      VSLb(fetch_.vsl, SLT_FetchError, "backend closed");
      return interim == 0 ? Broken() : UPTIER_BROKEN;
    }
    if (!IsInterim(table::StatusOf(string_view(start.data(), size)))) return UPTIER_ANSWERED;
    if (ReadHead(descriptor_, timeout).empty()) break;
  }
  return UPTIER_BROKEN;
}

uptier_outcome Exchange::Check(Fields reply) {
  const string_view failure = node_.router ? ValueOf(reply, "Uptier-Failed") : "";
  if (failure.empty()) return uptier_check_reply(&request_, ListOf(reply));
  VSLb(fetch_.vsl, SLT_FetchError, "uptier: nginx reports: %.*s", static_cast<int>(failure.size()),
       failure.data());
  if (failure == "unreachable") return UPTIER_UNREACHABLE;
  return failure == "timeout" ? UPTIER_TIMED_OUT : UPTIER_BROKEN;
}

uptier_outcome Exchange::Receive() {
  if (const uptier_outcome outcome = AwaitReply(); outcome != UPTIER_ANSWERED) return outcome;
  if (V1F_FetchRespHdr(&fetch_) != 0)
    return state_.doclose == SC_RX_TIMEOUT ? UPTIER_TIMED_OUT : UPTIER_BROKEN;
  return Check(FieldsOf(*fetch_.beresp));
}

uptier_outcome Exchange::ReceivePiped(std::string& bytes) {
  if (const uptier_outcome outcome = AwaitReply(); outcome != UPTIER_ANSWERED) return outcome;
  const std::string head = ReadHead(descriptor_, Seconds(state_.first_byte_timeout));
  if (table::StatusOf(head) == 0) return UPTIER_BROKEN;
  FieldList room(table::Head::MostFields(head));
  const auto [status_line, fields] = table::Head::Split(head, room);
  bytes.assign(status_line).append("\r\n");
  for (const uptier_field& field : fields) {
    const string_view name = View(field.name);
    if (!IsTierField(name) && !IsPrivate(name) && !SameName(name, "X-Accel-Redirect"))
      bytes.append(Line(name, View(field.value))).append("\r\n");
  }
  bytes += "\r\n";
  return Check(fields);
}

void Exchange::KeepIfClean() {
  // Varnish gives an object its storage just before it reads the body.
  const bool is_read =
      state_.body_status == BS_NONE ||
      (state_.body_status != BS_EOF && fetch_.fetch_objcore->stobj->stevedore != nullptr);
  const bool keeps = state_.doclose == SC_NULL && is_read && state_.pipeline_b == nullptr;
  VSLb(fetch_.vsl, SLT_BackendClose, "%d uptier %s", descriptor_, keeps ? "recycle" : "close");
  if (keeps) connection_->Keep();
}

}  // namespace uptier::vmod
