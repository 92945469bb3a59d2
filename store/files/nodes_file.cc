#include "store/files/nodes_file.h"

#include "base/format/csv.h"
#include "base/text.h"

namespace uptier {
namespace {

enum { kNodePop, kAddress, kNodePort, kNodeWeight, kNode };
constexpr CsvColumn kNodeColumns[] = {{.name = "pop", .alias = "colo"},
                                      {.name = "address", .alias = "ip"},
                                      {.name = "port", .optional = true},
                                      {.name = "weight", .optional = true},
                                      {.name = "node", .alias = "name", .optional = true}};

}  // namespace

absl::StatusOr<Nodes> ReadNodes(TextStream stream, const Inventory& pops) {
  ASSIGN_OR_RETURN(CsvReader csv, CsvReader::Open(std::move(stream), kNodeColumns));
  Nodes nodes;
  RETURN_IF_ERROR(csv.ForEachRow([&]() -> absl::Status {
    Node node = {.name = std::string(csv.Optional(kNode)),
                 .pop = std::string(csv[kNodePop]),
                 .from_file = true};
    ASSIGN_OR_RETURN(node.address, IpAddress::Parse(csv[kAddress]));
    ASSIGN_OR_RETURN(node.port, csv.WholeNumber(kNodePort, {1, UINT16_MAX}, node.port));
    ASSIGN_OR_RETURN(node.weight, csv.WholeNumber(kNodeWeight, {1, Node::kMaxWeight}, node.weight));
    ASSIGN_OR_RETURN(node, Normalize(std::move(node), pops));
    if (nodes.contains(node.name)) return BadInput("node ", Quote(node.name), " is repeated");
    return Enrol(std::move(node), nodes);
  }));
  return nodes;
}

}  // namespace uptier
