// nginx's headers, and conversions between its types and the library's.

#pragma once

// The module is compiled with hidden symbols, but nginx's own must be found when it is loaded.
#pragma GCC visibility push(default)
extern "C" {
#include <ngx_config.h>
#include <ngx_core.h>
#include <ngx_http.h>

extern ngx_module_t ngx_http_proxy_module;
extern ngx_module_t ngx_http_uptier_module;
}
#pragma GCC visibility pop

#include <new>
#include <span>
#include <type_traits>

#include "edge/table/fields.h"
#include "edge/table/http_head.h"

namespace uptier::nginx {

using std::string_view;
using table::Fields;
using table::Head;
using table::IsAnyOf;
using table::ListOf;
using table::SameName;
using table::Text;
using table::ValueOf;
using table::View;

inline string_view View(const u_char* first, const u_char* end) {
  return {reinterpret_cast<const char*>(first), static_cast<size_t>(end - first)};
}
inline string_view View(const ngx_str_t& text) {
  return {reinterpret_cast<const char*>(text.data), text.len};
}

// nginx's strings are never const, even where it only reads them.
inline ngx_str_t Str(string_view text) {
  return {text.size(), reinterpret_cast<u_char*>(const_cast<char*>(text.data()))};
}

// Like `new`, these throw if there is no memory, which ends the worker.
template <typename Item>
std::span<Item> NewArray(ngx_pool_t* pool, size_t count) {
  static_assert(std::is_trivially_destructible_v<Item>, "A pool calls no destructor.");
#ifdef UPTIER_ASAN
  // This never takes from a block that it shares, so ASan sees where the array ends.
  void* memory = ngx_pmemalign(pool, count * sizeof(Item), alignof(max_align_t));
#else
  void* memory = ngx_palloc(pool, count * sizeof(Item));
#endif
  if (memory == nullptr) throw std::bad_alloc();
  return {static_cast<Item*>(memory), count};
}

template <typename Item>
Item& New(ngx_pool_t* pool, const Item& value = {}) {
  return *new (NewArray<Item>(pool, 1).data()) Item(value);
}

// Returns a copy of `text` that a zero follows, as nginx expects of a header's value.
inline ngx_str_t Copy(ngx_pool_t* pool, string_view text) {
  const std::span<char> copy = NewArray<char>(pool, text.size() + 1);
  copy[text.copy(copy.data(), text.size())] = '\0';
  return Str({copy.data(), text.size()});
}

inline string_view ValueAt(ngx_http_request_t* r, ngx_int_t index) {
  const ngx_http_variable_value_t* value = ngx_http_get_indexed_variable(r, index);
  return value == nullptr || value->not_found ? "" : View(value->data, value->data + value->len);
}

inline void ForEachHeader(ngx_list_t& headers, auto visit) {
  for (ngx_list_part_t* part = &headers.part; part != nullptr; part = part->next) {
    for (ngx_table_elt_t& header :
         std::span(static_cast<ngx_table_elt_t*>(part->elts), part->nelts))
      if (header.hash != 0) visit(header);
  }
}

inline Head SplitHead(ngx_pool_t* pool, string_view head) {
  return Head::Split(head, NewArray<uptier_field>(pool, Head::MostFields(head)));
}

// Returns the size of `fields` as lines, with the empty line after them.
inline size_t SizeOfLines(Fields fields) {
  size_t size = 2;
  for (const uptier_field& field : fields) size += field.name.size + field.value.size + 4;
  return size;
}

inline u_char* Write(u_char* out, std::initializer_list<string_view> texts) {
  for (const string_view text : texts) out = std::ranges::copy(text, out).out;
  return out;
}

inline u_char* WriteLines(u_char* out, Fields fields) {
  for (const uptier_field& field : fields)
    out = Write(out, {View(field.name), ": ", View(field.value), "\r\n"});
  return Write(out, {"\r\n"});
}

}  // namespace uptier::nginx
