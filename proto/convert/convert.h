// The engine's results as messages of package uptier.v1.

#pragma once

#include <google/protobuf/timestamp.pb.h>

#include "engine/explain/explanation.h"
#include "engine/plan/plan.h"
#include "uptier/v1/hints.pb.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier {

// Unless `edge` is kNoPop, the upper tiers are that PoP's, and its route is set.
v1::Origin ToProto(const Decision& decision, const Plan& plan, PopId edge);
// As Watch sends it: with no evidence, and with no ip for AnyAddress().
v1::Origin EntryToProto(const OriginId& entry, const Plan& plan, PopId edge);
v1::Region RegionToProto(RegionId region, const Plan& plan, PopId edge);
v1::ExplainResponse ToProto(const Explanation& why, const Plan& plan, PopId edge);

v1::Hint HintToProto(const OriginId& origin, const std::string& region_name);

v1::Place ToProto(const Location& location);

// To the second.
google::protobuf::Timestamp ToProto(absl::Time time);
absl::Time FromProto(const google::protobuf::Timestamp& time);

// With every field, under its name in the .proto file.
std::string MessageToJson(const google::protobuf::Message& message);

}  // namespace uptier
