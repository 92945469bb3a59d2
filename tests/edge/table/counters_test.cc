#include "edge/table/counters.h"

#include <thread>

#include "tests/edge/table/test_node.h"

namespace uptier::table {
namespace {

TEST(Counters, EachCountIsTakenOnceAcrossRestartsOfEitherSide) {
  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();
  Counts total;
  const auto harvest = [&] {
    Counters agent(folder.path());
    ASSERT_FALSE(agent.Create());
    agent.Harvest([&](std::string_view, const Counts& counts) { total += counts; });
  };
  harvest();
  for (int round = 0; round < 3; ++round) {
    Counters cache(folder.path());
    ASSERT_TRUE(cache.Map());
    const auto work = [&] {
      for (int i = 0; i < 1000; ++i) cache.Add({std::to_string(i % 50), i < 10 ? 502 : 200, 3, 7});
    };
    { const std::jthread one(work), other(work); }
    harvest();
  }
  harvest();
  harvest();
  EXPECT_EQ(total.count(), 6000);
  EXPECT_EQ(total.first_byte[3], 6000);
  EXPECT_EQ(total.bytes, 18'000);
  EXPECT_EQ(total.errors, 60);
}

TEST(Counters, AFileThatIsThereAlreadyCanBeShared) {
  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();
  ASSERT_FALSE(Counters(folder.path()).Create());
  ASSERT_FALSE(Counters(folder.path()).ShareWith(getegid()));
  EXPECT_EQ(std::filesystem::status(folder.path() / "counters").permissions(),
            std::filesystem::perms(0660));
}

TEST(Counters, WhatFindsNoRoomIsCountedAsDropped) {
  const ScratchFolder folder = ScratchFolder::MakeIn(testing::TempDir()).value();
  Counters counters(folder.path());
  ASSERT_FALSE(counters.Create());
  for (uint32_t i = 0; i < Counters::kRowsPerHalf + 5; ++i) counters.Add({std::to_string(i)});
  const auto ignore = [](std::string_view, const Counts&) {};
  counters.Harvest(ignore);
  EXPECT_EQ(counters.Harvest(ignore).dropped, 5);
}

}  // namespace
}  // namespace uptier::table
