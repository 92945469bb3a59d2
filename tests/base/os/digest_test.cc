#include "base/os/digest.h"

#include "absl/strings/escaping.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(Sha256, MatchesTheExampleOfFips180WholeOrInParts) {
  EXPECT_EQ(Sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  const std::string parts[] = {"a", "", "bc"};
  EXPECT_EQ(Sha256OfParts(parts), Sha256("abc"));
}

TEST(Hmac, MatchesTheExampleOfRfc4231) {
  EXPECT_EQ(absl::BytesToHexString(Hmac("Jefe", "what do ya want for nothing?")),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
}

TEST(RandomHex, GivesTwoDigitsAByteAndDoesNotRepeat) {
  EXPECT_EQ(RandomHex(16).value().size(), 32);
  EXPECT_NE(RandomHex(16).value(), RandomHex(16).value());
}

}  // namespace
}  // namespace uptier
