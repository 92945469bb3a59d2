#include "probes/formats/probe_file.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "probes/formats/plain_rows.h"
#include "probes/formats/probe_formats.h"

namespace uptier {
namespace {

void ReportClock(const RecordingClock::Reading& reading, string_view source, absl::Duration max_age,
                 Warnings& warnings) {
  const std::string now = FormatTimestamp(reading.now);
  if (reading.strays > 0) {
    warnings.Add(absl::StrCat(
        source, ":", reading.first_stray_line, ": skipped ", Count(reading.strays, "row"),
        " with a time long after the rest, which end at ", now, ": check that PoP's clock"));
  }
  if (reading.expired > 0) {
    warnings.Add(absl::StrCat(source, ": left out ", Count(reading.expired, "row"), " from over ",
                              FormatAge(max_age), " before the newest, at ", now));
  }
}

std::string SourceName(const std::string& path) { return path == "-" ? "standard input" : path; }

// Returns an error if the file states a format that this build cannot read. Only the service's
// recordings state one.
absl::Status CheckFormat(string_view start) {
  string_view format = start.substr(0, start.find_first_of(",\r\n", kRecordingMark.size()));
  if (!absl::ConsumePrefix(&format, kRecordingMark) || format == kRecordingFormat) {
    return absl::OkStatus();
  }
  return BadInput("the recording has format ", Quote(format), ", and this uptier reads only ",
                  kRecordingFormat);
}

absl::Status ReadAny(TextStream stream, const Inventory& pops, Warnings& warnings, SampleSink take,
                     PlainRows* bulk) {
  ASSIGN_OR_RETURN(const string_view start, stream.Peek(kMaxRecordBytes));
  RETURN_IF_ERROR(Annotate(CheckFormat(start), stream.name()));
  const absl::Status csv = CheckCsvHeader(stream.name(), start);
  if (csv.ok()) return ReadCsvProbes(std::move(stream), pops, warnings, take, bulk);
  // A line of ping decides, since other programs' JSON logs may be mixed in with it. The limit
  // keeps a wrong file out of memory.
  constexpr size_t kMaxNoiseBytes = size_t{1} << 20;
  ASSIGN_OR_RETURN(string_view rest, stream.Peek(kMaxNoiseBytes));
  bool has_json = false;
  for (rest = rest.substr(0, kMaxNoiseBytes); !rest.empty();) {
    const string_view from_here = rest;
    const string_view line = TakeLine(rest);
    if (Trim(line).empty() || absl::StartsWith(line, "#")) continue;
    has_json = has_json || LooksLikeJson(from_here);
    if (IdentifiesPingLog(line, pops)) return ReadPingLog(std::move(stream), pops, warnings, take);
  }
  return has_json ? ReadJsonProbes(std::move(stream), pops, warnings, take)
                  : WithAcceptedFormats(csv);
}

// Returns whether the file has at most comments and a header, as when its prober or recorder has
// only just opened it, or the error of a ping that could not start.
bool HasNoRowsYet(const std::filesystem::directory_entry& file) {
  constexpr size_t kLongestHeader = 256;
  if (std::error_code error; file.file_size(error) > kLongestHeader) return false;
  const std::ifstream in(file.path());
  if (!in) return false;
  std::ostringstream read;
  read << in.rdbuf();
  const std::vector<std::string> lines = absl::StrSplit(read.str(), '\n', absl::SkipWhitespace());
  return std::ranges::all_of(lines, [](string_view line) {
    return absl::StartsWith(line, "#") || absl::StartsWith(line, "PING ") ||
           absl::StrContains(line, "ping: ") || absl::StrContains(line, "rtt_ms");
  });
}

absl::Status ForEachFile(const std::string& path, Warnings& warnings,
                         absl::FunctionRef<absl::Status(TextStream)> read) {
  std::vector<std::string> files = {path};
  if (std::error_code error; std::filesystem::is_directory(path, error)) {
    files.clear();
    for (const auto& entry : std::filesystem::directory_iterator(path, error)) {
      if (!entry.is_regular_file(error) || absl::StartsWith(entry.path().filename().string(), "."))
        continue;
      if (HasNoRowsYet(entry)) {
        warnings.Add(absl::StrCat(entry.path().string(), ": skipped, since it has no samples"));
      } else {
        files.push_back(entry.path());
      }
    }
    if (files.empty()) return BadInput(path, ": the folder has no file of probes");
    std::ranges::sort(files);
  }
  for (const std::string& file : files) {
    ASSIGN_OR_RETURN(TextStream stream, TextStream::Open(file, kMaxProbeFileBytes));
    RETURN_IF_ERROR(read(std::move(stream)));
  }
  return absl::OkStatus();
}

// Fills a window from any number of files.
class WindowReader {
 public:
  WindowReader(const Inventory& pops, SampleWindow& window, Warnings& warnings)
      : pops_(pops), window_(window), warnings_(warnings), bulk_(pops, clock_) {}

