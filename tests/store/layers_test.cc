#include "store/layers.h"

#include <string>
#include <vector>

#include "store/blobs.h"
#include "store/history.h"
#include "tests/store/tables_fixture.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

class LayersTest : public TablesTest {
 protected:
  // Stores a value of 1,000 addresses as two layers, or as one if only its change is wanted.
  absl::StatusOr<std::string> Put(const std::string& text, const std::string& base,
                                  size_t changed) {
    return PutLayers(*store, 1000, {base, std::vector<IpAddress>(changed)},
                     [&](const AddressFilter& only, LayerSink sink) {
                       if (!only) RETURN_IF_ERROR(sink({"whole"}));
                       return sink({text});
                     });
  }

  // Returns the parts of all of a value's layers, or the error.
  std::vector<std::string> Read(const std::string& digest) {
    std::vector<std::string> parts;
    const absl::Status status =
        ReadLayers(*store, ListLayers(*store, digest).value(), 0, [&](const Blob& layer) {
          parts.insert(parts.end(), layer.begin(), layer.end());
          return absl::OkStatus();
        });
    return status.ok() ? parts : std::vector{std::string(status.message())};
  }
};

TEST_F(LayersTest, ChangesPileUpUntilTheyCostHalfTheValue) {
  const std::string second = Put("b", Put("a", "", 0).value(), 200).value();
  EXPECT_THAT(Read(second), testing::ElementsAre("whole", "a", "b"));
  EXPECT_THAT(Read(Put("c", second, 100).value()), testing::ElementsAre("whole", "a", "b", "c"));
  EXPECT_THAT(Read(Put("c", second, 101).value()), testing::ElementsAre("whole", "c"));
}

TEST_F(LayersTest, ABlobOfAnEarlierReleaseIsAWholeValue) {
  const std::string old = PutBlob(*store, {"old"}).value();
  EXPECT_THAT(Read(old), testing::ElementsAre("old"));
  EXPECT_THAT(Read(Put("a", old, 1).value()), testing::ElementsAre("whole", "a"));
}

TEST_F(LayersTest, ASweepKeepsTheChainsOfWhatIsKeptOrNamedByAVersion) {
  const std::string first = Put("a", "", 0).value();
  const std::string kept = Put("b", first, 1).value();
  const std::string named = Put("d", Put("c", first, 1).value(), 1).value();
  Put("f", Put("e", kept, 1).value(), 1).value();
  ASSERT_OK(AddVersion(*db, {.version = 1, .digests = {.aggregate = named}}));
  ASSERT_OK(SweepBlobs(*store, {kept}));
  EXPECT_THAT(Read(kept), testing::ElementsAre("whole", "a", "b"));
  EXPECT_THAT(Read(named), testing::ElementsAre("whole", "a", "c", "d"));
  EXPECT_EQ(db->QueryInt("SELECT count(*) FROM layers").value(), 5);
  EXPECT_EQ(db->QueryInt("SELECT count(DISTINCT digest) FROM blobs").value(), 5);
}

TEST_F(LayersTest, AChangeIsRefusedIfItsBaseHasJustBeenSwept) {
  const auto encode = [&](const AddressFilter&, LayerSink sink) {
    RETURN_IF_ERROR(SweepBlobs(*store, {}));
    return sink({"b"});
  };
  EXPECT_TRUE(absl::IsAborted(PutLayers(*store, 1000, {Put("a", "", 0).value()}, encode).status()));
}

TEST_F(LayersTest, AChainThatSkipsALayerIsDamaged) {
  const std::string first = Put("a", "", 0).value();
  const std::string last = Put("c", Put("b", first, 1).value(), 1).value();
  ASSERT_OK(db->Run("UPDATE layers SET base = ? WHERE digest = ?", {first, last}));
  EXPECT_THAT(Read(last), testing::ElementsAre(testing::HasSubstr("damaged")));
}

}  // namespace
}  // namespace uptier
