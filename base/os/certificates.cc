#include "base/os/certificates.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <ctime>
#include <initializer_list>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_join.h"

namespace uptier {
namespace {

constexpr int kSerialBits = 127;

template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

using Extensions = std::initializer_list<std::pair<int, std::string>>;

// Returns the object that `read` finds in `pem`, or an error that says it is not `what`.
template <typename T>
absl::StatusOr<Owned<T>> FromPem(const std::string& pem,
                                 T* (*read)(BIO*, T**, pem_password_cb*, void*),
                                 void (*release)(T*), string_view what) {
  const Owned<BIO> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all);
  std::string no_password;
  Owned<T> object(read(input.get(), nullptr, nullptr, no_password.data()), release);
  ERR_clear_error();
  if (object == nullptr) return BadInput("this is not ", what, " in PEM");
  return object;
}

absl::StatusOr<Owned<X509>> CertificateFromPem(const std::string& pem) {
  return FromPem(pem, PEM_read_bio_X509, X509_free, "a certificate");
}

absl::StatusOr<Owned<EVP_PKEY>> KeyFromPem(const std::string& pem) {
  return FromPem(pem, PEM_read_bio_PrivateKey, EVP_PKEY_free, "an unencrypted private key");
}

absl::Status OpenSslError() {
  const char* reason = ERR_reason_error_string(ERR_peek_last_error());
  ERR_clear_error();
  return absl::InternalError(absl::StrCat("OpenSSL failed: ", reason == nullptr ? "" : reason));
}

// Returns what `write` puts into a BIO, if it returns true.
absl::StatusOr<std::string> ToPem(auto write) {
  const Owned<BIO> output(BIO_new(BIO_s_mem()), BIO_free_all);
  if (!write(output.get())) return OpenSslError();
  char* bytes = nullptr;
  const auto size = static_cast<size_t>(BIO_get_mem_data(output.get(), &bytes));
  return std::string(bytes, size);
}

std::string TextOf(const ASN1_STRING* text) {
  const unsigned char* bytes = ASN1_STRING_get0_data(text);
  return {bytes, bytes + ASN1_STRING_length(text)};
}

absl::Time TimeOf(const ASN1_TIME* time) {
  std::tm fields = {};
  ASN1_TIME_to_tm(time, &fields);
  return absl::FromTM(fields, absl::UTCTimeZone());
}

std::string AlternativeNames(const Certificate& terms) {
  std::vector<std::string> names;
  for (const auto& [kind, values] :
       {std::pair("DNS:", &terms.dns_names), {"IP:", &terms.addresses}, {"URI:", &terms.uris}}) {
    for (const std::string& value : *values) names.push_back(kind + value);
  }
  return absl::StrJoin(names, ",");
}

bool SetTerms(X509* certificate, const Certificate& terms) {
  const Owned<BIGNUM> serial(BN_new(), BN_free);
  const std::vector<unsigned char> name(terms.common_name.begin(), terms.common_name.end());
  return X509_set_version(certificate, X509_VERSION_3) == 1 &&
         BN_rand(serial.get(), kSerialBits, BN_RAND_TOP_ONE, BN_RAND_BOTTOM_ANY) == 1 &&
         BN_to_ASN1_INTEGER(serial.get(), X509_get_serialNumber(certificate)) != nullptr &&
         ASN1_TIME_set(X509_getm_notBefore(certificate), ToTimeT(terms.not_before)) != nullptr &&
         ASN1_TIME_set(X509_getm_notAfter(certificate), ToTimeT(terms.not_after)) != nullptr &&
         X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName,
                                    MBSTRING_UTF8, name.data(), static_cast<int>(name.size()), -1,
                                    0) == 1;
}

bool AddExtensions(X509* certificate, X509* issuer, Extensions extensions) {
  X509V3_CTX context = {};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  for (const auto& [kind, value] : extensions) {
    const Owned<X509_EXTENSION> extension(
        X509V3_EXT_nconf_nid(nullptr, &context, kind, value.c_str()), X509_EXTENSION_free);
    if (extension == nullptr || X509_add_ext(certificate, extension.get(), -1) != 1) return false;
  }
  return true;
}

// Returns a certificate for `subject`. With no `issuer`, it is its own.
absl::StatusOr<std::string> Sign(EVP_PKEY* subject, const Certificate& terms, X509* issuer,
                                 EVP_PKEY* signer, Extensions extensions) {
  const Owned<X509> made(X509_new(), X509_free);
  if (issuer == nullptr) issuer = made.get();
  return ToPem([&](BIO* output) {
    return SetTerms(made.get(), terms) && X509_set_pubkey(made.get(), subject) == 1 &&
           X509_set_issuer_name(made.get(), X509_get_subject_name(issuer)) == 1 &&
           AddExtensions(made.get(), issuer, extensions) &&
           X509_sign(made.get(), signer, EVP_sha256()) > 0 &&
           PEM_write_bio_X509(output, made.get()) == 1;
  });
}

}  // namespace

