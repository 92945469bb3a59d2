// One request to one hop, over HTTP/1.1. Varnish's own code writes it and parses the reply.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "edge/varnish/vmod/node.h"

namespace uptier::vmod {

// Not thread-safe. While it is open, it is the connection of its fetch.
class Exchange {
 public:
  Exchange(Node& node, busyobj& fetch, uptier_request& request, const uptier_hop& hop,
           bool is_pipe);
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;
  ~Exchange() { fetch_.htc = nullptr; }

  // Connects and sends the request. Returns UPTIER_ANSWERED if all went well, or nullopt if the
  // fault is not the hop's, so that no other hop would do better.
  std::optional<uptier_outcome> Send();

  // Reads the head of the reply into beresp. Returns UPTIER_ANSWERED if it is to be used.
  uptier_outcome Receive();

  // Reads a piped reply to the end of its head, into `bytes`, without the fields that a
  // client must not see. Returns UPTIER_ANSWERED if it is to be used.
  uptier_outcome ReceivePiped(std::string& bytes);

  // Keeps the connection for another request, if Varnish has read all of the reply.
  void KeepIfClean();

  int descriptor() const { return descriptor_; }
  const suckaddr* address() const { return reinterpret_cast<const suckaddr*>(address_.data()); }

 private:
  ConnectionPool::Destination ToHop(sockaddr_storage& from) const;
  std::optional<uptier_outcome> Connect();
  std::vector<std::string> RequestLines() const;
  // Waits for the final reply, and drops any interim ones.
  uptier_outcome AwaitReply();
  uptier_outcome Check(Fields reply);
  uptier_outcome Broken() const;
  bool IsRepeatable() const;

  Node& node_;
  busyobj& fetch_;
  uptier_request& request_;
  const uptier_hop& hop_;
  const bool is_pipe_;

  std::optional<ConnectionPool::Connection> connection_;
  int descriptor_ = -1;
  http_conn state_ = {};
  std::vector<char> address_;
};

}  // namespace uptier::vmod
