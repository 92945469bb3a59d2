#include "base/net/resolver.h"

#include <sys/socket.h>

#include <thread>

#include "tests/support/loopback_ports.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

// A name server for which "www..." has two synthetic IPv4 addresses, and no other name exists. It
// fails an AAAA query for "www.half...".
class FakeNameServer {
 public:
  ~FakeNameServer() { shutdown(socket_.fd(), SHUT_RDWR); }

  std::string address() const { return socket_.endpoint().ToString(); }

 private:
  static std::string Answer(std::string message) {
    const size_t type_at = message.find('\0', 12) + 2;
    message.resize(type_at + 3);  // The header and the question.
    const bool exists = message.substr(13, 3) == "www";
    const bool has_records = exists && message[type_at] == 1;
    const bool fails = !has_records && message.substr(17, 4) == "half";
    message.replace(2, 10,
                    {'\x81',
                     fails    ? '\x82'
                     : exists ? '\x80'
                              : '\x83',
                     0, 1, 0, has_records ? '\2' : '\0', 0, 0, 0, 0});
    if (!has_records) return message;
    for (const auto& [ttl, host] : {std::pair<char, char>(30, 9), {60, 1}}) {
      message += {'\xC0', 12, 0, 1, 0, 1, 0, 0, 0, ttl, 0, 4, '\xC0', 0, 2, host};
    }
    return message;
  }

  void Serve() const {
    char query[512];
    sockaddr_in client{};
    socklen_t size = sizeof client;
    auto* from = reinterpret_cast<sockaddr*>(&client);
    for (ssize_t length = 0;
         (length = recvfrom(socket_.fd(), query, sizeof query, 0, from, &size)) > 0;) {
      const std::string reply = Answer(std::string(query, length));
      sendto(socket_.fd(), reply.data(), reply.size(), 0, from, size);
    }
  }

  BoundPort socket_{SOCK_DGRAM};
  std::jthread thread_{[this] { Serve(); }};
};

TEST(Resolver, GivesEachNameItsSortedAddressesAndShortestTtlOrAnError) {
  const FakeNameServer server;
  const DnsAnswers answers =
      MakeResolver({server.address()}).value()({"www.shop.example", "gone.shop.example"});
  const DnsAnswer& found = answers.at("www.shop.example");
  EXPECT_EQ(found.addresses, (std::vector{Ip("192.0.2.1"), Ip("192.0.2.9")}));
  EXPECT_EQ(found.ttl, absl::Seconds(30));
  EXPECT_EQ(found.error, "");
  EXPECT_TRUE(answers.at("gone.shop.example").addresses.empty());
  EXPECT_NE(answers.at("gone.shop.example").error, "");
}

TEST(Resolver, ANameServerIsGivenByAddress) {
  for (const char* server : {"ns.example", "ns.example:53", ""})
    EXPECT_ERROR(MakeResolver({server}), "ADDRESS") << server;
}

TEST(Resolver, TellsAFailedQueryFromAFamilyThatHasNoAddress) {
  const FakeNameServer server;
  const DnsAnswers answers =
      MakeResolver({server.address()}).value()({"www.shop.example", "www.half.example"});
  EXPECT_FALSE(answers.at("www.shop.example").ipv6_failed);
  const DnsAnswer& half = answers.at("www.half.example");
  EXPECT_EQ(half.addresses.size(), 2);
  EXPECT_TRUE(half.ipv6_failed && !half.ipv4_failed);
  EXPECT_EQ(half.ttl, absl::ZeroDuration());
}

}  // namespace
}  // namespace uptier
