// The counts that a cache's workers share with the agent, in a mapped file, format 1.
//
// The file has two *halves*. Workers add to the rows of the active one, with atomic operations and
// no lock. The agent takes the rows of the other, empties it, and swaps the two. A count is thus
// taken once, and outlives a restart of either side.

#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <system_error>

namespace uptier::table {

// The upper bounds of the histogram of the time to the first byte. One more bucket takes the rest.
inline constexpr std::array<int64_t, 12> kFirstByteBoundsMs = {1,   2,   5,   10,   20,   50,
                                                               100, 200, 500, 1000, 2000, 5000};

struct Counts {
  uint64_t bytes = 0;
  uint64_t errors = 0;
  uint64_t first_byte_total_ms = 0;
  std::array<uint64_t, kFirstByteBoundsMs.size() + 1> first_byte{};

  uint64_t count() const;
  Counts& operator+=(const Counts& other);
};

// One request or fetch.
struct Event {
  // The first six fields of ReportTrafficRequest.Row, with a comma after each but the last.
  // For a Timing, the event is "timing", and the next two fields are its address and its URL.
  std::string_view row;
  int status = 0;
  uint64_t bytes = 0;
  int64_t first_byte_ms = 0;
  int64_t unix_seconds = 0;
};

// Thread-safe, but for Harvest, which only the agent calls.
class Counters {
 public:
  static constexpr uint32_t kRowsPerHalf = 16'384;

  explicit Counters(const std::string& folder) : path_(folder + "/counters") {}
  Counters(const Counters&) = delete;
  Counters& operator=(const Counters&) = delete;
  ~Counters();

  // Makes the file, unless it is there and sound, and maps it.
  std::error_code Create();
  // Lets `group` write the file too.
  std::error_code ShareWith(gid_t group) const;

  // Maps the file, unless that is done already. Until this succeeds, nothing is counted.
  bool Map();

  void Add(const Event& event);

  struct Harvested {
    uint64_t dropped = 0;  // The events that found no room.
    int64_t since = 0;     // The time of the oldest event, if there was any.
  };

  // Takes the rows that were counted before the last call. Leave time between calls for a worker to
  // finish the count that it has begun.
  Harvested Harvest(const std::function<void(std::string_view row, const Counts&)>& take);

 private:
  struct File;

  const std::string path_;
  std::atomic<File*> file_ = nullptr;
  std::atomic<uint64_t> inode_ = 0;
};

}  // namespace uptier::table
