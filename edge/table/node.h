// What all the requests of one cache share.

#pragma once

#include <atomic>
#include <optional>
#include <string>

#include "edge/table/address.h"
#include "edge/table/counters.h"
#include "edge/table/fields.h"
#include "edge/table/server_health.h"
#include "edge/table/table_reader.h"
#include "edge/table/tallies.h"

// Thread-safe.
struct uptier_node {  // NOLINT(readability-identifier-naming): The C interface names it.
  explicit uptier_node(const uptier_settings& given);

  int64_t NowMs() const;
  int64_t UnixSeconds() const;
  // Returns whether `uptier bypass` has told the node to skip its upper tiers.
  bool IsBypassed() const;

  const uptier_settings settings;  // Without its text, which the next two members replace.
  const std::string bypass_mark;
  const std::optional<uptier::table::Address> bind_address;

  uptier::table::TableReader table;
  uptier::table::Counters counters;
  uptier::table::ServerHealth health;
  uptier::table::Tallies tallies;
  std::atomic<uint32_t> pool_turn = 0;
};

namespace uptier::table {

struct FoundSite {
  // The end of the hostname, as SiteRecord::Key takes it. Empty if none is found.
  string_view name;
  string_view record;
};

// Returns the most specific registered name that covers `hostname`.
FoundSite FindSite(const Snapshot& table, string_view hostname);

}  // namespace uptier::table
