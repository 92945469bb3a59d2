// The table, as a cache reads it.

#include "tests/fuzz/table_samples.h"

namespace uptier::table {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const string_view bytes(data, size);
  LastGoodCommit(bytes, {}).Find("sa.example");
  Snapshot{bytes, 0, 0, Load<uint32_t>(bytes, 0)}.Find("sa.example");

  // No fuzzer would guess a checksum, so the input also overwrites parts of a true table's records.
  auto records = SampleRecords();
  for (size_t i = 0; i + 3 <= size; i += 3) {
    std::string& value = records[static_cast<uint8_t>(data[i]) % records.size()].second;
    value[static_cast<uint8_t>(data[i + 1]) % value.size()] = data[i + 2];
  }
  TableImage image;
  for (const auto& [key, value] : records) image.Put(key, value);
  uptier_node* node = NodeOn(image.Commit());
  const std::array<uptier_field, 2> fields = {
      {{Text("Uptier-Site"), Text("a.example")}, {Text("Cache-Tag"), Text("t")}}};
  for (const bool from_peer : {false, true}) {
    AskEverything(node,
                  {from_peer, Text("a.example"), {}, {}, Text("GET"), Text("/a/b"), ListOf(fields)},
                  ListOf(fields));
  }
  const sockaddr_in6 address = {.sin6_family = AF_INET6};
  uptier_trusts(node, reinterpret_cast<const sockaddr*>(&address), Text("sin"));
  uptier_close(node);
  return 0;
}

}  // namespace uptier::table
