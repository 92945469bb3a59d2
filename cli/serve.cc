#include <iostream>

#include "cli/config_flags.h"
#include "service/daemon.h"

namespace uptier {
namespace {

struct ServeOptions : ConfigFlags {
  absl::Status Run(Warnings& /*warnings*/) const {
    return RunDaemon([this] { return Read(); }, accept_shrink,
                     [](const Endpoint& rpc_port, const Endpoint& http_port) {
                       std::cout << "ready grpc=" << rpc_port.ToString()
                                 << " http=" << http_port.ToString() << std::endl;
                     });
  }
};

}  // namespace

Command ServeCommand() {
  return MakeCommand<ServeOptions>("serve", "Run the service, on gRPC and HTTP");
}

}  // namespace uptier
