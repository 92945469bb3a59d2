// Calls a running service. gRPC's headers stay in connection.cc.

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "base/endpoint.h"
#include "base/status.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier::edge {

struct ConnectionOptions {
  // HOST:PORT, or those of several replicas with commas between. It keeps to one until that fails.
  std::string server = "127.0.0.1:7400";
  std::string token;
  std::string token_file;  // In place of `token`.

  bool tls = false;     // On loopback too. Elsewhere it is always used, to protect the token.
  std::string ca_file;  // Trusted in place of the system's authorities.
  std::string certificate;
  std::string private_key;
};

// Thread-safe. The files are read again after each failure, so a renewed token or certificate needs
// no restart.
class Connection {
 public:
  explicit Connection(ConnectionOptions options);
  ~Connection();

  // Reads the files and checks the address, with no network.
  absl::Status CheckOptions() const;

  // The method is the one that takes `request`'s type. Each replica is tried in turn, with its
  // share of `timeout`, so a write may be made twice.
  absl::Status Call(const google::protobuf::Message& request, google::protobuf::Message& response,
                    absl::Duration timeout);

  // Returns when the stream ends or `on_chunk` fails, and so always with an error.
  absl::Status Watch(const v1::WatchRequest& request,
                     absl::FunctionRef<absl::Status(v1::WatchResponse&)> on_chunk);

  // Ends the calls that are under way, and all later ones.
  void Close();

 private:
  class Channels;
  const std::unique_ptr<Channels> channels_;
};

// Each address in `servers`, as ConnectionOptions has them.
absl::StatusOr<std::vector<Endpoint>> ParseServers(string_view servers);

// Stops gRPC's own logging in this process. Each call's status says the same.
void SilenceGrpc();

}  // namespace uptier::edge
