// Prints the service's responses for a terminal.

#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "report/table.h"
#include "uptier/v1/upstream.pb.h"

namespace uptier {

// Returns the origin's upper tiers in words, as Describe in report/move_text.h does.
std::string DescribeTiers(const v1::Origin& origin);

// Prints the repeated message field `list` as a table, with a column for each field but
// `omitted`. In JSON, prints the whole of `response`.
void PrintList(const google::protobuf::Message& response, const std::string& list, Format format,
               string_view omitted = "");

}  // namespace uptier
