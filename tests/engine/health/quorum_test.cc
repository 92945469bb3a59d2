#include "engine/health/quorum.h"

#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

// Each letter is an independent witness: up, down, or confirmed down.
Quorum QuorumOf(string_view letters) {
  std::vector<Witness> witnesses(letters.size());
  std::vector<MergedResult> results;
  for (size_t i = 0; i < letters.size(); ++i) {
    witnesses[i].facility = absl::StrCat(i);
    results.push_back({.witness = &witnesses[i],
                       .status = letters[i] == 'u' ? CheckStatus::kUp : CheckStatus::kDown,
                       .confirmed = letters[i] == 'c'});
  }
  return Quorum(results);
}

TEST(Quorum, DownTakesTwoConfirmationsAndAMajority) {
  for (const char* letters : {"cc", "ccu", "cccud"})
    EXPECT_TRUE(QuorumOf(letters).down()) << letters;
  for (const char* letters : {"", "c", "cdd", "ccuu", "ccud"})
    EXPECT_FALSE(QuorumOf(letters).down()) << letters;
}

TEST(Quorum, SeenTakesTwoAndWinsATie) {
  for (const char* letters : {"uu", "uucd"}) EXPECT_TRUE(QuorumOf(letters).seen()) << letters;
  for (const char* letters : {"", "u", "uuddd"}) EXPECT_FALSE(QuorumOf(letters).seen()) << letters;
}

TEST(Quorum, CountsOnlyItsContourAndAnIsolatedWitnessOnlyForWhatItReached) {
  const Witness home;
  const Witness abroad = {.contour = "isle"};
  EXPECT_EQ(CountedIn({{&abroad, CheckStatus::kUp}}, "").size(), 0);
  EXPECT_EQ(CountedIn({{&abroad, CheckStatus::kDown}}, "isle").size(), 1);
  EXPECT_EQ(
      CountedIn({{.witness = &home, .status = CheckStatus::kDown, .isolated = true}}, "").size(),
      0);
  EXPECT_EQ(
      CountedIn({{.witness = &home, .status = CheckStatus::kUp, .isolated = true}}, "").size(), 1);
}

}  // namespace
}  // namespace uptier
