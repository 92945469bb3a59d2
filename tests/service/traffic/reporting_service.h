// The fixture of the tests of traffic: a running service with three nodes and two zones.

#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "service/app/service.h"
#include "tests/support/matchers.h"
#include "tests/support/service/test_service.h"

namespace uptier {

class TrafficTest : public testing::Test {
 protected:
  static constexpr char kShop[] = "www.shop.example";
  static constexpr char kBlog[] = "www.blog.example";

  TrafficTest() {
    service.config.files.nodes = service.Write(
        "nodes.csv",
        "node,pop,address\nfra-1,FRA,10.0.0.1\nsin-1,SIN,10.0.0.2\niad-1,IAD,10.0.0.3\n");
    service.Start();
    Register("shop", kShop);
    Register("blog", kBlog);
  }

  void Register(string_view zone, string_view hostname) const {
    service.Ok(absl::Substitute("PUT /v1/zones/$0/origins/$1", zone, hostname),
               R"({"members": [{"name": "192.0.2.7"}]})");
  }

  // Returns a row of a report. `more` has further fields, each after a comma.
  static std::string Counted(string_view hostname, string_view event, string_view result,
                             uint64_t count, string_view more = "") {
    return absl::Substitute(R"({"hostname": "$0", "event": "$1", "result": "$2", "count": "$3"$4})",
                            hostname, event, result, count, more);
  }
  static std::string Hits(string_view hostname, uint64_t count) {
    return Counted(hostname, "client", "hit", count);
  }

  static std::string Batch(string_view node, int number, const std::vector<std::string>& rows,
                           string_view series = "a", int age_seconds = 0) {
    return absl::Substitute(
        R"({"node": "$0", "batch": $1, "rows": [$2], "series": "$3", "age_seconds": $4})", node,
        number, absl::StrJoin(rows, ","), series, age_seconds);
  }

  // Sends the node's next batch.
  JsonReply Report(string_view node, const std::vector<std::string>& rows, int age_seconds = 0) {
    return service.Ok("POST /v1/traffic", Batch(node, ++last_batch, rows, "a", age_seconds));
  }

  // Lets the reports be rolled up, and then asks.
  JsonReply Traffic(string_view query = "", string_view token = kAdminToken) {
    service.Pass(absl::Seconds(2));
    return service.Ok(absl::StrCat("GET /v1/traffic?", query), "", token);
  }

  Store& store() { return service.service().store(); }
  int64_t Number(string_view sql) {
    return store().Read([&](Database& db) { return db.QueryInt(sql); }).value();
  }

  SimulatedClock clock;
  TestService service{clock};
  int last_batch = 0;
};

}  // namespace uptier
