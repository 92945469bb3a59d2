// A JSON file of probes is a list of *records*, each a result of RIPE Atlas or a series of
// Prometheus. This is what the readers of the two share.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"
#include "base/format/json_reader.h"
#include "probes/formats/probe_formats.h"

namespace uptier {

using RecordSink = absl::FunctionRef<void(const absl::StatusOr<const JsonValue*>&, size_t line)>;

// Calls `visit` on each record, and with an error on each line that is not JSON. The file has one
// document, or one on each line. A document is a record, an array of them, or an API's reply that
// holds such an array.
absl::Status ForEachRecord(TextStream& stream, RecordSink visit);

// Returns a string's text or a number's digits, and "" for anything else or null.
std::string TextOf(const JsonValue* value);

// What the reader of a record needs besides the record.
struct RecordContext {
  const Inventory& pops;
  PopId pop_of_file;  // Or kNoPop.
  size_t line;
  RowTally& tally;
  SampleSink take;
};

// Each Read function counts what it uses and skips in the context's tally.

bool IsAtlasPing(const JsonValue& record);
void ReadAtlasPing(const JsonValue& result, const RecordContext& context);

bool IsPrometheusSeries(const JsonValue& record);
void ReadPrometheusSeries(const JsonValue& series, const RecordContext& context);

// Returns the error that `record` reports, if it is a reply of Prometheus with no list of series.
std::optional<absl::Status> PrometheusProblem(const JsonValue& record);

}  // namespace uptier
