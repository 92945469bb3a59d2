#include "edge/nginx/module/reply_head.h"

#include <utility>

#include "edge/nginx/module/cache_lock.h"

namespace uptier::nginx {
namespace {

// Thirty years, so that no object is born before 1970.
constexpr uint64_t kMostAge = uint64_t{30} * 365 * 86'400;

// Returns the fields to keep, with room for one more. They point into the pool.
std::span<uptier_field> KeptFields(const Fetch& fetch, Fields fields, int status) {
  const bool tls_only = fetch.state->tls_only;
  const string_view connection = ValueOf(fields, "Connection");
  const std::span<uptier_field> kept = NewArray<uptier_field>(fetch.r->pool, fields.size() + 1);
  size_t count = 0;
  bool has_vary = false;
  for (uptier_field field : fields) {
    const string_view name = View(field.name);
    const bool is_hop_by_hop =
        SameName(name, "Upgrade")
            ? status != NGX_HTTP_SWITCHING_PROTOCOLS
            : table::CountItems(connection, name) > 0 &&
                  !IsAnyOf(name, {"Connection", "Content-Length", "Transfer-Encoding"});
    if (name.empty() || is_hop_by_hop || (!tls_only && SameName(name, "Age")) ||
        (uptier_is_tier_field(field.name) && !(tls_only && fetch.hop->is_peer)))
      continue;
    // Before 1.23, nginx reads only the last Vary line.
    if (SameName(name, "Vary")) {
      if (std::exchange(has_vary, true)) continue;
      field.value = Text(View(Copy(fetch.r->pool, table::JoinedValues(fields, name))));
    }
    kept[count++] = field;
  }
  return kept.first(count + 1);
}

// Returns the head of the final reply, which stays valid when the buffer changes. Returns an empty
// one if that has yet to come.
string_view TakeFinalHead(Fetch& fetch) {
  ngx_buf_t& buffer = fetch.upstream->buffer;
  for (;;) {
    const string_view bytes = View(buffer.pos, buffer.last);
    const string_view head = bytes.substr(0, table::HeadSize(bytes));
    const int status = table::StatusOf(head);
    if (status / 100 != 1 || status == NGX_HTTP_SWITCHING_PROTOCOLS)
      return View(Copy(fetch.r->pool, head));
    fetch.had_interim_reply = true;
    // nginx would take an interim reply for the final one.
    buffer.last = std::copy(buffer.pos + head.size(), buffer.last, buffer.pos);
  }
}

// Puts a head with `fields` in place of the first `old_size` bytes in the upstream's buffer.
// Returns false if it is too large.
bool ReplaceHead(const Fetch& fetch, string_view status_line, Fields fields, size_t old_size) {
  ngx_buf_t& buffer = fetch.upstream->buffer;
  const size_t before = buffer.pos - buffer.start;
  const size_t size = status_line.size() + 2 + SizeOfLines(fields);
  const string_view body = View(buffer.pos + old_size, buffer.last);
  const size_t needed = before + size + body.size();
  // nginx keeps the place of a stored body in 16 bits.
  if (needed > MostHeadBytes(fetch) || (before > 0 && before + size > UINT16_MAX)) return false;
  if (needed > static_cast<size_t>(buffer.end - buffer.start)) {
    buffer.start = NewArray<u_char>(fetch.r->pool, MostHeadBytes(fetch)).data();
    buffer.pos = buffer.start + before;
    buffer.end = buffer.start + MostHeadBytes(fetch);
  }
  std::memmove(buffer.pos + size, body.data(), body.size());
  buffer.last = WriteLines(Write(buffer.pos, {status_line, "\r\n"}), fields) + body.size();
  return true;
}

void DecideOnStoring(const Fetch& fetch, int status) {
  ngx_http_upstream_t& upstream = *fetch.upstream;
  ngx_http_cache_t& cache = *fetch.r->cache;
  if (fetch.request->no_store) {
    upstream.cacheable = 0;
    return;
  }
  if (status == NGX_HTTP_NOT_MODIFIED) return;
  const bool is_stored =
      upstream.cacheable && upstream.buffering &&
      (cache.valid_sec != 0 || ngx_http_file_cache_valid(fetch.settings.cache_valid, status) != 0);
  if (status != NGX_HTTP_PARTIAL_CONTENT) NoteCacheability(cache, is_stored);
  // nginx remembers only the status of an error that it intercepts, so no purge could clear that.
  if (is_stored && IsIntercepted(fetch, status)) cache.valid_sec = ngx_time();
}

// A peer's refusal is short, so all of it has usually come with its head. Keeping the connection
// spares the next request two handshakes, which matters while a former holder is asked for every
// miss.
bool IsWholeAndKeptAlive(const Fetch& fetch, Fields fields, size_t head_size) {
  const ngx_buf_t& buffer = fetch.upstream->buffer;
  return fetch.method == "GET" && ValueOf(fields, "Transfer-Encoding").empty() &&
         table::CountItems(ValueOf(fields, "Connection"), "close") == 0 &&
         table::ParseNumber(ValueOf(fields, "Content-Length")) ==
             View(buffer.pos, buffer.last).size() - head_size;
}

bool HasAbsoluteLifetime(const Fetch& fetch) {
  const ngx_table_elt_t* expires = fetch.upstream->headers_in.expires;
  return ValueOf(fetch.reply, "X-Accel-Expires").starts_with('@') ||
         (expires != nullptr && ngx_parse_http_time(expires->value.data, expires->value.len) ==
                                    fetch.r->cache->valid_sec);
}

}  // namespace

bool IsIntercepted(const Fetch& fetch, int status) {
  if (fetch.settings.intercept_errors == 0) return false;
  const ngx_array_t* pages = static_cast<ngx_http_core_loc_conf_t*>(
                                 ngx_http_get_module_loc_conf(fetch.r, ngx_http_core_module))
                                 ->error_pages;
  return pages != nullptr &&
         std::ranges::count(std::span(static_cast<ngx_http_err_page_t*>(pages->elts), pages->nelts),
                            status, &ngx_http_err_page_t::status) > 0;
}

string_view StampOf(const Fetch& fetch) {
  u_char* first = NewArray<u_char>(fetch.r->pool, 2 * NGX_INT64_LEN + 2).data();
  return View(first, ngx_sprintf(first, "%020uL %012T", fetch.request->stamp, fetch.born));
}

ngx_int_t ParseHead(const Fetch& fetch) {
  const ngx_int_t result = fetch.parse_head(fetch.r);
  // It has been given a whole head.
  if (result == NGX_AGAIN) return NGX_HTTP_UPSTREAM_INVALID_HEADER;
  ngx_http_cache_t* cache = fetch.r->cache;
  const bool is_hit = fetch.upstream->cache_status == NGX_HTTP_CACHE_HIT;
  if (cache != nullptr && !is_hit && cache->valid_sec != 0 && fetch.born < ngx_time() &&
      !HasAbsoluteLifetime(fetch))
    cache->valid_sec = std::max<time_t>(cache->valid_sec - (ngx_time() - fetch.born), 1);
  return result;
}

ngx_int_t ProcessFetchedHead(Fetch& fetch) {
  const string_view bytes = TakeFinalHead(fetch);
  if (bytes.empty()) return NGX_AGAIN;
  const int status = table::StatusOf(bytes);
  if (status == 0) {
    ngx_log_error(NGX_LOG_ERR, fetch.r->connection->log, 0, "upstream sent no HTTP/1 status line");
    return NGX_HTTP_UPSTREAM_INVALID_HEADER;
  }
  // nginx would join the client to a connection on which the other end still reads HTTP.
  if (status == NGX_HTTP_SWITCHING_PROTOCOLS && !fetch.asks_to_upgrade) {
    ngx_log_error(NGX_LOG_ERR, fetch.r->connection->log, 0, "upstream switched protocols unasked");
    return NGX_HTTP_UPSTREAM_INVALID_HEADER;
  }
  if (status == NGX_HTTP_SWITCHING_PROTOCOLS) fetch.r->keepalive = 0;
  const Head head = SplitHead(fetch.r->pool, bytes);
  fetch.settings.read_timeout = fetch.hop->read_timeout_ms;
  fetch.request->connect_ms = static_cast<int64_t>(fetch.upstream->state->connect_time);
  if (!fetch.state->tls_only)
    fetch.outcome = uptier_check_reply(fetch.request, ListOf(head.fields));
  if (fetch.outcome != UPTIER_ANSWERED) {
    fetch.upstream->keepalive = IsWholeAndKeptAlive(fetch, head.fields, bytes.size()) ? 1 : 0;
    return NGX_HTTP_UPSTREAM_INVALID_HEADER;
  }

  string_view age = ValueOf(head.fields, "Age");
  const uint64_t seconds = table::ParseNumber(table::TakeItem(age)).value_or(0);
  fetch.born = ngx_time() - static_cast<time_t>(std::min<uint64_t>(seconds, kMostAge));
  const std::span<uptier_field> kept = KeptFields(fetch, head.fields, status);
  kept.back() = {Text("Uptier-Stamp"), Text(StampOf(fetch))};
  fetch.reply = kept.first(kept.size() - (fetch.state->tls_only ? 1 : 0));
  if (!ReplaceHead(fetch, head.first_line, fetch.reply, bytes.size())) {
    ngx_log_error(NGX_LOG_ERR, fetch.r->connection->log, 0, "upstream sent too big header");
    return NGX_HTTP_UPSTREAM_INVALID_HEADER;
  }
  const ngx_int_t result = ParseHead(fetch);
  if (result == NGX_OK && fetch.r->cache != nullptr) DecideOnStoring(fetch, status);
  return result;
}

}  // namespace uptier::nginx
