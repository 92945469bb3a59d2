// Reading and changing Varnish's HTTP headers, in the library's terms.

#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "edge/table/fields.h"
#include "edge/varnish/vmod/varnishd.h"

namespace uptier::vmod {

using std::string_view;
using table::Fields;
using table::IsAnyOf;
using table::ListOf;
using table::SameName;
using table::Text;
using table::ValueOf;
using table::View;

// Its text points into the message or object that it was read from.
using FieldList = std::vector<uptier_field>;

inline string_view View(const txt& text) { return {text.b, text.e}; }

// Splits "Name: value".
uptier_field FieldOf(string_view line);

// Returns all the fields but Connection. Varnish itself drops what that names, and allows for the
// loss when it matches Vary.
FieldList FieldsOf(const http& message);
FieldList FieldsOf(worker& thread, objcore& object);

// Returns the value of the first line that has `name`, or an empty one.
string_view ValueOf(const http& message, string_view name);

// Adds a line. If there is no room, the workspace is marked as overflowed, as it is for VCL.
void Add(http& message, string_view name, string_view value);

void RemoveLine(http& message, unsigned index);

// Removes each line whose name `is_unwanted`. The text of a removed line stays valid.
template <typename Predicate>
void RemoveIf(http& message, Predicate is_unwanted) {
  for (unsigned i = message.nhd; i-- > HTTP_HDR_FIRST;) {
    const string_view line = View(message.hd[i]);
    if (is_unwanted(line.substr(0, line.find(':')))) RemoveLine(message, i);
  }
}

inline bool IsTierField(string_view name) { return uptier_is_tier_field(Text(name)); }
inline bool IsPrivate(string_view name) { return uptier_is_private(Text(name)); }

}  // namespace uptier::vmod
