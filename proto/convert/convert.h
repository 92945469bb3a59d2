// Converts the engine's results to messages of package uptier.v1. The messages keep released names:
// `sites` for anycast instances, `standings` for PoPs' latencies, and `obstacle` for why a PoP is
// ineligible.

#pragma once

#include <google/protobuf/timestamp.pb.h>

#include "engine/explain/explanation.h"
#include "engine/plan/plan.h"
#include "uptier/v1/hints.pb.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier {

// Returns `decision` as a message. Unless `edge` is kNoPop, the upper tiers are that PoP's, and its
// route is set.
v1::Origin ToProto(const Decision& decision, const Plan& plan, PopId edge);
// Returns an address entry as Watch sends it: with no evidence, and with no ip for AnyAddress().
v1::Origin EntryToProto(const OriginId& entry, const Plan& plan, PopId edge);
v1::Region RegionToProto(RegionId region, const Plan& plan, PopId edge);
v1::ExplainResponse ToProto(const Explanation& why, const Plan& plan, PopId edge);

v1::Hint HintToProto(const OriginId& origin, const std::string& region_name);

v1::Place ToProto(const Location& location);

// Returns `time` rounded down to the second.
google::protobuf::Timestamp ToProto(absl::Time time);
absl::Time FromProto(const google::protobuf::Timestamp& time);

// Returns `message` as JSON, with default values included and fields named as in the .proto file.
std::string MessageToJson(const google::protobuf::Message& message);

}  // namespace uptier
