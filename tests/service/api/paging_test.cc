#include "service/api/paging.h"

#include <numeric>

#include "tests/support/matchers.h"
#include "uptier/v1/hints.pb.h"

namespace uptier {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<int> PageOfNumbers(size_t count, uint32_t page, uint32_t per_page) {
  std::vector<int> all(count);
  std::iota(all.begin(), all.end(), 1);
  v1::ListHintsRequest request;
  request.set_page(page);
  request.set_per_page(per_page);
  const std::span<const int> part = api::PageOf(all, request);
  return {part.begin(), part.end()};
}

TEST(Paging, PagesCountFromOneAndEndWithTheList) {
  EXPECT_THAT(PageOfNumbers(5, 0, 2), ElementsAre(1, 2));
  EXPECT_THAT(PageOfNumbers(5, 1, 2), ElementsAre(1, 2));
  EXPECT_THAT(PageOfNumbers(5, 3, 2), ElementsAre(5));
  EXPECT_THAT(PageOfNumbers(5, 4, 2), IsEmpty());
  EXPECT_THAT(PageOfNumbers(5, UINT32_MAX, UINT32_MAX), IsEmpty());
}

TEST(Paging, APageHoldsAtMostTenThousand) {
  EXPECT_THAT(PageOfNumbers(10'001, 2, 0), ElementsAre(10'001));
  EXPECT_THAT(PageOfNumbers(10'001, 2, 20'000), ElementsAre(10'001));
}

}  // namespace
}  // namespace uptier
