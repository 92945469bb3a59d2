// Streams a long JSON array, one object on each line, so that grep and diff work on it.

#pragma once

#include <concepts>
#include <ostream>

#include "base/format/json_writer.h"

namespace uptier {

// Writes one array to a stream. Call Add for each object, and then Finish.
class JsonLines {
 public:
  explicit JsonLines(std::ostream& out) : out_(out) { out_ << '['; }

  void Add(const std::invocable<JsonWriter&> auto& write_fields) {
    JsonWriter json;
    json.Object([&] { write_fields(json); });
    out_ << (std::exchange(empty_, false) ? "\n" : ",\n") << json.text();
  }

  void Finish() { out_ << (empty_ ? "]" : "\n]"); }

 private:
  std::ostream& out_;
  bool empty_ = true;
};

}  // namespace uptier
