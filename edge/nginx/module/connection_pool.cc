#include "edge/nginx/module/connection_pool.h"

#include <map>
#include <memory>
#include <string>

namespace uptier::nginx {
namespace {

// An origin may close an idle connection after five seconds, as Apache does, and a write that meets
// that cannot be sent again.
constexpr ngx_msec_t kOriginIdleMs = 4000;
constexpr ngx_msec_t kPeerIdleMs = 60'000;
constexpr size_t kMostSessions = 4096;

using IdleConnections = std::multimap<std::string, ngx_connection_t*, std::less<>>;
using Session = std::unique_ptr<SSL_SESSION, decltype(&SSL_SESSION_free)>;

// These are never destroyed, since OpenSSL may be gone by the time that a worker exits.
IdleConnections& Idle() {
  static auto& idle = *new IdleConnections;
  return idle;
}
std::map<std::string, Session, std::less<>>& Sessions() {
  static auto& sessions = *new std::map<std::string, Session, std::less<>>;
  return sessions;
}

void UseLog(ngx_connection_t& connection, ngx_log_t* log) {
  connection.log = connection.read->log = connection.write->log = connection.pool->log = log;
}

// An idle connection has nothing to say, so any event ends it.
void OnIdleRead(ngx_event_t* event) {
  auto* connection = static_cast<ngx_connection_t*>(event->data);
  if (char byte = 0; !connection->close && !event->timedout &&
                     recv(connection->fd, &byte, 1, MSG_PEEK) < 0 && errno == EAGAIN) {
    event->ready = 0;
    if (ngx_handle_read_event(event, 0) == NGX_OK) return;
  }
  auto [entry, end] = Idle().equal_range(*static_cast<const std::string*>(connection->data));
  Idle().erase(std::find_if(entry, end, [&](const auto& one) { return one.second == connection; }));
  if (connection->ssl != nullptr) {
    connection->ssl->no_wait_shutdown = connection->ssl->no_send_shutdown = 1;
    ngx_ssl_shutdown(connection);
  }
  ngx_destroy_pool(connection->pool);
  ngx_close_connection(connection);
}

bool IsReusable(const ngx_http_upstream_t& upstream) {
  const ngx_connection_t* connection = upstream.peer.connection;
  return connection != nullptr && upstream.keepalive && upstream.request_body_sent &&
         !connection->read->eof && !connection->read->error && !connection->read->timedout &&
         !connection->write->error && !connection->write->timedout;
}

}  // namespace

bool TakeIdleConnection(const uptier_hop& hop, ngx_peer_connection_t& peer) {
  // The newest is taken, so that those that are not needed time out.
  auto newest = Idle().upper_bound(View(hop.connection_key));
  if (newest == Idle().begin() || (--newest)->first != View(hop.connection_key)) return false;
  ngx_connection_t* connection = newest->second;
  Idle().erase(newest);
  if (connection->read->timer_set) ngx_event_del_timer(connection->read);
  UseLog(*connection, peer.log);
  connection->idle = 0;
  connection->sent = 0;
  peer.connection = connection;
  peer.cached = 1;
  return true;
}

void KeepIdleConnection(const uptier_hop& hop, ngx_http_upstream_t& upstream) {
  ngx_connection_t* connection = upstream.peer.connection;
  if (!IsReusable(upstream) || ngx_exiting != 0 || ngx_terminate != 0 ||
      Idle().size() >= ngx_cycle->connection_n / 4 ||
      ngx_handle_read_event(connection->read, 0) != NGX_OK)
    return;
  upstream.peer.connection = nullptr;
  const std::string& key = Idle().emplace(View(hop.connection_key), connection)->first;
  connection->data = const_cast<std::string*>(&key);
  connection->idle = 1;
  UseLog(*connection, ngx_cycle->log);
  if (connection->write->timer_set) ngx_event_del_timer(connection->write);
  connection->write->handler = ngx_http_empty_handler;
  connection->read->handler = OnIdleRead;
  connection->read->delayed = 0;
  ngx_event_add_timer(connection->read, hop.is_peer ? kPeerIdleMs : kOriginIdleMs);
  if (connection->read->ready) OnIdleRead(connection->read);
}

ngx_int_t ResumeTlsSession(const uptier_hop& hop, ngx_connection_t* connection) {
  const auto found = Sessions().find(View(hop.connection_key));
  return found == Sessions().end() ? NGX_OK : ngx_ssl_set_session(connection, found->second.get());
}

void SaveTlsSession(const uptier_hop& hop, ngx_connection_t* connection) {
  Session session(ngx_ssl_get_session(connection), SSL_SESSION_free);
  if (session == nullptr) return;
  if (Sessions().size() >= kMostSessions) Sessions().clear();
  Sessions().insert_or_assign(std::string(View(hop.connection_key)), std::move(session));
}

}  // namespace uptier::nginx
