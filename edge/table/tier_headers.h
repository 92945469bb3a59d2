// What an edge says to an upper tier. docs/tier-protocol.md describes each header.

#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "edge/table/fields.h"
#include "edge/table/records.h"

namespace uptier::table {

// The purges that an edge knows of, for the object that it asks for.
struct KnownPurges {
  uint64_t serial = 0;   // The site's newest.
  PurgeRecord covering;  // The newest that cover the object.
};

// The value of Uptier-Hop. Its text points into the value that it was parsed from.
struct HopHeader {
  struct Forwarded {
    string_view real_ip;
    string_view forwarded_for;
  };

  string_view kind;                   // "fill", "refresh" or "relay". Empty from an older edge.
  std::optional<KnownPurges> purges;  // From an edge with a module.
  string_view lookup;
  std::optional<Forwarded> forwarded;

  static HopHeader Parse(string_view value);
  std::string ToString() const;
};

}  // namespace uptier::table
