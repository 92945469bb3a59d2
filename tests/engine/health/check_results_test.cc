#include "engine/health/check_results.h"

#include <string>
#include <utility>
#include <vector>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class CheckResultsTest : public testing::Test {
 protected:
  void Note(int64_t second, CheckStatus status, const std::string& node = "fra-1") {
    const CheckResult result = {PopSubject("iad"), status};
    results.Note({"fra", node}, {&result, 1}, false, absl::FromUnixSeconds(second));
  }

  std::vector<MergedResult> Merged() const {
    return results.MergedOn(PopSubject("iad"), witnesses_);
  }

  CheckResults results;

 private:
  const WitnessSet witnesses_ = {{"fra", Witness{"FRA"}}};
};

TEST_F(CheckResultsTest, ASecondFailureConfirmsUnlessItComesTooSoon) {
  Note(0, CheckStatus::kDown);
  Note(1, CheckStatus::kDown);
  EXPECT_FALSE(Merged().at(0).confirmed);
  Note(15, CheckStatus::kDown);
  EXPECT_TRUE(Merged().at(0).confirmed);
}

TEST_F(CheckResultsTest, APopTakesTheBestOfItsNodesResults) {
  Note(0, CheckStatus::kDown, "fra-1");
  Note(0, CheckStatus::kUp, "fra-2");
  Note(0, CheckStatus::kDown, "fra-3");
  ASSERT_EQ(Merged().size(), 1);
  EXPECT_TRUE(Merged()[0].up());
  EXPECT_EQ(results.Present().size(), 3);
}

TEST_F(CheckResultsTest, AResultThatWasOvertakenIsIgnored) {
  Note(15, CheckStatus::kUp);
  Note(0, CheckStatus::kDown);
  EXPECT_TRUE(Merged().at(0).up());
}

TEST_F(CheckResultsTest, ExpiresWhatIsTooOldOrInTheFuture) {
  for (const auto& [second, left] : {std::pair(137, 1), {138, 0}, {99, 0}}) {
    Note(100, CheckStatus::kUp);
    results.Expire(absl::FromUnixSeconds(second));
    EXPECT_EQ(Merged().size(), left) << second;
    EXPECT_EQ(results.Present().size(), left) << second;
  }
}

TEST(CheckResults, AnIsolatedNodeDoesNotSpeakForAPopThatHasOthers) {
  const WitnessSet witnesses = {{"fra", {"FRA"}}};
  CheckResults results;
  results.Note({"fra", "a"}, std::vector<CheckResult>{{"pop iad", CheckStatus::kDown}}, true,
               absl::UnixEpoch());
  EXPECT_EQ(results.MergedOn("pop iad", witnesses).size(), 1);
  results.Note({"fra", "b"}, {}, false, absl::UnixEpoch());
  EXPECT_EQ(results.MergedOn("pop iad", witnesses).size(), 0);
}

}  // namespace
}  // namespace uptier
