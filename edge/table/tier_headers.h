// What an edge says to an upper tier. docs/tier-protocol.md describes each header.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "edge/table/fields.h"
#include "edge/table/records.h"

namespace uptier::table {

// The purges that an edge knows of, for the object that it asks for.
struct KnownPurges {
  uint64_t serial = 0;   // The site's newest.
  PurgeRecord covering;  // The newest that cover the object.
};

inline constexpr string_view kAsHub = "hub";
inline constexpr string_view kAsFormerHolder = "former";

// The value of Uptier-Hop. Its text points into the value that it was parsed from.
struct HopHeader {
  struct Forwarded {
    string_view real_ip;
    string_view forwarded_for;
  };

  string_view kind;                   // "fill", "refresh" or "relay". Empty from an older edge.
  std::optional<KnownPurges> purges;  // From an edge with a module.
  string_view originals;              // As EncodeOriginals returns them.
  string_view role;                   // kAsHub, kAsFormerHolder, or empty for an upper tier.
  string_view lookup;
  std::optional<Forwarded> forwarded;

  static HopHeader Parse(string_view value);
  std::string ToString() const;
};

// Returns header lines as one word: NAME:VALUE for each, with commas between, and with spaces and
// these separators percent-encoded.
std::string EncodeOriginals(Fields fields);

// Returns the names and values in that word, but for those that could not stand in a header.
std::vector<std::pair<std::string, std::string>> DecodeOriginals(string_view word);

}  // namespace uptier::table
