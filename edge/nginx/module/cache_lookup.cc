#include "edge/nginx/module/cache_lookup.h"

#include "edge/nginx/module/cache_lock.h"
#include "edge/nginx/module/reply_head.h"
#include "edge/nginx/module/variables.h"

namespace uptier::nginx {
namespace {

using Refetch = Fetch::Refetch;

constexpr ngx_uint_t kOriginErrors = NGX_HTTP_UPSTREAM_FT_HTTP_500 | NGX_HTTP_UPSTREAM_FT_HTTP_502 |
                                     NGX_HTTP_UPSTREAM_FT_HTTP_503 | NGX_HTTP_UPSTREAM_FT_HTTP_504;

Head StoredHead(const Fetch& fetch) {
  const ngx_http_cache_t& cache = *fetch.r->cache;
  const u_char* first = cache.buf->pos + cache.header_start;
  const u_char* end =
      std::clamp<const u_char*>(cache.buf->pos + cache.body_start, first, cache.buf->last);
  return SplitHead(fetch.r->pool, View(first, end));
}

bool MustRevalidate(Fields fields) {
  const std::string control = table::JoinedValues(fields, "Cache-Control");
  return table::CountItems(control, "must-revalidate") +
             table::CountItems(control, "proxy-revalidate") >
         0;
}

Refetch WhyRefetch(const Fetch& fetch, Fields stored) {
  const uptier_purge_state state = uptier_check_stored(fetch.request, ListOf(stored));
  if (state != UPTIER_CURRENT)
    return state == UPTIER_PURGED ? Refetch::kPurged : Refetch::kSoftPurged;
  if (fetch.upstream->cache_status == NGX_HTTP_CACHE_HIT) return Refetch::kNo;
  const bool may_be_stale = fetch.r->cache->stale_updating ||
                            (fetch.block->cache_use_stale & NGX_HTTP_UPSTREAM_FT_UPDATING) != 0;
  return may_be_stale && !MustRevalidate(stored) ? Refetch::kNo : Refetch::kExpired;
}

// nginx itself renews only its own header in the file, in the same way.
void WriteNewStamp(const Fetch& fetch, string_view stored_stamp) {
  const ngx_http_cache_t& cache = *fetch.r->cache;
  const string_view stamp = StampOf(fetch);
  if (stamp.size() != stored_stamp.size()) return;
  stamp.copy(const_cast<char*>(stored_stamp.data()), stamp.size());
  const int file = open(reinterpret_cast<char*>(cache.file.name.data), O_WRONLY | O_CLOEXEC);
  if (file < 0) return;
  const off_t offset = stored_stamp.data() - reinterpret_cast<char*>(cache.buf->pos);
  if (struct stat status = {}; fstat(file, &status) == 0 && status.st_ino == cache.uniq &&
                               pwrite(file, stamp.data(), stamp.size(), offset) < 0)
    ngx_log_error(NGX_LOG_CRIT, fetch.r->connection->log, errno, "cannot write %V",
                  &cache.file.name);
  close(file);
}

// Sites mode with no module stores a changed Cache-Control, with the origin's own beside it.
void UndoRenderedFields(Fetch& fetch, const Head& head) {
  const string_view origins = ValueOf(head.fields, "Uptier-Cache-Control");
  const std::span<uptier_field> kept = NewArray<uptier_field>(fetch.r->pool, head.fields.size());
  size_t count = 0;
  for (const uptier_field& field : head.fields) {
    if (SameName(View(field.name), "Uptier-Cache-Control") && origins != "none") {
      kept[count++] = {Text("Cache-Control"), field.value};
    } else if (!uptier_is_tier_field(field.name) &&
               (origins.empty() || !SameName(View(field.name), "Cache-Control"))) {
      kept[count++] = field;
    }
  }
  fetch.reply = kept.first(count);
  // The body is sent from the file, so the head can be parsed from anywhere.
  ngx_buf_t& buffer = fetch.upstream->buffer;
  const size_t size = head.first_line.size() + 2 + SizeOfLines(fetch.reply);
  buffer.start = buffer.pos = NewArray<u_char>(fetch.r->pool, size).data();
  buffer.end = buffer.last = WriteLines(Write(buffer.pos, {head.first_line, "\r\n"}), fetch.reply);
}

}  // namespace

void DropNextMessage(ngx_http_request_t* r) {
  struct Detour {
    ngx_log_t log;
    ngx_connection_t* connection;
    ngx_log_t* usual;
  };
  Detour& detour =
      New<Detour>(r->pool, {{.log_level = NGX_LOG_ERR}, r->connection, r->connection->log});
  detour.log.wdata = &detour;
  detour.log.writer = [](ngx_log_t* log, ngx_uint_t /*level*/, u_char* /*text*/, size_t /*size*/) {
    const Detour& ending = *static_cast<Detour*>(log->wdata);
    ending.connection->log = ending.usual;
  };
  r->connection->log = &detour.log;
}

void BeforeLookup(ngx_http_request_t* r) {
  Fetch* fetch = r->upstream != nullptr && r->cache != nullptr ? AttachFetch(r) : nullptr;
  if (fetch == nullptr || r->cache->wait_event.handler != nullptr) return;
  ngx_http_cache_t& cache = *r->cache;
  // The default key is in two parts, of which the first is the upstream's URL.
  if (cache.keys.nelts == 2) {
    *static_cast<ngx_str_t*>(cache.keys.elts) = ProxyHostOf(r, *fetch->request, "http://");
    ngx_http_file_cache_create_key(r);
  }
  cache.body_start = MostHeadBytes(*fetch);
  ngx_http_upstream_conf_t& settings = fetch->settings;
  if (fetch->request->cached_only) settings.cache_lock = settings.cache_background_update = 0;
  // So that ProcessStoredHead sees each request for an object that another is refreshing.
  if (settings.cache_background_update == 0)
    settings.cache_use_stale |= NGX_HTTP_UPSTREAM_FT_UPDATING;
  if (WasUncacheable(cache)) {
    settings.cache_lock = 0;
    settings.cache_max_range_offset = 0;  // The origin gets the client's range.
  }
  PrepareToWait(*fetch);
}

ngx_int_t ProcessStoredHead(Fetch& fetch) {
  ngx_http_cache_t& cache = *fetch.r->cache;
  const Head head = StoredHead(fetch);
  if (!fetch.has_started) {
    fetch.refetch = WhyRefetch(fetch, head.fields);
    if (fetch.refetch != Refetch::kNo) {
      const bool waits = WaitForOtherFetch(fetch);
      if (waits) fetch.refetch = Refetch::kNo;
      DropNextMessage(fetch.r);
      return waits ? NGX_DONE : NGX_HTTP_UPSTREAM_INVALID_HEADER;
    }
    // An error that was stored for a peer is whole, and nginx intercepts only what it fetches.
    if (const int status = table::StatusOf({head.first_line.data(), head.first_line.size() + 1});
        IsIntercepted(fetch, status)) {
      DropNextMessage(fetch.r);
      return status;
    }
  }
  fetch.reply = head.fields;
  const string_view stamp = ValueOf(head.fields, "Uptier-Stamp");
  if (fetch.upstream->cache_status == NGX_HTTP_CACHE_REVALIDATED) {
    WriteNewStamp(fetch, stamp);
  } else {
    fetch.born = static_cast<time_t>(
        table::ParseNumber(stamp.substr(stamp.find(' ') + 1)).value_or(cache.date));
  }
  if (stamp.empty()) UndoRenderedFields(fetch, head);
  // A stored head with no body must not mark as idle a connection whose own reply is still unread.
  const bool is_idle = fetch.upstream->keepalive;
  const ngx_int_t result = ParseHead(fetch);
  fetch.upstream->keepalive = is_idle ? 1 : 0;
  return result;
}

void BeforeFetch(Fetch& fetch) {
  ngx_http_upstream_t& upstream = *fetch.upstream;
  if (fetch.refetch == Refetch::kNo && upstream.cache_status != NGX_HTTP_CACHE_EXPIRED) return;
  ngx_http_cache_t& cache = *fetch.r->cache;
  const Fields stored = StoredHead(fetch).fields;
  if (fetch.refetch == Refetch::kNo) fetch.refetch = WhyRefetch(fetch, stored);
  cache.valid_sec = cache.updating_sec = cache.error_sec = 0;
  // With MISS, nginx sends no condition and serves no stale copy.
  upstream.cache_status =
      fetch.refetch == Refetch::kPurged ? NGX_HTTP_CACHE_MISS : NGX_HTTP_CACHE_EXPIRED;
  if (fetch.refetch != Refetch::kSoftPurged) return;
  // An object with no stamp could never show that it was revalidated.
  fetch.settings.cache_revalidate = ValueOf(stored, "Uptier-Stamp").empty() ? 0 : 1;
  cache.stale_error = MustRevalidate(stored) ? 0 : 1;
  fetch.settings.cache_use_stale = cache.stale_error ? kOriginErrors : 0;
}

}  // namespace uptier::nginx
