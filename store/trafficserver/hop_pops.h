// Turns the machines that Traffic Server's files name into the PoPs that parents are.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "model/deployment.h"
#include "store/trafficserver/next_hops.h"

namespace uptier {

class HopPops {
 public:
  // A host is looked for in `named`, which gives PoPs by host in lower case, then among the nodes'
  // names and addresses, and then among the names of `pops`.
  HopPops(std::map<std::string, std::string> named, const std::vector<Node>& nodes,
          const std::vector<std::string>& pops);

  // Returns an error, with its line, if a host is unknown or if a primary and a fallback cannot
  // express `hops`.
  absl::StatusOr<Parents> ParentsOf(const NextHops& hops);

  // Adds one warning for each kind of setting that ParentsOf has dropped.
  void Warn(Warnings& warnings) const;

 private:
  absl::StatusOr<std::string> PopOf(const NextHop& hop) const;
  absl::StatusOr<Parents> Resolve(const NextHops& hops);

  std::map<std::string, std::string> named_;
  std::multimap<std::string, const Node*> by_address_;
  std::map<const NextHops*, Parents> resolved_;
  std::map<std::string, std::vector<std::string>> dropped_;  // The lines, by effect.
};

}  // namespace uptier
