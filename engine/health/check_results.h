// What the witnesses have lately said.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "engine/health/witness.h"

namespace uptier {

enum class CheckStatus : uint8_t { kUp, kMaintenance, kDown };

// "up", "maintenance" or "down".
string_view Name(CheckStatus status);
std::optional<CheckStatus> ParseCheckStatus(string_view name);

// The names of what is checked. PoPs and witnesses are in lower case throughout.
inline std::string PopSubject(const std::string& pop) { return "pop " + pop; }
inline std::string MainSubject(const std::string& hostname) { return "main " + hostname; }
inline std::string StandbySubject(const std::string& hostname) { return "standby " + hostname; }
inline std::string ServerSubject(const std::string& endpoint) { return "server " + endpoint; }

// One agent: a node of a PoP, or a lone witness.
struct Observer {
  std::string witness;
  std::string node;  // Empty for a lone witness.

  auto operator<=>(const Observer&) const = default;
};

struct CheckResult {
  std::string subject;
  CheckStatus status;
  std::string detail;
};

// What one witness holds about one subject. A PoP takes the most hopeful of its nodes' findings.
struct MergedResult {
  const Witness* witness;
  CheckStatus status;
  int checks;      // In a row with this sight.
  bool confirmed;  // It has been down on consecutive checks, or not up for longer than the grace.
  bool isolated;   // The witness has lost all its peers, so the fault is likely its own.
  std::string detail;

  bool up() const { return status == CheckStatus::kUp; }
};

// Every time is by the service's clock. Not thread-safe.
class CheckResults {
 public:
  const WitnessPolicy& policy() const { return policy_; }
  void set_policy(const WitnessPolicy& policy) { policy_ = policy; }

  // `asked` is when the observer got its duty, so what was held up on the way counts as old.
  // `isolated` is unset if it did not check its peers.
  void Note(const Observer& observer, std::span<const CheckResult> results,
            std::optional<bool> isolated, absl::Time asked);

  // Drops what is too old to be evidence, and what a clock that was set back has left in the
  // future.
  void Expire(absl::Time now);

  // By witness. They point into `witness_set`.
  std::vector<MergedResult> MergedOn(const std::string& subject,
                                     const WitnessSet& witness_set) const;

  // What each witness that has been heard says of itself: down if it has lost all its peers.
  std::vector<MergedResult> SelfReports(const WitnessSet& witness_set) const {
    return Merge(self_reports_, witness_set);
  }

  // Sorted.
  std::vector<Observer> Present() const;

 private:
  struct Run {
    CheckStatus status = CheckStatus::kUp;
    int checks = 0;
    absl::Time counted;  // The last check that added to `checks`.
    absl::Time latest;
    absl::Time not_up_since;
    std::string detail;
  };
  using Runs = std::map<Observer, Run>;

  void Extend(Run& run, const CheckResult& result, absl::Time time) const;
  std::vector<MergedResult> Merge(const Runs& runs, const WitnessSet& witness_set) const;

  WitnessPolicy policy_;
  absl::flat_hash_map<std::string, Runs> subjects_;
  Runs self_reports_;
};

}  // namespace uptier
