// Reads Traffic Server's parent.config.

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "store/trafficserver/config_lines.h"
#include "store/trafficserver/next_hops.h"

namespace uptier {

// What the rules are compared with: a request's URL once remap.config has rewritten it.
struct Destination {
  std::string host;
  std::string scheme;
  uint32_t port = 0;
};

struct ParentRule {
  std::string name;  // Or "" for every host.
  bool subdomains = false;
  std::string scheme;  // Or "" for any.
  uint32_t first_port = 0;
  uint32_t last_port = UINT16_MAX;
  NextHops hops;

  bool any_scheme_and_port() const {
    return scheme.empty() && first_port == 0 && last_port == UINT16_MAX;
  }
};

class ParentConfig {
 public:
  // Returns an error, with its line, for a rule that is malformed or that depends on more than a
  // Destination.
  static absl::StatusOr<ParentConfig> Read(TextStream& stream);

  const std::vector<ParentRule>& rules() const { return rules_; }

  // Puts the rules' names in lower case. Traffic Server itself compares them as they are written.
  void FoldNames();

  // Returns the rules that match, in no order. Traffic Server follows the first in rules().
  std::vector<const ParentRule*> Matching(const Destination& destination) const;

 private:
  std::vector<ParentRule> rules_;
  std::multimap<std::string, size_t> by_name_;
};

// Returns whether `line` has a primary destination, as every rule does.
bool LooksLikeParentRule(string_view line);

}  // namespace uptier
