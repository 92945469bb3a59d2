// A node of the library, on a table that the agent's own code publishes from a synthetic plan.

#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "edge/agent/table_publisher.h"
#include "edge/table/fields.h"
#include "gmock/gmock.h"
#include "tests/support/edge/synthetic_plans.h"

namespace uptier::table {

using Lines = std::vector<std::pair<std::string, std::string>>;
using RequestPointer = std::unique_ptr<uptier_request, decltype(&uptier_end)>;

// Makes the C form of `lines`, which must outlive it.
class FieldList {
 public:
  explicit FieldList(const Lines& lines) {
    for (const auto& [name, value] : lines) fields_.push_back({Text(name), Text(value)});
  }
  uptier_fields get() const { return ListOf(fields_); }

 private:
  std::vector<uptier_field> fields_;
};

inline Lines LinesOf(uptier_fields fields) {
  Lines lines;
  for (const uptier_field& field : View(fields))
    lines.emplace_back(View(field.name), View(field.value));
  return lines;
}

inline constexpr char kSin[] = "198.51.100.2:7443";
inline constexpr char kHkg[] = "198.51.100.3:7443";
inline constexpr char kAtOrigin[] = "203.0.113.7:80";
inline constexpr char kOriginServer[] = " servers { ip: '203.0.113.7' port: 80 weight: 1 } ";

inline std::string EndpointOf(const uptier_hop* hop) {
  return hop == nullptr ? "none" : std::string(View(hop->endpoint));
}

// By default it is fra-1, of kFleetText.
class TestNode {
 public:
  static inline int64_t now_ms = 0;

  explicit TestNode(const std::string& sites = "", uptier_settings settings = {.tier_tls = true},
                    const std::string& name = "fra-1", const std::string& fleet = edge::kFleetText)
      : publisher_(folder_.path(), name) {
    settings.state = Text(folder_.path().native());
    settings.origin_timeout_ms = 40'000;
    settings.now_ms = [] { return now_ms; };
    node_.reset(uptier_open(&settings));
    Publish("snapshot: true " + fleet + sites);
  }

  void Publish(const std::string& text) {
    v1::WatchResponse update = edge::FromText(text);
    update.set_plan_version(plan_.version + 1);
    plan_.Apply(update);
    Warnings warnings;
    publisher_.Apply(plan_, update, warnings);
  }

  uptier_node* get() const { return node_.get(); }
  const Path& folder() const { return folder_.path(); }

  RequestPointer Begin(string_view target = "/a", const Lines& lines = {},
                       string_view method = "GET", string_view hostname = "shop.example") const {
    return Arrive(
        {false, Text(hostname), Text("https"), Text("192.0.2.99"), Text(method), Text(target)},
        lines);
  }

  RequestPointer BeginFromPeer(const Lines& lines) const {
    return Arrive({.from_peer = true, .method = Text("GET"), .target = Text("/a")}, lines);
  }

 private:
  RequestPointer Arrive(uptier_arrival arrival, const Lines& lines) const {
    const FieldList fields(lines);
    arrival.fields = fields.get();
    return {uptier_begin(get(), &arrival), uptier_end};
  }

  const ScratchFolder folder_ = ScratchFolder::MakeIn(testing::TempDir()).value();
  edge::HeldPlan plan_;
  edge::TablePublisher publisher_;
  std::unique_ptr<uptier_node, decltype(&uptier_close)> node_{nullptr, uptier_close};
};

inline const uptier_hop* FirstHop(const RequestPointer& request, uptier_miss miss = {}) {
  if (miss.url.size == 0) miss.url = request->target;
  return uptier_first_hop(request.get(), &miss);
}

// Returns every hop, if each ends in `outcome`.
inline std::vector<std::string> Hops(const RequestPointer& request, uptier_outcome outcome,
                                     uptier_miss miss = {}) {
  std::vector<std::string> hops;
  for (const uptier_hop* hop = FirstHop(request, miss); hop != nullptr;
       hop = uptier_next_hop(request.get(), outcome))
    hops.push_back(EndpointOf(hop));
  return hops;
}

// Returns the lines that go to the request's current hop.
inline Lines Forward(const RequestPointer& request, const Lines& lines = {}) {
  return LinesOf(uptier_forward(request.get(), request->target, FieldList(lines).get()).fields);
}

}  // namespace uptier::table
