// The fixture that reads one range file, and looks addresses up in the result.

#pragma once

#include <string>

#include "absl/strings/str_join.h"
#include "ipranges/feeds/feed.h"
#include "ipranges/feeds/merge.h"
#include "tests/support/matchers.h"

namespace uptier {

class FeedTest : public testing::Test {
 protected:
  absl::StatusOr<Feed> Read(const std::string& text, string_view vendor = "") {
    return ReadFeed(File(text, "feed.txt"), vendor, warnings_);
  }

  void Load(const std::string& text, string_view vendor = "") {
    const Feed feed = Read(text, vendor).value();
    table_ = MergeFeeds(Catalogue::BuiltIn(), {&feed, 1}, warnings_);
  }

  std::string Lookup(string_view ip) const {
    const Range* range = table_.Find(Ip(ip));
    if (range == nullptr) return "none";
    return range->front_door() ? "front door" : table_.catalogue()[range->region].name;
  }

  std::string CityOf(string_view ip) const {
    return table_.catalogue()[table_.Find(Ip(ip))->region].city;
  }
  std::string Warned() const { return absl::StrJoin(warnings_.Lines(), "\n"); }

 private:
  Warnings warnings_;
  RangeTable table_{{}, {}};
};

}  // namespace uptier
