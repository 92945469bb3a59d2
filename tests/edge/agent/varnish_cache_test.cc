#include <memory>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/os/files.h"
#include "edge/agent/cache.h"
#include "tests/support/matchers.h"

namespace uptier::edge {
namespace {

using testing::IsEmpty;
using testing::SizeIs;

// Returns a cache whose `varnishadm` is the shell `script`, in which $3 is the command.
std::unique_ptr<Cache> VarnishWith(const std::string& script) {
  return MakeVarnish({.varnishadm = {"sh", "-c", script, "varnishadm"}});
}

TEST(VarnishCache, IsUnavailableWhileItIsStoppedOrDoesNotIncludeTheFiles) {
  for (const auto& [script, words] : {std::pair("false", "running"), {"true", "not include"}}) {
    const absl::Status status = VarnishWith(script)->Reload();
    EXPECT_TRUE(absl::IsUnavailable(status)) << status;
    EXPECT_ERROR(status, words);
  }
}

TEST(VarnishCache, AReloadDiscardsOnlyItsOwnUnusedVcls) {
  const ScratchFolder scratch = ScratchFolder::MakeIn(testing::TempDir()).value();
  const Path discarded = scratch.path() / "discarded";
  const std::unique_ptr<Cache> varnish = VarnishWith(absl::StrCat(R"(case $3 in
      backend.list) echo 'uptier_2.uptier_version_abc probe' ;;
      vcl.list) printf 'available 0 boot\navailable 0 uptier_1\nactive 0 uptier_2\n' ;;
      vcl.discard) echo $4 >>')",
                                                                  discarded.string(), "' ;; esac"));
  ASSERT_OK(varnish->Reload());
  EXPECT_EQ(ReadFile(discarded).value_or(""), "uptier_1\n");
  EXPECT_EQ(varnish->RunningVersion(), "abc");
}

TEST(VarnishCache, WarnsIfThereIsNoListenerForPeers) {
  EXPECT_THAT(VarnishWith("echo a0 :: 80")->FindConfigWarnings({})->notes, SizeIs(1));
  EXPECT_THAT(VarnishWith("echo tier :: 7443")->FindConfigWarnings({})->notes, IsEmpty());
}

}  // namespace
}  // namespace uptier::edge
