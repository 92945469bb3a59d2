#include "edge/table/http_head.h"

namespace uptier::table {
namespace {

// Like nginx, it takes a bare LF for the end of a line.
string_view TakeLine(string_view& bytes) {
  string_view line = bytes.substr(0, bytes.find('\n'));
  bytes.remove_prefix(std::min(line.size() + 1, bytes.size()));
  if (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

string_view Trimmed(string_view text) {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace

size_t HeadSize(string_view bytes) {
  for (size_t end = 0; (end = bytes.find('\n', end)) != string_view::npos;) {
    const string_view rest = bytes.substr(++end);
    if (rest.starts_with('\n')) return end + 1;
    if (rest.starts_with("\r\n")) return end + 2;
  }
  return 0;
}

int StatusOf(string_view head) {
  constexpr string_view kShortest = "HTTP/1.1 200\n";
  if (head.size() < kShortest.size() || !IsAnyOf(head.substr(0, 9), {"HTTP/1.1 ", "HTTP/1.0 "}) ||
      !head.starts_with("HTTP") || string_view(" \r\n").find(head[12]) == string_view::npos)
    return 0;
  const auto status = static_cast<int>(ParseNumber(head.substr(9, 3)).value_or(0));
  return status >= 100 ? status : 0;
}

size_t Head::MostFields(string_view head) {
  size_t lines = 0;
  for (size_t end = 0; (end = head.find('\n', end)) != string_view::npos; ++end) ++lines;
  return lines;
}

Head Head::Split(string_view head, std::span<uptier_field> room) {
  const string_view first_line = TakeLine(head);
  size_t count = 0;
  for (string_view line; count < room.size() && !(line = TakeLine(head)).empty(); ++count) {
    const string_view name = line.substr(0, line.find(':'));
    room[count] = {Text(name), Text(Trimmed(line.substr(std::min(name.size() + 1, line.size()))))};
  }
  return {first_line, room.first(count)};
}

}  // namespace uptier::table
