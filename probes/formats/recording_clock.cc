#include "probes/formats/recording_clock.h"

#include <algorithm>
#include <vector>

namespace uptier {
namespace {

// A usual round has at least this many times the samples of a burst of strays.
constexpr size_t kRoundsPerStray = 10;

// However short the window, a gap of fewer rounds than this is no silence.
constexpr int kRoundsOfSilence = 4;

}  // namespace

void RecordingClock::Burst::Merge(const Burst& other) {
  newest = std::max(newest, other.newest);
  samples += other.samples;
  first_line = std::min(first_line, other.first_line);
  pop = !pop || pop == other.pop ? other.pop : kNoPop;
}

void RecordingClock::Observe(absl::Time time, PopId pop, size_t line) {
  minutes_[absl::ToUnixSeconds(time) / 60].Merge({time, 1, line, pop});
}

RecordingClock::Reading RecordingClock::Read(absl::Duration round, absl::Duration max_age) const {
  if (minutes_.empty()) return {};

  struct Session {  // Samples with no long silence among them.
    Burst burst;
    size_t rounds = 0;
    absl::Time round_end = absl::InfinitePast();
  };
  std::vector<Session> sessions;
  for (const auto& [minute, burst] : minutes_) {
    if (sessions.empty() || burst.newest - sessions.back().burst.newest >
                                std::max(max_age / 2, kRoundsOfSilence * round)) {
      sessions.emplace_back();
    }
    Session& session = sessions.back();
    session.burst.Merge(burst);
    if (burst.newest >= session.round_end) {
      ++session.rounds;
      session.round_end = burst.newest + round;
    }
  }

  const Session largest =
      std::ranges::max(sessions, {}, [](const Session& session) { return session.burst.samples; });
  const auto is_stray = [&](const Burst& burst) {
    const bool lone_pop = burst.pop != kNoPop && largest.burst.pop == kNoPop;
    return burst.samples < largest.burst.samples &&
           (lone_pop || burst.samples * kRoundsPerStray <= largest.burst.samples / largest.rounds);
  };
  Burst strays;
  for (; is_stray(sessions.back().burst); sessions.pop_back()) strays.Merge(sessions.back().burst);

  Reading reading = {.now = sessions.back().burst.newest,
                     .strays = strays.samples,
                     .first_stray_line = strays.first_line};
  for (const auto& [minute, burst] : minutes_) {
    if (burst.newest < reading.now - max_age) reading.expired += burst.samples;
  }
  return reading;
}

}  // namespace uptier
