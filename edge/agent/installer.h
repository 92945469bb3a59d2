// Puts a plan into a node's caches, or leaves them as they were.
//
// For each cache: write the files to a folder of their own, validate them, swap the link that the
// operator's configuration includes, reload, and confirm that the new version runs. A failure puts
// the link back. At every moment the link leads to files that have passed validation.

#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "base/os/clock.h"
#include "edge/agent/cache.h"

namespace uptier::edge {

// Returns the caches that `config` names, in the order of their reloads.
std::vector<std::unique_ptr<Cache>> CachesOf(const AgentConfig& config);

// The installer of one node. Not thread-safe, but a file lock makes installers in different
// processes take turns.
class Installer {
 public:
  Installer(const AgentConfig& config, Clock& clock);
  Installer(const AgentConfig& config, Clock& clock, std::vector<std::unique_ptr<Cache>> caches);

  // Asks the caches whether they have uptier's module, and returns whether the answer has changed.
  bool FindModules();
  // Returns whether they all had. Thread-safe.
  bool has_module() const { return has_module_; }

  // Returns the view that Install would use now.
  View ViewOf(const HeldPlan& plan, Warnings& warnings) const;
  bool bypassed() const { return Exists(config_.bypass_mark()); }

  // Installs `plan`, and returns whether any cache was reloaded. Unavailable means that the files
  // are in place, and wait for a cache to start or to include them.
  absl::StatusOr<bool> Install(const HeldPlan& plan, Warnings& warnings);

  // Returns whether each cache runs what the last Install rendered.
  bool IsRunning() const;

  // Like those of Cache, for all the caches.
  absl::Status CheckWhole();
  absl::StatusOr<ConfigWarnings> FindConfigWarnings(const View& view) const;
  void AdjustSettings();
  std::string FindFault() const;

 private:
  absl::StatusOr<FileLock> WaitForTurn();
  absl::StatusOr<bool> InstallIn(Cache& cache, const Rendering& rendering);
  absl::Status Write(const Rendering& rendering, const Path& folder) const;
  absl::Status Link(const Cache& cache, const Path& folder) const;
  absl::Status ReloadAndConfirm(Cache& cache, const std::string& version);
  void RemoveOldVersions(const Cache& cache, const std::set<Path>& keep) const;

  const AgentConfig config_;
  Clock& clock_;
  const std::vector<std::unique_ptr<Cache>> caches_;
  std::atomic<bool> has_module_ = false;
  std::map<std::string, std::string> rendered_;  // The rendered version, by cache name.
};

}  // namespace uptier::edge
