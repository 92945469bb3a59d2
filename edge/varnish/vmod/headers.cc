#include "edge/varnish/vmod/headers.h"

namespace uptier::vmod {

uptier_field FieldOf(string_view line) {
  const string_view name = line.substr(0, line.find(':'));
  const size_t first = line.find_first_not_of(" \t", name.size() + 1);
  return {Text(name), Text(line.substr(std::min(first, line.size())))};
}

FieldList FieldsOf(const http& message) {
  FieldList fields;
  fields.reserve(message.nhd);
  for (unsigned i = HTTP_HDR_FIRST; i < message.nhd; ++i) {
    const uptier_field field = FieldOf(View(message.hd[i]));
    if (!SameName(View(field.name), "Connection")) fields.push_back(field);
  }
  return fields;
}

FieldList FieldsOf(worker& thread, objcore& object) {
  constexpr size_t kUsualLines = 24;
  FieldList fields;
  fields.reserve(kUsualLines);
  for (const char* line = nullptr; HTTP_IterHdrPack(&thread, &object, &line) != 0;)
    fields.push_back(FieldOf(line));
  return fields;
}

string_view ValueOf(const http& message, string_view name) {
  for (unsigned i = HTTP_HDR_FIRST; i < message.nhd; ++i) {
    const string_view line = View(message.hd[i]);
    if (line.size() > name.size() && line[name.size()] == ':' &&
        SameName(line.substr(0, name.size()), name))
      return View(FieldOf(line).value);
  }
  return {};
}

void Add(http& message, string_view name, string_view value) {
  auto* line = static_cast<char*>(WS_Alloc(message.ws, name.size() + value.size() + sizeof(": ")));
  if (line == nullptr) return;
  char* end = line;
  for (const string_view part : {name, string_view(": "), value})
    end = std::ranges::copy(part, end).out;
  *end = '\0';
  http_SetHeader(&message, line);
}

void RemoveLine(http& message, unsigned index) {
  const int tag = int{message.logtag} + HTTP_HDR_UNSET - HTTP_HDR_METHOD;
  VSLbt(message.vsl, static_cast<VSL_tag_e>(tag), message.hd[index]);
  std::shift_left(message.hd + index, message.hd + message.nhd, 1);
  std::shift_left(message.hdf + index, message.hdf + message.nhd, 1);
  --message.nhd;
}

}  // namespace uptier::vmod
