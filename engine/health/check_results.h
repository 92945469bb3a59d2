// The check results that witnesses have lately reported.
//
// A *subject* is the name of something that is checked, and an *observer* is an agent that checks.
// The observers of one PoP are one witness, so their results are *merged*. A *self-report* is an
// observer's statement of whether it is isolated: whether it has lost all its peers.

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

// Returns "up", "maintenance" or "down".
string_view Name(CheckStatus status);
std::optional<CheckStatus> ParseCheckStatus(string_view name);

// Each function below returns the subject for one kind of target. Names of PoPs and witnesses are
// in lower case throughout.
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

// The result of one check by one observer.
struct CheckResult {
  std::string subject;
  CheckStatus status;
  std::string detail;
};

// One witness's result for one subject. A PoP takes the most favourable of its nodes' results.
struct MergedResult {
  const Witness* witness;
  CheckStatus status;
  int checks;      // How many checks in a row had this status.
  bool confirmed;  // Down for kChecksToConfirm checks in a row, or not up for over the grace.
  bool isolated;   // The witness has lost all its peers, so the fault is likely its own.
  std::string detail;

  bool up() const { return status == CheckStatus::kUp; }
};

// Holds each observer's latest results. Every time is by the service's clock. Not thread-safe.
class CheckResults {
 public:
  const WitnessPolicy& policy() const { return policy_; }
  void set_policy(const WitnessPolicy& policy) { policy_ = policy; }

  // Records one report. `asked` is when the observer got its check assignments, so a report that
  // was held up on the way counts as old. `isolated` is unset if the observer did not check its
  // peers.
  void Note(const Observer& observer, std::span<const CheckResult> results,
            std::optional<bool> isolated, absl::Time asked);

  // Drops the results that are older than WitnessPolicy::lifetime(), and those that a clock which
  // was set back has left in the future.
  void Expire(absl::Time now);

  // Drops the failed checks of `pop` and its reports of being isolated, including any that were
  // asked for up to `now` and have yet to arrive.
  void DropFailuresOf(const std::string& pop, absl::Time now);

  // Returns false only if every result for `subject` is up. Far cheaper than MergedOn.
  bool MayHaveFailed(const std::string& subject) const;

  // Returns each witness's result for `subject`, sorted by witness. The results point into
  // `witness_set`, and witnesses that it lacks are left out.
  std::vector<MergedResult> MergedOn(const std::string& subject,
                                     const WitnessSet& witness_set) const;

  // Returns each witness's merged self-report, which is down if the witness is isolated.
  std::vector<MergedResult> SelfReports(const WitnessSet& witness_set) const {
    return Merge(self_reports_, witness_set);
  }

  // Returns the observers that have a self-report, sorted.
  std::vector<Observer> Present() const;

 private:
  // One observer's latest results for one subject that all have the same status.
  struct Run {
    CheckStatus status = CheckStatus::kUp;
    int checks = 0;
    absl::Time counted;  // The last check that added to `checks`.
    absl::Time latest;
    absl::Time not_up_since;
    std::string detail;
  };
  using Runs = std::map<Observer, Run>;

  struct Subject {
    Runs runs;
    absl::Time last_failure = absl::InfinitePast();
    absl::Time failures_dropped = absl::InfinitePast();  // See DropFailuresOf.
  };

  bool IsExpired(absl::Time time) const { return time < now_ - policy_.lifetime(); }
  bool HasNodeWithPeers(const std::string& witness) const;
  void Extend(Run& run, const CheckResult& result, absl::Time time) const;
  std::vector<MergedResult> Merge(const Runs& runs, const WitnessSet& witness_set) const;

  WitnessPolicy policy_;
  absl::flat_hash_map<std::string, Subject> subjects_;
  Runs self_reports_;

  // A large fleet has many results, so expired ones are passed over until the next sweep.
  absl::Time now_ = absl::InfinitePast();  // As of the last Expire.
  absl::Time swept_ = absl::InfinitePast();
  absl::Time newest_ = absl::InfinitePast();  // No result is dated later.
};

}  // namespace uptier
