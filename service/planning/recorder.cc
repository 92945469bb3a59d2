#include "service/planning/recorder.h"

#include <cstring>

#include "absl/strings/str_format.h"
#include "base/os/log.h"
#include "probes/formats/probe_file.h"
#include "report/table.h"

namespace uptier {
namespace {

// In parsing, %Y would take all eight digits of the date.
constexpr char kFileName[] = "probes-%E4Y%m%dT%H%M%E3SZ.csv";
constexpr absl::Duration kDay = absl::Hours(24);
constexpr absl::Duration kRetryInterval = absl::Minutes(1);

}  // namespace

void Recorder::Configure(const std::string& folder, absl::Duration keep) {
  const absl::MutexLock lock(&mutex_);
  if (folder != folder_) next_file_ = absl::InfinitePast();
  folder_ = folder;
  keep_ = keep;
}

void Recorder::BeginFile(absl::Time now) {
  // If the folder cannot be made, the write fails too, and is logged.
  MakeFolder(folder_, Access::kOwner).IgnoreError();
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    absl::Time began;
    if (absl::ParseTime(kFileName, entry.path().filename().string(), &began, nullptr) &&
        began + kDay + keep_ < now) {
      std::filesystem::remove(entry.path(), ignored);
    }
  }
  file_ =
      std::ofstream(folder_ / absl::FormatTime(kFileName, now, absl::UTCTimeZone()), std::ios::app);
  file_ << kRecordingMark << kRecordingFormat << "\ntime,pop,target,rtt_ms,ttfb_ms,zone\n";
  next_file_ = absl::UnixEpoch() + absl::Floor(now - absl::UnixEpoch(), kDay) + kDay;
}

void Recorder::Record(std::span<const Sample> samples, const Inventory& pops, absl::Time now) {
  const absl::MutexLock lock(&mutex_);
  if (folder_.empty() || samples.empty()) return;
  if (now >= next_file_) BeginFile(now);
  if (!file_.is_open() && next_file_ <= now + kRetryInterval) return;

  const auto exactly = [](float ms) { return ms > 0 ? absl::StrFormat("%.9g", ms) : ""; };
  for (const Sample& sample : samples) {
    file_ << CsvLine({absl::StrCat(absl::ToUnixSeconds(sample.time.value_or(now))),
                      pops[sample.pop].name, TargetName(sample.target, pops),
                      exactly(sample.rtt_ms), exactly(sample.ttfb_ms.value_or(0)),
                      sample.zone.name()});
  }
  if (file_.flush()) return;
  Log(Level::kWarning, "probes.not_recorded",
      {{"folder", folder_.string()}, {"error", std::strerror(errno)}});
  file_.close();
  next_file_ = now + kRetryInterval;
}

}  // namespace uptier
