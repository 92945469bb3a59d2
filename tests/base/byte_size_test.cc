#include "base/byte_size.h"

#include <utility>

#include "tests/support/matchers.h"

namespace uptier {
namespace {

TEST(ParseByteSize, ReadsDecimalAndBinaryUnits) {
  for (const auto& [text, bytes] : {std::pair<const char*, uint64_t>("1950", 1950),
                                    {"2B", 2},
                                    {"100MB", 100'000'000},
                                    {" 1.5 GiB ", 3 << 29},
                                    {"10m", 10 << 20},
                                    {"3kb", 3000}}) {
    EXPECT_EQ(ParseByteSize(text).value_or(0), bytes) << text;
  }
}

TEST(ParseByteSize, RefusesWhatItWouldHaveToGuess) {
  for (const char* text :
       {"", "0", "-1", "MB", "1,5MB", "10.000", "1E+08", "1 Mbit", "1.2.3k", "99999999999GB"})
    EXPECT_ERROR(ParseByteSize(text), "is not a size");
}

}  // namespace
}  // namespace uptier
