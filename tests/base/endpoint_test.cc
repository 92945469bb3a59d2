#include "base/endpoint.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Endpoint, ReadsBothFamilies) {
  EXPECT_EQ(Endpoint::Parse("[::1]:80")->ToString(), "[::1]:80");
  EXPECT_TRUE(Endpoint::Parse("127.1.2.3:0")->is_loopback());
  EXPECT_FALSE(Endpoint::Parse("0.0.0.0:80")->is_loopback());
  for (const string_view text : {"80", "::1:80", "a:65536", ":80"}) {
    EXPECT_ERROR(Endpoint::Parse(text), "is not HOST:PORT") << text;
  }
}

TEST(Endpoint, OnlyLocalhostIsALoopbackName) {
  EXPECT_TRUE(Endpoint::Parse("LocalHost:80")->is_loopback());
  EXPECT_FALSE(Endpoint::Parse("localhost.example:80")->is_loopback());
}

}  // namespace
}  // namespace uptier
