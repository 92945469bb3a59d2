#include "base/net/dns_update.h"

// Without this, ldns defines `bool` and `true` as macros for the rest of the unit.
#define HAVE_STDBOOL_H
#include <ldns/ldns.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace uptier {
namespace {

constexpr timeval kDnsTimeout = {.tv_sec = 3};
constexpr char kIsAlias[] = "the name is a CNAME, which can have no addresses: remove that record";

template <typename T, void (*kFree)(T*)>
using Owned = std::unique_ptr<T, decltype([](T* value) { kFree(value); })>;
using Client = Owned<ldns_resolver, ldns_resolver_deep_free>;
using Packet = Owned<ldns_pkt, ldns_pkt_free>;

absl::StatusOr<Client> ClientOf(const Endpoint& server) {
  ASSIGN_OR_RETURN(const IpAddress address, IpAddress::Parse(server.host));
  Client client(ldns_resolver_new());
  const Owned<ldns_rdf, ldns_rdf_deep_free> where(ldns_rdf_new_frm_str(
      address.is_v4() ? LDNS_RDF_TYPE_A : LDNS_RDF_TYPE_AAAA, address.ToString().c_str()));
  ldns_resolver_push_nameserver(client.get(), where.get());
  ldns_resolver_set_port(client.get(), server.port);
  ldns_resolver_set_usevc(client.get(), true);
  ldns_resolver_set_retry(client.get(), 1);
  ldns_resolver_set_timeout(client.get(), kDnsTimeout);
  return client;
}

absl::StatusOr<Packet> Exchange(const Client& client, const Packet& request,
                                const Endpoint& server) {
  ldns_pkt* answer = nullptr;
  const ldns_status status = ldns_resolver_send_pkt(&answer, client.get(), request.get());
  Packet reply(answer);
  const auto failed = [&](string_view cause) {
    return absl::UnavailableError(absl::StrCat(server.ToString(), ": ", cause));
  };
  if (status == LDNS_STATUS_CRYPTO_TSIG_BOGUS)
    return failed(
        "the reply is not signed with this key: check its name and secret, and the clocks");
  if (status != LDNS_STATUS_OK || reply == nullptr) return failed(ldns_get_errorstr_by_id(status));
  const ldns_pkt_rcode code = ldns_pkt_get_rcode(reply.get());
  const bool is_query = ldns_pkt_get_opcode(request.get()) == LDNS_PACKET_QUERY;
  if (code == LDNS_RCODE_NOERROR || (is_query && code == LDNS_RCODE_NXDOMAIN)) return reply;
  if (code == LDNS_RCODE_YXRRSET) return failed(kIsAlias);
  const ldns_lookup_table* known = ldns_lookup_by_id(ldns_rcodes, code);
  return failed(absl::StrCat("it answered ", known != nullptr ? known->name : "with an error"));
}

// Adds a record to `update`. An empty `address` deletes every record of that type.
void AddChange(ldns_pkt* update, const std::string& name, bool v4, const std::string& address,
               uint32_t ttl) {
  ldns_rr* record = ldns_rr_new();
  ldns_rr_set_owner(record, ldns_dname_new_frm_str(name.c_str()));
  ldns_rr_set_type(record, v4 ? LDNS_RR_TYPE_A : LDNS_RR_TYPE_AAAA);
  ldns_rr_set_class(record, address.empty() ? LDNS_RR_CLASS_ANY : LDNS_RR_CLASS_IN);
  ldns_rr_set_ttl(record, ttl);
  if (!address.empty())
    ldns_rr_push_rdf(
        record, ldns_rdf_new_frm_str(v4 ? LDNS_RDF_TYPE_A : LDNS_RDF_TYPE_AAAA, address.c_str()));
  // An update carries its changes in the authority section.
  ldns_pkt_push_rr(update, LDNS_SECTION_AUTHORITY, record);
}

// A server ignores addresses for a name that is a CNAME, and still reports success (RFC 2136,
// 3.4.2.2). This adds the prerequisite that the name is none (2.4.3).
void RequireNoAlias(ldns_pkt* update, const std::string& name) {
  ldns_rr* record = ldns_rr_new();
  ldns_rr_set_owner(record, ldns_dname_new_frm_str(name.c_str()));
  ldns_rr_set_type(record, LDNS_RR_TYPE_CNAME);
  ldns_rr_set_class(record, LDNS_RR_CLASS_NONE);
  ldns_rr_set_ttl(record, 0);
  ldns_pkt_push_rr(update, LDNS_SECTION_ANSWER, record);
}

Packet NewRequest(const std::string& name, ldns_rr_type type) {
  Packet request(
      ldns_pkt_query_new(ldns_dname_new_frm_str(name.c_str()), type, LDNS_RR_CLASS_IN, 0));
  ldns_pkt_set_random_id(request.get());
  return request;
}

}  // namespace

