#include "cli/message_output.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/reflection.h>
#include <google/protobuf/text_format.h>

#include <iostream>

#include "base/timestamp.h"
#include "proto/convert/convert.h"
#include "report/move_text.h"

namespace uptier {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Returns one field of `row` as text. The only messages inside a row are times.
std::string Cell(const Message& row, const FieldDescriptor& field) {
  const google::protobuf::Reflection& reflection = *row.GetReflection();
  if (field.type() == FieldDescriptor::TYPE_STRING) return reflection.GetString(row, &field);
  if (field.type() == FieldDescriptor::TYPE_MESSAGE) {
    const auto* time =
        dynamic_cast<const google::protobuf::Timestamp*>(&reflection.GetMessage(row, &field));
    return time != nullptr && reflection.HasField(row, &field) ? FormatTimestamp(FromProto(*time))
                                                               : "";
  }
  std::string text;
  google::protobuf::TextFormat::PrintFieldValueToString(row, &field, -1, &text);
  return text;
}

}  // namespace

std::string DescribeTiers(const v1::Origin& origin) {
  return Describe(NamedTiers{
      origin.primary(), origin.fallback(), {origin.spread().begin(), origin.spread().end()}});
}

void PrintList(const Message& response, const std::string& list, Format format,
               string_view omitted) {
  if (format == Format::kJson) {
    std::cout << MessageToJson(response) << '\n';
    return;
  }
  const FieldDescriptor* rows = response.GetDescriptor()->FindFieldByName(list);
  const google::protobuf::Descriptor& type = *rows->message_type();
  std::vector<const FieldDescriptor*> columns;
  std::vector<string_view> header;
  for (int i = 0; i < type.field_count(); ++i) {
    if (type.field(i)->name() == omitted) continue;
    columns.push_back(type.field(i));
    header.push_back(type.field(i)->name());
  }
  Table table(std::cout, format, header);
  for (const Message& row :
       response.GetReflection()->GetRepeatedFieldRef<Message>(response, rows)) {
    std::vector<std::string> cells(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) cells[i] = Cell(row, *columns[i]);
    table.Add({cells.begin(), cells.end()});
  }
  table.Finish();
}

}  // namespace uptier
