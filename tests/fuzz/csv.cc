// Every kind of CSV file, and PoPs in JSON. Each reader passes over a file that lacks its columns.

#include "ipranges/feeds/catalogue_file.h"
#include "store/files/hints_file.h"
#include "store/files/input_files.h"
#include "store/files/nodes_file.h"
#include "store/files/origins_file.h"
#include "store/files/weights_file.h"
#include "tests/fuzz/probes.h"

namespace uptier::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const Catalogue catalogue = LoadCatalogue({}).value();
  const string_view bytes(data, size);
  ReadInventory(Stream(bytes)).IgnoreError();
  ReadHints(Stream(bytes), catalogue).IgnoreError();
  ReadNodes(Stream(bytes), Pops()).IgnoreError();
  ReadOrigins(Stream(bytes), catalogue).IgnoreError();
  Warnings warnings;
  ReadWeights(Stream(bytes), warnings).IgnoreError();
  ReadRegions(Stream(bytes)).IgnoreError();
  PlanFromProbes(bytes);
  return 0;
}

}  // namespace uptier::fuzz