absl::StatusOr<TsigKey> TsigKey::Parse(string_view text) {
  text = Trim(absl::StripPrefix(Trim(text), "#"));
  const std::vector<std::string> parts = absl::StrSplit(Trim(text.substr(0, text.find('\n'))), ':');
  if (std::string bytes; parts.size() != 3 || parts[1].empty() ||
                         !absl::Base64Unescape(parts[2], &bytes) || bytes.empty()) {
    return BadInput("a key is one line, ALGORITHM:NAME:SECRET, with the secret in Base64");
  }
  const std::string algorithm = absl::AsciiStrToLower(parts[0]);
  if (algorithm != "hmac-sha256" && algorithm != "hmac-sha512")
    return BadInput("the algorithm must be hmac-sha256 or hmac-sha512");
  return TsigKey{algorithm, parts[1], parts[2]};
}

absl::Status ReplaceAddresses(const DnsName& name, const TsigKey& key,
                              std::span<const IpAddress> addresses, uint32_t ttl) {
  ASSIGN_OR_RETURN(const Client client, ClientOf(name.server));
  const Packet update = NewRequest(name.zone, LDNS_RR_TYPE_SOA);
  ldns_pkt_set_opcode(update.get(), LDNS_PACKET_UPDATE);
  RequireNoAlias(update.get(), name.name);
  for (const bool v4 : {true, false}) AddChange(update.get(), name.name, v4, "", 0);
  for (const IpAddress address : addresses)
    AddChange(update.get(), name.name, address.is_v4(), address.ToString(), ttl);

  ldns_resolver_set_tsig_keyname(client.get(), key.name.c_str());
  ldns_resolver_set_tsig_keydata(client.get(), key.secret.c_str());
  ldns_resolver_set_tsig_algorithm(client.get(), (key.algorithm + ".").c_str());
  if (const ldns_status status = ldns_update_pkt_tsig_add(update.get(), client.get());
      status != LDNS_STATUS_OK) {
    return BadInput("cannot sign the update: ", ldns_get_errorstr_by_id(status));
  }
  return Exchange(client, update, name.server).status();
}

absl::StatusOr<std::optional<uint32_t>> LongestTtl(const DnsName& name) {
  ASSIGN_OR_RETURN(const Client client, ClientOf(name.server));
  std::optional<uint32_t> longest;
  for (const ldns_rr_type type : {LDNS_RR_TYPE_A, LDNS_RR_TYPE_AAAA}) {
    ASSIGN_OR_RETURN(const Packet reply,
                     Exchange(client, NewRequest(name.name, type), name.server));
    const ldns_rr_list* records = ldns_pkt_answer(reply.get());
    for (size_t i = 0; i < ldns_rr_list_rr_count(records); ++i) {
      if (ldns_rr_get_type(ldns_rr_list_rr(records, i)) == LDNS_RR_TYPE_CNAME)
        return BadInput(kIsAlias);
      longest = std::max(longest.value_or(0), ldns_rr_ttl(ldns_rr_list_rr(records, i)));
    }
  }
  return longest;
}

}  // namespace uptier
