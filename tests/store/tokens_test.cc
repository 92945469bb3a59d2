#include "store/tokens.h"

#include <string>

#include "base/os/digest.h"
#include "store/history.h"
#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using TokensTest = TablesTest;

TEST_F(TokensTest, ASecretFindsItsTokenUntilThatIsRevoked) {
  EXPECT_FALSE(AnyTokenWasCreated(*db).value());
  Token token = {.role = Role::kPop, .subject = "FRA", .created = now};
  const std::string secret = CreateToken(*db, token, "test").value();
  const Token found = FindToken(*db, secret).value().value();
  EXPECT_EQ(absl::StrCat(Name(found.role), " ", found.subject), "pop FRA");
  EXPECT_EQ(found.sha256, Sha256(secret));
  EXPECT_FALSE(FindToken(*db, found.sha256).value().has_value());

  const std::string summary = SummariseTokens(*db).value();
  ASSERT_OK(RevokeToken(*db, token.id, "test", now));
  EXPECT_FALSE(FindToken(*db, secret).value().has_value());
  EXPECT_TRUE(ListTokens(*db).value().at(0).revoked);
  EXPECT_TRUE(AnyTokenWasCreated(*db).value());
  EXPECT_NE(SummariseTokens(*db).value(), summary);
  EXPECT_EQ(ListAudit(*db, {}).value().size(), 2);
}

TEST_F(TokensTest, RefusesASubjectThatDoesNotSuitTheRoleAndAnUnknownId) {
  Token tokens[] = {{.role = Role::kOperator, .subject = "shop"},
                    {.role = Role::kPop},
                    {.role = Role::kZone, .subject = "a b"},
                    {.role = Role::kOperator, .label = "two\nlines"}};
  for (Token& token : tokens)
    EXPECT_TRUE(absl::IsInvalidArgument(CreateToken(*db, token, "test").status()))
        << Name(token.role);
  EXPECT_TRUE(absl::IsNotFound(RevokeToken(*db, "unknown", "test", now)));
}

TEST(Role, KeepsItsStoredSpellings) {
  for (const char* name : {"operator", "zone", "pop", "witness", "contour"})
    EXPECT_EQ(Name(ParseRole(name).value()), name);
  EXPECT_ERROR(ParseRole("admin"), "not a role");
}

}  // namespace
}  // namespace uptier
