// The agent's saved plan, and all that is made from one.

#include <fstream>

#include "base/os/digest.h"
#include "edge/held_plan.h"
#include "edge/nginx/nginx.h"
#include "edge/route_table.h"
#include "edge/varnish/varnish.h"
#include "tests/fuzz/fuzz.h"

namespace uptier::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const string_view bytes(data, size);
  // As the whole file, then as the body under a true digest, which no fuzzer would guess.
  for (const std::string& head : {std::string(), "uptier-plan 1\n" + Sha256(bytes) + "\n"}) {
    std::ofstream(Scratch() / "plan") << head << bytes;
    const absl::StatusOr<edge::HeldPlan> plan = edge::LoadSavedPlan(Scratch() / "plan", "SYD");
    if (!plan.ok()) continue;
    edge::RouteTable().With(plan->Snapshot(), {}).Route("shop", string_view("www.shop.example"));
    Warnings warnings;
    const edge::View view = edge::MakeView(*plan, "syd-1", /*bypassed=*/false, warnings);
    edge::RenderNginx(view, {});
    edge::RenderVarnish(view, {}, warnings);
  }
  return 0;
}

}  // namespace uptier::fuzz
