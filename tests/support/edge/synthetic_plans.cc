#include "tests/support/edge/synthetic_plans.h"

#include <gtest/gtest.h>

#include <vector>

#include "absl/strings/substitute.h"
#include "google/protobuf/text_format.h"

namespace uptier::edge {

const char kFleetText[] = R"(fleet { pop: "FRA"
  nodes { name: "fra-1" pop: "FRA" ip: "198.51.100.1" port: 7443 weight: 1 }
  nodes { name: "sin-1" pop: "SIN" ip: "198.51.100.2" port: 7443 weight: 1 }
  nodes { name: "hkg-1" pop: "HKG" ip: "198.51.100.3" port: 7443 weight: 1 }
  address_rules { own: "198.51.100.0/24" } })";

std::string SiteText(string_view zone, string_view rest) {
  return absl::Substitute(
      R"(sites { zone: "$0" hostname: "$0.example" host_header: "$0.example" $1 })", zone, rest);
}

void ParseText(const std::string& text, google::protobuf::Message& message) {
  EXPECT_TRUE(google::protobuf::TextFormat::ParseFromString(text, &message)) << text;
}

HeldPlan HeldPlanOf(const std::string& update) {
  HeldPlan plan;
  plan.Apply(FromText(update));
  return plan;
}

View ViewFrom(const std::string& sites) {
  Warnings warnings;
  View view = MakeView(HeldPlanOf(kFleetText + sites), "fra-1", /*bypassed=*/false, warnings);
  EXPECT_EQ(warnings.Lines(), std::vector<std::string>());
  return view;
}

}  // namespace uptier::edge
