// Splits the head of an HTTP/1 message into its lines, for a cache that hands it over as bytes. It
// only splits: the cache's own parser still decides what is valid.

#pragma once

#include <span>

#include "edge/table/fields.h"

namespace uptier::table {

// Returns the size of the head with which `bytes` begin, up to the end of its empty line. Returns 0
// if that has yet to come.
size_t HeadSize(string_view bytes);

// Returns the status of a reply that begins with `head`, or 0 if it has no status line.
int StatusOf(string_view head);

// It points into the bytes that it was split from.
struct Head {
  string_view first_line;
  std::span<uptier_field> fields;

  // Returns how many fields Split may need room for.
  static size_t MostFields(string_view head);
  static Head Split(string_view head, std::span<uptier_field> room);
};

}  // namespace uptier::table
