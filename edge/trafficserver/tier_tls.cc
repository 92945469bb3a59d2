#include "edge/trafficserver/tier_tls.h"

#include <openssl/err.h>

#include <algorithm>
#include <array>

namespace uptier::trafficserver {
namespace {

// A connection's own mark that RequirePeer applied to it.
int RequiredIndex() {
  static const int index = SSL_get_ex_new_index(0, nullptr, nullptr, nullptr, nullptr);
  return index;
}

}  // namespace

std::unique_ptr<const TierTls> TierTls::Read(const std::string& identity,
                                             const std::string& authority) {
  auto tls = std::make_unique<TierTls>();
  SSL_CTX* files = tls->files_.get();
  const bool is_read =
      files != nullptr && SSL_CTX_use_certificate_chain_file(files, identity.c_str()) == 1 &&
      SSL_CTX_use_PrivateKey_file(files, identity.c_str(), SSL_FILETYPE_PEM) == 1 &&
      SSL_CTX_check_private_key(files) == 1 &&
      SSL_CTX_load_verify_locations(files, authority.c_str(), nullptr) == 1;
  ERR_clear_error();  // Traffic Server would take what is left for an error of its own.
  if (!is_read) return nullptr;
  return tls;
}

void TierTls::Present(SSL* connection) const {
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(files_.get(), &chain);
  SSL_certs_clear(connection);
  SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(files_.get()),
                       SSL_CTX_get0_privatekey(files_.get()), chain, 1);
}

void TierTls::RequirePeer(SSL* connection) const {
  constexpr int kMostIntermediates = 4;
  if (SSL_set1_verify_cert_store(connection, SSL_CTX_get_cert_store(files_.get())) != 1) return;
  SSL_set_verify(connection, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT,
                 [](int is_verified, X509_STORE_CTX* /*chain*/) { return is_verified; });
  SSL_set_verify_depth(connection, kMostIntermediates);
  // Every port shares the keys of tickets, so a resumed session may have begun on another.
  SSL_set_num_tickets(connection, 0);
  SSL_set_ex_data(connection, RequiredIndex(), connection);
}

std::string TierTls::VerifiedName(const SSL* connection) {
  if (connection == nullptr || SSL_get_ex_data(connection, RequiredIndex()) == nullptr ||
      SSL_session_reused(connection) != 0 || SSL_get_verify_result(connection) != X509_V_OK)
    return "";
  const X509* certificate = SSL_get0_peer_certificate(connection);
  if (certificate == nullptr) return "";
  std::array<char, 65> name = {};
  const int size = X509_NAME_get_text_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                             name.data(), name.size());
  return {name.data(), static_cast<size_t>(std::max(size, 0))};
}

}  // namespace uptier::trafficserver
