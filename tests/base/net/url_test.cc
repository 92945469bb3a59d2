#include "base/net/url.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ResolveUrl, ResolvesAsABrowserDoesButOnlyToHttp) {
  for (const auto& [link, url] : {std::pair("c.json", "https://a.example/b/c.json"),
                                  {"/c", "https://a.example/c"},
                                  {"//d.example/c", "https://d.example/c"},
                                  {"ftp://a.example/c", ""}}) {
    EXPECT_EQ(ResolveUrl("https://a.example/b/page?id=1", link), url);
  }
}

TEST(HostOfUrl, HasNoBracketsOrPort) {
  EXPECT_EQ(HostOfUrl("http://[2001:db8::1]:8080/a"), "2001:db8::1");
  EXPECT_EQ(HostOfUrl("no url"), "");
}

TEST(PrintableUrl, LeavesOutWhatMayBeASecret) {
  EXPECT_EQ(PrintableUrl("https://user:synthetic@a.example:8443/b?key=synthetic"),
            "https://a.example:8443/b");
}

TEST(ServerOfUrl, FillsInTheSchemesPortAndRefusesAUser) {
  EXPECT_EQ(ServerOfUrl("https://A.example/p:1").value().ToString(), "a.example:443");
  EXPECT_EQ(ServerOfUrl("http://[2001:db8::1]?q").value().ToString(), "[2001:db8::1]:80");
  EXPECT_ERROR(ServerOfUrl("http://a.example@b.example/"), "user");
  EXPECT_ERROR(ServerOfUrl("ftp://a.example/"), "http");
}

TEST(ServerOfUrl, FindsTheHostThatLibcurlWouldAskFor) {
  EXPECT_EQ(ServerOfUrl("http://0x7f.1/").value().ToString(), "127.0.0.1:80");
  EXPECT_EQ(ServerOfUrl("http://%61.example:81").value().ToString(), "a.example:81");
}

}  // namespace
}  // namespace uptier
