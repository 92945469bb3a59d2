// Follows the table's files as the agent appends to them and replaces them.

#pragma once

#include <array>
#include <atomic>
#include <ctime>
#include <functional>
#include <memory>
#include <mutex>
#include <string>

#include "edge/table/file_state.h"
#include "edge/table/layout.h"

namespace uptier::table {

// A read-only mapping of one file.
class Mapping;

// Maps the table, and checks each commit before it is used. Thread-safe. It shares no lock with the
// agent or with another process, and its threads take turns only to check a new commit.
class TableReader {
 public:
  // `log` is told why a file is refused.
  TableReader(const std::string& folder, std::function<void(const std::string&)> log);

  // Returns the newest good commit, which is empty if there is none. It costs one fstat(), so that
  // a request sees all that the agent has confirmed.
  std::shared_ptr<const Snapshot> Current();

  // Returns what Current last returned. Use it only just after that, since reading a file that has
  // been cut meanwhile would end the process.
  std::shared_ptr<const Snapshot> Last() const { return BestOf(sources_.load()); }

  // Returns whether Current last found both files missing, damaged or of a newer format.
  bool is_behind() const;

 private:
  // One file as it was last seen, and the last good commit that it had.
  struct Source {
    FileState seen;
    FileState mapped;
    std::shared_ptr<const Mapping> mapping;
    Snapshot snapshot;

    bool is_whole() const {
      return mapping && seen == mapped && seen.size == snapshot.bytes.size();
    }
  };
  using Sources = std::array<Source, kFileNames.size()>;

  static std::shared_ptr<const Snapshot> BestOf(std::shared_ptr<const Sources> sources);
  bool IsCurrent(const Sources& sources);
  void Update(const std::string& path, Source& source) const;

  std::array<std::string, kFileNames.size()> paths_;
  const std::function<void(const std::string&)> log_;
  std::atomic<std::time_t> path_checked_ = 0;
  std::mutex updating_;
  std::atomic<std::shared_ptr<const Sources>> sources_;
};

}  // namespace uptier::table
