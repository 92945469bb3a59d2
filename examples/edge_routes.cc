// The edge library in use. It reads lines of "ZONE ORIGIN", and prints where each miss would go.
//
//   edge_routes SERVER POP TOKEN_FILE SAVED_PLAN

#include <iostream>
#include <memory>
#include <string>

#include "edge/router.h"

namespace uptier {
namespace {

int Run(const edge::RouterOptions& options) {
  const absl::StatusOr<std::unique_ptr<edge::Router>> router = edge::Router::Start(options);
  if (!router.ok() || !(*router)->WaitForPlan(absl::Seconds(10))) {
    std::cerr << (router.ok() ? (*router)->status() : router.status()).message() << '\n';
    return 1;
  }
  edge::Router::Reader reader(**router);
  for (std::string zone, origin; std::cin >> zone >> origin;) {
    const edge::MissRoute route = reader.Find(zone, origin);
    for (const std::string& pop : route.via) std::cout << pop << ' ';
    std::cout << (route.refused ? "refused" : "origin") << std::endl;
  }
  return 0;
}

}  // namespace
}  // namespace uptier

int main(int argc, char** argv) {
  if (argc == 5) return uptier::Run({{.server = argv[1], .token_file = argv[3]}, argv[2], argv[4]});
  std::cerr << "usage: edge_routes SERVER POP TOKEN_FILE SAVED_PLAN\n";
  return 2;
}
