#include "probes/formats/json_probes.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "base/format/csv_record.h"
#include "base/text.h"

namespace uptier {
namespace {

// Visits the records of a document that has `lines_before` lines before it in its file.
void VisitDocument(const JsonDocument& document, size_t lines_before, RecordSink visit) {
  const JsonValue* list = &document.root();
  for (const char* wrapper : {"objects", "results"}) {  // Of Atlas's daily archive, and its API.
    if (const JsonValue* inside = FindMember(document.root(), wrapper)) list = inside;
  }
  if (const JsonValue* data = FindMember(document.root(), "data")) {  // Of Prometheus.
    const std::span<const JsonValue> series = ArrayMember(*data, "result");
    if (!series.empty() && series.front().IsObject()) list = FindMember(*data, "result");
  }
  for (const JsonValue& record :
       list->IsArray() ? std::span(list->Begin(), list->End()) : std::span(list, 1))
    visit(&record, lines_before + document.LineOf(record));
}

bool IsWholeDocument(string_view line) {
  return (absl::StartsWith(line, "{") || absl::StartsWith(line, "[{")) &&
         JsonDocument::Parse("", line).ok();
}

// Returns whether `text`, which is not one document, has one on each line, some perhaps broken.
bool HasDocumentsOnLines(string_view text) {
  const string_view first = Trim(TakeLine(text));
  if (absl::StartsWith(first, "[")) return IsWholeDocument(first);
  for (string_view line = first; !IsWholeDocument(line); line = TakeLine(text)) {
    if (text.empty()) return false;
  }
  return true;
}

// Returns all the text, but stops early at a record that never ends. A record ends where a line
// opens the next, or where a list that has the records goes on to the next.
absl::StatusOr<string_view> ReadRecords(TextStream& stream) {
  constexpr size_t kLongestRecord = size_t{256} << 20;
  size_t start = 0;  // Of the last record.
  int objects_open = 0;
  for (size_t at = 0;;) {
    ASSIGN_OR_RETURN(const string_view text, stream.Peek(start + kLongestRecord));
    if (text.size() < start + kLongestRecord) return text;
    for (; at < text.size(); ++at) {
      if (text[at] == '}') --objects_open;
      if (text[at] != '{') continue;
      if (objects_open <= 0 || text[at - 1] == '\n')
        std::tie(start, objects_open) = std::pair(at, 0);
      ++objects_open;
    }
    if (text.size() >= start + kLongestRecord) {
      return BadInput(stream.name(), ":", 1 + std::ranges::count(text.substr(0, start), '\n'),
                      ": the record is longer than the limit of ", kLongestRecord >> 20, " MiB");
    }
  }
}

void VisitLines(string_view text, RecordSink visit) {
  for (size_t number = 1; !text.empty(); ++number) {
    const string_view line = Trim(TakeLine(text));
    if (line.empty() || absl::StartsWith(line, "#")) continue;
    if (const absl::StatusOr<JsonDocument> json = JsonDocument::Parse("", line); json.ok()) {
      VisitDocument(*json, number - 1, visit);
    } else {
      visit(BadInput("the line is not JSON"), number);
    }
  }
}

}  // namespace

bool LooksLikeJson(string_view start) {
  start = Trim(start.substr(0, kMaxRecordBytes));
  if (absl::ConsumePrefix(&start, "[")) start = Trim(start);
  if (!absl::ConsumePrefix(&start, "{")) return start == "]";
  return absl::StartsWith(Trim(start), "\"") || absl::StartsWith(Trim(start), "}");
}

absl::Status ForEachRecord(TextStream& stream, RecordSink visit) {
  ASSIGN_OR_RETURN(const string_view whole, ReadRecords(stream));
  string_view json = whole;
  size_t lines_before = 0;
  for (string_view rest = whole; !rest.empty(); json = rest, ++lines_before) {
    if (!Trim(TakeLine(rest)).empty() && LooksLikeJson(json)) break;
  }
  const string_view noise = whole.substr(0, whole.size() - json.size());

  string_view later = json;
  const string_view first = Trim(TakeLine(later));
  // Trying the first line spares parsing a copy of a long file of lines.
  if (Trim(later).empty() || !IsWholeDocument(first)) {
    const absl::StatusOr<JsonDocument> document = JsonDocument::Parse(stream.name(), json);
    if (document.ok()) {
      VisitLines(noise, visit);
      VisitDocument(*document, lines_before, visit);
      return absl::OkStatus();
    }
    if (!HasDocumentsOnLines(json)) {
      // The empty lines give the error the file's own line number.
      return JsonDocument::Parse(stream.name(), absl::StrCat(std::string(lines_before, '\n'), json))
          .status();
    }
  }
  VisitLines(whole, visit);
  return absl::OkStatus();
}

std::string TextOf(const JsonValue* value) {
  if (value == nullptr) return "";
  return value->IsNumber() ? absl::StrFormat("%.15g", value->GetDouble())
                           : std::string(AsString(*value));
}

absl::Status ReadJsonProbes(TextStream stream, const Inventory& pops, Warnings& warnings,
                            SampleSink take) {
  RowTally tally(stream.name(), warnings);
  RecordContext context = {pops, PopOfFile(stream.name(), pops), 1, tally, take};
  bool any_known = false;
  bool any_unknown = false;
  const auto read = [&](const absl::StatusOr<const JsonValue*>& record, size_t line) {
    context.line = line;
    if (!record.ok()) return tally.Count(line, record.status());
    if (IsAtlasPing(**record)) {
      ReadAtlasPing(**record, context);
    } else if (IsPrometheusSeries(**record)) {
      ReadPrometheusSeries(**record, context);
    } else if (const std::optional<absl::Status> problem = PrometheusProblem(**record)) {
      tally.Count(line, *problem);
    } else {
      any_unknown = true;
      return tally.Count(
          line, BadInput("it is not a ping result of RIPE Atlas, or a series of Prometheus"));
    }
    any_known = true;
  };
  RETURN_IF_ERROR(WithAcceptedFormats(ForEachRecord(stream, read)));
  return any_unknown && !any_known ? WithAcceptedFormats(tally.Finish(1)) : tally.Finish(1);
}

}  // namespace uptier
