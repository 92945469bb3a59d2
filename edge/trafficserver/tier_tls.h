// Mutual TLS between nodes. It is set on each connection, since Traffic Server's own files choose
// certificates by name and not by port, and a transaction cannot take back a client certificate.

#pragma once

#include <openssl/ssl.h>

#include <memory>
#include <string>

namespace uptier::trafficserver {

// The node's certificate, and the authority of its peers'. Thread-safe.
class TierTls {
 public:
  // Returns null unless `identity` has a certificate chain and its key, and `authority` is
  // readable.
  static std::unique_ptr<const TierTls> Read(const std::string& identity,
                                             const std::string& authority);

  // Makes a handshake that has yet to choose a certificate present the node's.
  void Present(SSL* connection) const;
  // Makes a handshake on the tier port fail unless the authority has signed the other end's.
  void RequirePeer(SSL* connection) const;

  // Returns the common name that a handshake under RequirePeer has verified, or "".
  static std::string VerifiedName(const SSL* connection);

 private:
  std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> files_ = {SSL_CTX_new(TLS_method()), SSL_CTX_free};
};

}  // namespace uptier::trafficserver
