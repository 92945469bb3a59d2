// Shorthand that every unit test uses.

#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "base/format/text_stream.h"
#include "base/ip.h"
#include "base/status.h"

namespace uptier {

inline const absl::Status& StatusOf(const absl::Status& status) { return status; }

template <typename T>
const absl::Status& StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

// The message of a Status or StatusOr, which is "" if it is OK.
std::string ErrorOf(const auto& result) { return std::string(StatusOf(result).message()); }

inline TextStream File(std::string text, std::string name = "f.csv") {
  return TextStream::FromBytes(std::move(name), std::move(text), size_t{16} << 20);
}

inline IpAddress Ip(string_view text) { return IpAddress::Parse(text).value(); }

}  // namespace uptier

#define EXPECT_ERROR(result, text) \
  EXPECT_THAT(::uptier::ErrorOf(result), ::testing::HasSubstr(text))
#define ASSERT_OK(result) ASSERT_EQ(::uptier::StatusOf(result), absl::OkStatus())