absl::StatusOr<Certificate> ReadCertificate(const std::string& pem) {
  ASSIGN_OR_RETURN(const Owned<X509> read, CertificateFromPem(pem));
  Certificate certificate = {.not_before = TimeOf(X509_get0_notBefore(read.get())),
                             .not_after = TimeOf(X509_get0_notAfter(read.get())),
                             .is_authority = X509_check_ca(read.get()) != 0};
  const X509_NAME* subject = X509_get_subject_name(read.get());
  if (const int at = X509_NAME_get_index_by_NID(subject, NID_commonName, -1); at >= 0)
    certificate.common_name = TextOf(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, at)));

  const Owned<GENERAL_NAMES> names(static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(
                                       read.get(), NID_subject_alt_name, nullptr, nullptr)),
                                   GENERAL_NAMES_free);
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
    int kind = 0;
    const auto* name = static_cast<const ASN1_STRING*>(
        GENERAL_NAME_get0_value(sk_GENERAL_NAME_value(names.get(), i), &kind));
    if (kind == GEN_DNS) certificate.dns_names.push_back(TextOf(name));
    if (kind == GEN_URI) certificate.uris.push_back(TextOf(name));
  }
  return certificate;
}

absl::StatusOr<std::string> CertificatesIn(const std::string& pem) {
  RETURN_IF_ERROR(CertificateFromPem(pem).status());
  const Owned<BIO> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free_all);
  std::string no_password;
  const absl::Cleanup forget_the_end = ERR_clear_error;
  return ToPem([&](BIO* output) {
    for (;;) {
      const Owned<X509> next(PEM_read_bio_X509(input.get(), nullptr, nullptr, no_password.data()),
                             X509_free);
      if (next == nullptr) return true;
      if (PEM_write_bio_X509(output, next.get()) != 1) return false;
    }
  });
}

absl::StatusOr<bool> IsKeyOf(const std::string& private_key, const std::string& certificate) {
  ASSIGN_OR_RETURN(const Owned<EVP_PKEY> key, KeyFromPem(private_key));
  ASSIGN_OR_RETURN(const Owned<X509> read, CertificateFromPem(certificate));
  const absl::Cleanup forget_mismatch = ERR_clear_error;
  return X509_check_private_key(read.get(), key.get()) == 1;
}

absl::StatusOr<std::string> NewPrivateKey() {
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  return ToPem([&](BIO* output) {
    return key != nullptr &&
           PEM_write_bio_PrivateKey(output, key.get(), nullptr, nullptr, 0, nullptr, nullptr) == 1;
  });
}

absl::StatusOr<std::string> SigningRequest(const std::string& private_key) {
  ASSIGN_OR_RETURN(const Owned<EVP_PKEY> key, KeyFromPem(private_key));
  const Owned<X509_REQ> request(X509_REQ_new(), X509_REQ_free);
  return ToPem([&](BIO* output) {
    return X509_REQ_set_pubkey(request.get(), key.get()) == 1 &&
           X509_REQ_sign(request.get(), key.get(), EVP_sha256()) > 0 &&
           PEM_write_bio_X509_REQ(output, request.get()) == 1;
  });
}

absl::StatusOr<Authority> NewAuthority(const Certificate& terms) {
  Authority authority;
  ASSIGN_OR_RETURN(authority.private_key, NewPrivateKey());
  ASSIGN_OR_RETURN(const Owned<EVP_PKEY> key, KeyFromPem(authority.private_key));
  ASSIGN_OR_RETURN(authority.certificate,
                   Sign(key.get(), terms, nullptr, key.get(),
                        {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                         {NID_key_usage, "critical,keyCertSign,cRLSign"},
                         {NID_subject_key_identifier, "hash"}}));
  return authority;
}

absl::StatusOr<std::string> Issue(const Authority& authority, const std::string& signing_request,
                                  const Certificate& terms) {
  ASSIGN_OR_RETURN(const Owned<X509_REQ> request, FromPem(signing_request, PEM_read_bio_X509_REQ,
                                                          X509_REQ_free, "a signing request"));
  EVP_PKEY* subject = X509_REQ_get0_pubkey(request.get());
  if (subject == nullptr || X509_REQ_verify(request.get(), subject) != 1) {
    ERR_clear_error();
    return BadInput("the signing request is not signed by its own key");
  }
  ASSIGN_OR_RETURN(const Owned<X509> issuer, CertificateFromPem(authority.certificate));
  ASSIGN_OR_RETURN(const Owned<EVP_PKEY> signer, KeyFromPem(authority.private_key));
  return Sign(subject, terms, issuer.get(), signer.get(),
              {{NID_basic_constraints, "critical,CA:FALSE"},
               {NID_key_usage, "critical,digitalSignature"},
               {NID_ext_key_usage, "serverAuth,clientAuth"},
               {NID_subject_alt_name, AlternativeNames(terms)},
               {NID_subject_key_identifier, "hash"},
               {NID_authority_key_identifier, "keyid,issuer"}});
}

}  // namespace uptier
