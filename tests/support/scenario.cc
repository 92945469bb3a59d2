#include "tests/support/scenario.h"

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "ipranges/feeds/merge.h"
#include "probes/formats/probe_file.h"
#include "store/files/hints_file.h"
#include "store/files/inventory_file.h"
#include "tests/support/matchers.h"

namespace uptier {
namespace {

std::string Summarize(Basis basis, const UpperTiers& tiers, const Inventory& pops) {
  std::string text(Name(basis));
  if (tiers.primary != kNoPop) {
    absl::StrAppend(&text, " ", pops.NameOf(tiers.primary), " ",
                    tiers.fallback == kNoPop ? "-" : pops.NameOf(tiers.fallback));
  }
  for (const PopId pop : tiers.spread) absl::StrAppend(&text, " ", pops.NameOf(pop));
  return text;
}

}  // namespace

const char kTestFleet[] = R"(pop,latitude,longitude,tier,facility,ipv6
FRA,50.11,8.68,1
HKG,22.32,114.17,2
IAD,39.04,-77.49,1,ashburn
IAD2,39.04,-77.49,2,ashburn
JNB,-26.2,28.05,3
NRT,35.68,139.65,1,,no
ORD,41.88,-87.63,1
SIN,1.35,103.82,1
)";

const char kTestRanges[] = R"({"syncToken": "1", "prefixes": [
  {"ip_prefix": "198.18.0.0/17", "region": "us-east-1"},
  {"ip_prefix": "198.18.128.0/17", "region": "ap-southeast-1"},
  {"ip_prefix": "198.19.0.0/16", "region": "xx-nowhere-1"},
  {"ip_prefix": "203.0.113.0/24", "region": "GLOBAL"}],
  "ipv6_prefixes": [{"ipv6_prefix": "2001:db8::/32", "region": "us-east-1"}]})";

Scenario& Scenario::Probe(string_view target, string_view round_trips, string_view rest) {
  for (const string_view pair : absl::StrSplit(round_trips, ' ')) {
    absl::StrAppend(&probes, absl::StrReplaceAll(pair, {{"=", absl::StrCat(",", target, ",")}}),
                    ",", rest, "\n");
  }
  return *this;
}

Plan Scenario::Build() const {
  Warnings warnings;
  auto inventory = std::make_shared<const Inventory>(ReadInventory(File(pops)).value());
  const Feed feed = ReadFeed(File(kTestRanges), "", warnings).value();
  auto ranges =
      std::make_shared<const RangeTable>(MergeFeeds(Catalogue::BuiltIn(), {&feed, 1}, warnings));
  SampleWindow window;
  absl::Time now;
  if (!probes.empty()) {
    now = ReadProbes(File("pop,target,rtt_ms,time,zone,ttfb_ms\n" + probes), *inventory, window,
                     warnings)
              .value();
  }
  EXPECT_THAT(warnings.Lines(), testing::IsEmpty());

  Overrides overrides = {
      ReadHints(File("zone,origin_ip,vendor,region\n" + hints), ranges->catalogue()).value()};
  for (const std::string& name : down) overrides.down.push_back(inventory->Require(name).value());
  if (add_overrides) add_overrides(overrides, *inventory);
  return {std::make_shared<const Measurements>(inventory, ranges, window.Summarize(now)),
          overrides};
}

std::string Summary(const Plan& plan, string_view ip, string_view zone) {
  const Decision decision = plan.Decide(OriginId::Parse(ip, zone).value());
  return Summarize(decision.basis, decision.tiers, plan.pops());
}

std::string RegionSummary(const Plan& plan, string_view region) {
  const RegionDecision& decision = plan.ForRegion(plan.catalogue().Find(region));
  return Summarize(decision.basis, decision.tiers, plan.pops());
}

std::vector<std::string> SuspectNames(const Plan& plan) {
  std::vector<std::string> names;
  for (const Suspect& suspect : plan.measurements().vetting().suspects) {
    names.push_back(plan.pops()[suspect.pop].name);
  }
  return names;
}

}  // namespace uptier
