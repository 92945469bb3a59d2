// Results of RIPE Atlas and Prometheus, lists of probes, and the output of fping and ping.

#include "tests/fuzz/probes.h"

#include "probes/formats/probe_formats.h"

namespace uptier::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  PlanFromProbes({data, size});
  ReadAtlasProbes(Stream({data, size})).IgnoreError();
  return 0;
}

}  // namespace uptier::fuzz
