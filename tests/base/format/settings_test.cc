#include "base/format/settings.h"

#include "tests/support/matchers.h"

namespace uptier {
namespace {

class SettingsFormatTest : public testing::Test {
 protected:
  struct Peer {
    std::string name;
  };

  static std::vector<Setting> SettingsOf(Peer& peer) { return {{"", "name", &peer.name}}; }

  static absl::Status Check(Peer& peer, std::span<const Peer> earlier) {
    return !earlier.empty() && earlier.back().name == peer.name ? BadInput("repeated")
                                                                : absl::OkStatus();
  }

  int64_t count = 3;
  absl::Duration interval = absl::Minutes(1);
  Strings names;
  std::vector<Peer> peers;
  SettingsFormat format = {
      1,
      {{"", "count", &count}, {"poll", "interval", &interval}, {"poll", "names", &names}},
      {RepeatedTable::Of("peer", peers, SettingsOf, Check)}};
};

TEST_F(SettingsFormatTest, KeepsDefaultsAndTakesALoneStringForAList) {
  ASSERT_OK(format.Read("f", "[poll]\nnames = 'a'"));
  EXPECT_EQ(names, Strings{"a"});
  EXPECT_EQ(count, 3);
}

TEST_F(SettingsFormatTest, ReadsWhatItWrites) {
  peers = {{"a"}, {"b"}};
  const std::string text = format.Write();
  peers.clear();
  interval = absl::Hours(1);
  ASSERT_OK(format.Read("f", text));
  EXPECT_EQ(interval, absl::Minutes(1));
  ASSERT_EQ(peers.size(), 2);
  EXPECT_EQ(peers[1].name, "b");
}

TEST_F(SettingsFormatTest, NamesLineAndCause) {
  for (const auto& [text, words] :
       {std::pair("\ncount = 0", "f:2: count"),
        {"[poll]\ninterval = 5", "f:2: poll.interval"},
        {"[poll]\nnamse = 'a'", "mean \"poll.names\""},
        {"later = 1\nversion = 2", "only version 1"},
        {"\n\ncount =", "f:3:"},
        {"[[peer]]\nname = 'a'\n[[peer]]\nname = 'a'", "f:3: repeated"}}) {
    EXPECT_ERROR(format.Read("f", text), words);
  }
}

TEST_F(SettingsFormatTest, RefusesAKeyOfEndlessPartsButNotAsManyDotsInAString) {
  std::string key = "a";
  for (int i = 0; i < 100'000; ++i) key += ".a";
  EXPECT_ERROR(format.Read("f", "count = 1\n" + key + " = 1"), "f:2: a key has over");
  EXPECT_ERROR(format.Read("f", "[\"#\"." + key + "]"), "dotted parts");
  ASSERT_OK(format.Read("f", "poll.names = '" + key + "' # " + key));
}

}  // namespace
}  // namespace uptier
