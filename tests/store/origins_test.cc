#include "store/origins.h"

#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

using OriginsTest = TablesTest;

NamedOrigin OriginWithEveryField(const Zone& zone) {
  return {.registration = {zone,
                           "www.shop.example",
                           {{"a.example", 443, 2},
                            {"192.0.2.2", 443, 1, kStandbyGroup},
                            {"192.0.2.3", 443, 1, {"eu"}}},
                           "https",
                           "host.example",
                           "sni.example",
                           "aws:us-east-1",
                           "/probe",
                           {"/api"},
                           "https://hook.example/",
                           true},
          .resolved = {{"a.example", {Ip("192.0.2.1")}}},
          .resolve_error = "timed out",
          .former = {Ip("192.0.2.9")},
          .purges = {5, {{"/a", 7}}},
          .on_standby = true,
          .switched_by_witnesses = true,
          .switch_count = 3,
          .unproven = {"192.0.2.1:443"},
          .outgoing = {{"192.0.2.9", 443}}};
}

TEST_F(OriginsTest, KeepsEveryFieldAndListsByZone) {
  const NamedOrigin origin = OriginWithEveryField(shop);
  ASSERT_OK(PutOrigin(*db, OriginWithEveryField(blog)));
  ASSERT_OK(PutOrigin(*db, origin));
  EXPECT_TRUE(FindOrigin(*db, "www.shop.example").value() == origin);
  EXPECT_EQ(CountOrigins(*db, shop).value(), 1);
  EXPECT_EQ(ListOrigins(*db, blog).value().size(), 0);
  EXPECT_EQ(ListOrigins(*db, {}).value().size(), 1);
  ASSERT_OK(db->Run("UPDATE origins SET record = 'x'", {}));
  EXPECT_TRUE(absl::IsDataLoss(ListOrigins(*db, {}).status()));
}

TEST_F(OriginsTest, ARetiredHostnameComesBackWithANewGeneration) {
  ASSERT_OK(PutOrigin(*db, OriginWithEveryField(shop)));
  EXPECT_EQ(GenerationAfterRetiring(*db, "www.shop.example").value(), 0);
  ASSERT_OK(RetireOrigin(*db, {OriginWithEveryField(shop)}, now));
  EXPECT_FALSE(FindOrigin(*db, "www.shop.example").value().has_value());
  EXPECT_EQ(GenerationAfterRetiring(*db, "www.shop.example").value(), 8);
}

TEST_F(OriginsTest, TheCopyOfTheFileRegistersNothing) {
  const Registration registration = OriginWithEveryField(shop).registration;
  ASSERT_OK(SetFileOrigin(*db, registration.hostname, &registration));
  EXPECT_TRUE(ListFileOrigins(*db).value().at(0).registration == registration);
  EXPECT_EQ(CountOrigins(*db, shop).value(), 0);
  ASSERT_OK(SetFileOrigin(*db, registration.hostname, nullptr));
  EXPECT_EQ(ListFileOrigins(*db).value().size(), 0);
}

TEST_F(OriginsTest, ADeletedOriginCanBeTakenBackOnceAndOnlyForAWhile) {
  const auto take = [&](absl::Duration later) {
    return TakeDeletedOrigin(*db, "www.shop.example", now + later).value();
  };
  ASSERT_OK(RetireOrigin(*db, {OriginWithEveryField(shop), "lab:a"}, now));
  EXPECT_EQ(take(absl::Hours(1)).value_or(DeletedOrigin()).hinted_region, "lab:a");
  EXPECT_FALSE(take(absl::Hours(1)).has_value());
  ASSERT_OK(RetireOrigin(*db, {OriginWithEveryField(shop)}, now));
  EXPECT_FALSE(take(2 * kDeletedOriginsKept).has_value());
}

}  // namespace
}  // namespace uptier
