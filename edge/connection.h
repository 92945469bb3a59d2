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
  // HOST:PORT, or those of several replicas with commas between. A connection keeps to one replica
  // until that fails.
  std::string server = "127.0.0.1:7400";
  std::string token;
  std::string token_file;  // Read in place of `token`.

  // Use TLS on loopback too. Elsewhere TLS is always used, to protect the token.
  bool tls = false;
  std::string ca_file;  // Trusted in place of the system's authorities.
  // The files of a client certificate and its key, which go together.
  std::string certificate;
  std::string private_key;
};

// A gRPC client of one service or its replicas. The options' files are read again after each
// failure, so a renewed token or certificate needs no restart. Thread-safe.
class Connection {
 public:
  explicit Connection(ConnectionOptions options);
  ~Connection();

  // Reads the files and checks the address, with no network.
  absl::Status CheckOptions() const;

  // Calls the method that takes `request`'s type. Each replica is tried in turn, with its share of
  // `timeout`, so a write may be made twice.
  absl::Status Call(const google::protobuf::Message& request, google::protobuf::Message& response,
                    absl::Duration timeout);

  // Calls `on_chunk` with each message of a Watch. Returns when the stream ends or `on_chunk`
  // fails, and so always with an error.
  absl::Status Watch(const v1::WatchRequest& request,
                     absl::FunctionRef<absl::Status(v1::WatchResponse&)> on_chunk);

  // Ends the calls that are under way, and all later ones.
  void Close();

 private:
  class Channels;
  const std::unique_ptr<Channels> channels_;
};

// Returns each address in `servers`, which is written like ConnectionOptions::server.
absl::StatusOr<std::vector<Endpoint>> ParseServers(string_view servers);

// Stops gRPC's own logging in this process. Each call's status carries the same information.
void SilenceGrpc();

}  // namespace uptier::edge
