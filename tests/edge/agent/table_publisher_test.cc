#include "edge/agent/table_publisher.h"

#include <optional>

#include "edge/table/records.h"
#include "edge/table/table_reader.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

class TablePublisherTest : public testing::Test {
 protected:
  TablePublisherTest() { Apply(std::string("snapshot: true ") + kFleetText + Shop(7, 0)); }

  // Returns the site, with a purge whose key is its serial.
  static std::string Shop(int serial, int horizon, const std::string& more = "") {
    return SiteText(
        "shop", absl::StrCat(
                    "servers { ip: '203.0.113.7' port: 80 weight: 1 } purge_log { serial: ", serial,
                    " horizon: ", horizon, " purges { key: ", serial, " serial: ", serial, " } ",
                    more, " }"));
  }

  void Apply(const std::string& text) {
    v1::WatchResponse update = FromText(text);
    update.set_plan_version(plan.version + 1);
    update.set_state_id("a");
    plan.Apply(update);
    publisher->Apply(plan, update, warnings);
  }

  bool Restart(const HeldPlan& saved) {
    return publisher.emplace(folder.path(), "fra-1").Resume(saved, warnings);
  }

  table::SiteRecord Site() {
    return table::Decode<table::SiteRecord>(
        reader.Current()->Find(table::SiteRecord::Key("shop.example")));
  }
  bool HasPurge(uint64_t key) {
    return !reader.Current()->Find(table::PurgeRecord::Key("shop.example", key)).empty();
  }

  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();
  std::optional<TablePublisher> publisher{std::in_place, folder.path(), "fra-1"};
  table::TableReader reader{folder.path(), [](const std::string&) {}};
  HeldPlan plan;
  Warnings warnings;
};

TEST_F(TablePublisherTest, ARestartFromAnOlderSavedPlanUndoesNoPurge) {
  const HeldPlan saved = plan;
  Apply(Shop(8, 0));
  EXPECT_TRUE(Restart(saved));
  EXPECT_EQ(publisher->published().version, 2);
  EXPECT_EQ(Site().serial, 8);
  EXPECT_TRUE(HasPurge(7) && HasPurge(8));
}

TEST_F(TablePublisherTest, ALostTableIsRebuiltWithAllThatIsOlderPurged) {
  for (const std::string_view name : table::kFileNames)
    std::filesystem::remove(folder.path() / name);
  EXPECT_FALSE(Restart(plan));
  EXPECT_EQ(Site().horizon, 7);
  Apply(Shop(8, 0));
  EXPECT_EQ(Site().horizon, 7) << "a delta does not bring back the entries that were lost";
  Apply(std::string("snapshot: true ") + kFleetText + Shop(8, 0));
  EXPECT_EQ(Site().horizon, 0);
}

TEST_F(TablePublisherTest, ASiteThatWasLeftOutReturnsWithWhatItMissedPurged) {
  Apply(SiteText("shop",
                 "sni: 'not a name' purge_log { serial: 8 after: 7 purges { key: 8 serial: 8 } }"));
  Apply(Shop(9, 0, "after: 8"));
  EXPECT_EQ(Site().horizon, 8);
}

TEST_F(TablePublisherTest, NewAddressRulesApplyToSitesThatDidNotChange) {
  EXPECT_EQ(Site().servers.size(), 1);
  Apply("fleet { pop: 'FRA' address_rules { own: '203.0.113.0/24' } }");
  EXPECT_EQ(Site().servers.size(), 0);
  EXPECT_TRUE(HasPurge(7));
}

TEST_F(TablePublisherTest, ForgottenPurgesTakeNoRoomForEver) {
  for (int serial = 8; serial < 200; ++serial) {
    std::string purges;
    for (int i = 1; i < 200; ++i)
      absl::StrAppend(&purges, "purges { key: ", 1000 * serial + i, " serial: ", serial, " }");
    Apply(Shop(serial, serial - 2, purges));
  }
  EXPECT_LT(file_size(folder.path() / "table"), 5 << 20);
  EXPECT_FALSE(HasPurge(7));
  EXPECT_TRUE(HasPurge(198) && HasPurge(199));
}

TEST_F(TablePublisherTest, AFailedWriteIsNotConfirmedAndIsTriedAgain) {
  std::filesystem::remove_all(folder.path());
  Apply(Shop(8, 0));
  EXPECT_EQ(publisher->published().version, 1);
  EXPECT_THAT(std::string(publisher->published().error.message()),
              testing::HasSubstr("cannot write the table"));
  create_directory(folder.path());
  publisher->Repair();
  EXPECT_EQ(publisher->published().version, 2);
  EXPECT_EQ(Site().serial, 8);
}

}  // namespace
}  // namespace uptier::edge
