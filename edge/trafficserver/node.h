// The node's settings and its table, as the agent's files give them.

#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <string>

#include "edge/table/uptier.h"
#include "edge/trafficserver/tier_tls.h"

namespace uptier::trafficserver {

// One version of the agent's files. Thread-safe.
struct Node {
  std::string folder;  // With no link in its path.
  std::string version;
  uint16_t tier_port = 0;  // 0 if the node is not enrolled.
  bool whole_sites = false;
  std::string origin_ca_file;
  std::string tier_ca_file;
  sockaddr_storage bind_address = {};
  std::unique_ptr<const TierTls> tls;  // Null if peers speak plain HTTP.
  std::unique_ptr<uptier_node, void (*)(uptier_node*)> table = {nullptr, uptier_close};
};

// Holds the newest good version. A request keeps the one that it began with. Thread-safe.
class NodeLoader {
 public:
  explicit NodeLoader(std::string state) : state_(std::move(state)) {}

  // Returns null until Refresh has found good files.
  std::shared_ptr<const Node> current() const { return current_; }

  // Takes up the agent's files if they are new. Returns why it cannot, or "".
  std::string Refresh();

 private:
  const std::string state_;
  std::mutex refreshing_;
  std::atomic<std::shared_ptr<const Node>> current_;
};

}  // namespace uptier::trafficserver