  absl::Status Read(TextStream stream) {
    const auto take = [this](const Sample& sample, size_t line) {
      window_.Add(sample);
      if (sample.time) clock_.Observe(*sample.time, sample.pop, line);
    };
    return ReadAny(std::move(stream), pops_, warnings_, take, &bulk_);
  }

  absl::Time Finish(string_view source) && {
    std::move(bulk_).MoveInto(window_);
    const WindowOptions& options = window_.options();
    const RecordingClock::Reading reading = clock_.Read(options.round, options.max_age);
    ReportClock(reading, source, options.max_age, warnings_);
    return reading.now;
  }

 private:
  const Inventory& pops_;
  SampleWindow& window_;
  Warnings& warnings_;
  RecordingClock clock_;
  PlainRows bulk_;
};

}  // namespace

absl::Status ForEachProbe(TextStream stream, const Inventory& pops, Warnings& warnings,
                          SampleSink take) {
  return ReadAny(std::move(stream), pops, warnings, take, nullptr);
}

absl::Status ForEachProbeIn(const std::string& path, const Inventory& pops, Warnings& warnings,
                            SampleSink take) {
  return ForEachFile(path, warnings, [&](TextStream stream) {
    return ForEachProbe(std::move(stream), pops, warnings, take);
  });
}

absl::StatusOr<std::vector<Sample>> ReadAllSamples(const std::string& path, const Inventory& pops,
                                                   const WindowOptions& options,
                                                   Warnings& warnings) {
  std::vector<Sample> samples;
  RecordingClock clock;
  const auto take = [&](const Sample& sample, size_t line) {
    samples.push_back(sample);
    if (sample.time) clock.Observe(*sample.time, sample.pop, line);
  };
  RETURN_IF_ERROR(ForEachProbeIn(path, pops, warnings, take));
  RecordingClock::Reading reading = clock.Read(options.round, options.max_age);
  reading.expired = 0;
  ReportClock(reading, SourceName(path), options.max_age, warnings);
  std::erase_if(samples, [&](const Sample& sample) { return sample.time > reading.now; });
  return samples;
}

absl::StatusOr<absl::Time> ReadProbes(TextStream stream, const Inventory& pops,
                                      SampleWindow& window, Warnings& warnings) {
  const std::string source = stream.name();
  WindowReader reader(pops, window, warnings);
  RETURN_IF_ERROR(reader.Read(std::move(stream)));
  return std::move(reader).Finish(source);
}

absl::StatusOr<absl::Time> ReadProbesIn(const std::string& path, const Inventory& pops,
                                        SampleWindow& window, Warnings& warnings) {
  WindowReader reader(pops, window, warnings);
  RETURN_IF_ERROR(ForEachFile(path, warnings,
                              [&](TextStream stream) { return reader.Read(std::move(stream)); }));
  return std::move(reader).Finish(SourceName(path));
}

}  // namespace uptier
