// What a module reads from peers, clients and origins: a request's head, and then a reply's.

#include "tests/fuzz/table_samples.h"

namespace uptier::table {

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static uptier_node* const node = [] {
    TableImage image;
    for (const auto& [key, value] : SampleRecords()) image.Put(key, value);
    return NodeOn(image.Commit());
  }();
  const string_view bytes(data, size);
  std::vector<uptier_field> request_room(Head::MostFields(bytes));
  std::vector<uptier_field> reply_room(request_room.size());
  const Head request = Head::Split(bytes.substr(0, HeadSize(bytes)), request_room);
  const Head reply = Head::Split(bytes.substr(HeadSize(bytes)), reply_room);
  StatusOf(bytes.substr(HeadSize(bytes)));

  string_view line = request.first_line;
  uptier_arrival arrival = {.hostname = Text(ValueOf(request.fields, "Host")),
                            .method = Text(TakeItem(line, " ")),
                            .target = Text(TakeItem(line, " ")),
                            .fields = ListOf(request.fields)};
  for (const bool from_peer : {false, true}) {
    arrival.from_peer = from_peer;
    AskEverything(node, arrival, ListOf(reply.fields));
  }
  return 0;
}

}  // namespace uptier::table
