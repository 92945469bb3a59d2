#include "service/manifest/manifest_reader.h"

#include "absl/strings/str_replace.h"
#include "service/manifest/manifest_writer.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

absl::StatusOr<Manifest> ReadText(const std::string& text) {
  return ReadManifest(File(text, "m.toml"));
}

// Returns the manifest as it would be exported, or the error.
std::string Rewritten(const std::string& text) {
  const absl::StatusOr<Manifest> manifest = ReadText(text);
  if (!manifest.ok()) return ErrorOf(manifest);
  std::string written = ManifestHeading(manifest->scope);
  for (const ManifestEntry& entry : manifest->entries) written += ManifestTable(entry);
  return written;
}

constexpr char kEverySetting[] = R"(version = 1

[[node]]
name = "fra-1"
pop = "FRA"
address = "2001:db8::1"
port = 9443
weight = 3

[[origin]]
zone = "shop"
hostname = "*.shop.example"
members = ["192.0.2.7:80=3", "[2001:db8::7]:8443"]
standby = ["spare.shop.example:443"]
copies = ["isle=198.51.100.7:443=2"]
scheme = "https"
host_header = "back.shop.example"
sni = "tls.shop.example"
bucket_region = "aws:eu-west-1"
probe_path = "/ping"
bypass = ["/admin", "/cart"]
webhook = "https://hooks.shop.example/a\"b\\c\u0009"
auto_failback = true
timeout = "90s"
max_upload = "100MB"
path_prefix = "/bucket"
upper_tiers_only = true

[[hint]]
zone = "shop"
origin = "203.0.113.10"
region = "aws:ap-southeast-1"

[[pin]]
origin = "192.0.2.7"
primary = "FRA"

[[pin]]
region = "aws:us-east-1"
primary = "IAD"
fallback = "ORD"

[[drain]]
pop = "SIN"

[[drain]]
node = "fra-1"
)";

TEST(ManifestFileTest, EverySettingIsWrittenAsItWasRead) {
  EXPECT_EQ(Rewritten(kEverySetting), kEverySetting);
  const Registration origin = ReadText(kEverySetting).value().entries[1].registration();
  EXPECT_THAT(origin.members,
              testing::ElementsAre(Member{"192.0.2.7", 80, 3}, Member{"2001:db8::7", 8443},
                                   Member{"spare.shop.example", 443, 1, kStandbyGroup},
                                   Member{"198.51.100.7", 443, 2, {"isle"}}));
  EXPECT_EQ(origin.timeout_seconds, 90);
  EXPECT_EQ(origin.max_upload_bytes, 100'000'000);
}

TEST(ManifestFileTest, AFileSavedOnWindowsIsTheSame) {
  EXPECT_EQ(Rewritten("\uFEFF" + absl::StrReplaceAll(kEverySetting, {{"\n", "\r\n"}})),
            kEverySetting);
}

TEST(ManifestFileTest, SpellingsAndDefaultsHaveOneForm) {
  EXPECT_EQ(Rewritten(R"(version = 1
      hint = [{origin = "WWW.Shop.Example.", region = "Azure:West Europe"}]
      [[origin]]
      hostname = "WWW.Shop.Example"
      zone = "shop"
      members = "192.0.2.7"
      scheme = "HTTPS"
      sni = "www.shop.example"
      max_upload = "1024k"
      [[node]]
      pop = "FRA"
      address = "198.51.100.1"
      weight = 1)"),
            R"(version = 1

[[node]]
name = "198.51.100.1:7443"
pop = "FRA"
address = "198.51.100.1"

[[origin]]
zone = "shop"
hostname = "www.shop.example"
members = ["192.0.2.7:443"]
max_upload = "1MiB"

[[hint]]
origin = "www.shop.example"
region = "azure:westeurope"
)");
}

TEST(ManifestFileTest, AnErrorNamesItsLineAndCause) {
  const std::pair<std::string, std::string> cases[] = {
      {"[[drain]\n", "m.toml:2: "},
      {"[[drains]]\npop = 'A'", "m.toml:2: unknown setting \"drains\"; did you mean \"drain\"?"},
      {"[drain]\npop = 'A'", "m.toml:2: each drain is a table of its own, headed [[drain]]"},
      {"[[node]]\npop = 'A'\nwieght = 2", "m.toml:4: unknown setting \"wieght\"; did you mean"},
      {"[[node]]\npop = 'A'\nport = '80'", "m.toml:4: port: it must be a whole number"},
      {"[[node]]\npop = 'A'", "m.toml:2: node: address is missing"},
      {"[[node]]\npop = 'A'\naddress = '192.0.2.1'\nweight = 0", "weight 0 is not from 1 to 100"},
      {"\n[[drain]]\npop = 'A'\nnode = 'b'", "m.toml:3: drain: it needs either a pop or a node"},
      {"[[drain]]\npop = \"A\\nB\"", "is not a name"},
      {"[[hint]]\norigin = '192.0.2.1'\nregion = 'aws:x'", "m.toml:2: hint: zone is missing"},
      {"[[hint]]\norigin = 'a.example'\nregion = 'eu-west-1'", "is not VENDOR:REGION"},
      {"[[pin]]\nregion = 'aws:x'\nzone = 'z'\nprimary = 'A'", "a region's pin takes no zone"},
      {"[[pin]]\nregion = 'aws:x'", "pin: primary is missing"},
      {"[[origin]]\nzone = 'z'\nhostname = 'a.example'\nmembers = ['192.0.2.1=x']",
       "m.toml:2: origin: members: weight \"x\" is not a whole number"},
      {"[scope]\nzones = []", "m.toml:2: scope: a list is empty"},
      {"[scope]\nkinds = ['pins']", "\"pins\" is not a kind"},
      {"[scope]\nkinds = ['node']\nzones = ['z']", "nodes and drains belong to no zone"},
  };
  for (const auto& [text, error] : cases) EXPECT_ERROR(ReadText("version = 1\n" + text), error);
}

TEST(ManifestFileTest, TheVersionIsRequired) {
  EXPECT_ERROR(ReadText(""), "m.toml:1: a manifest begins with version = 1");
  EXPECT_ERROR(ReadText("version = '1'"), "m.toml:1: version: it must be a whole number");
  EXPECT_ERROR(ReadText("version = 2\n[[future]]"), "m.toml:1: this uptier reads only version 1");
}

TEST(ManifestFileTest, TheFirstTenFaultsAreListedByLine) {
  std::string text = "version = 1\n";
  for (int i = 0; i < 6; ++i) text += "[[drain]]\n[[node]]\n";
  const std::string error = ErrorOf(ReadText(text));
  EXPECT_THAT(error, testing::StartsWith("m.toml:2: drain: it needs either a pop or a node\n"
                                         "m.toml:3: node: pop is missing\n"));
  EXPECT_THAT(error, testing::EndsWith("m.toml:11: node: pop is missing\nand 2 more faults"));
}

}  // namespace
}  // namespace uptier
