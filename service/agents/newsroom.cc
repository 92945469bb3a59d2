#include "service/agents/newsroom.h"

#include "absl/strings/str_split.h"
#include "base/os/digest.h"
#include "uptier/v1/failover.pb.h"
#include "uptier/v1/fleet.pb.h"

namespace uptier {
namespace {

// Agents soon say it again, so no more is kept for a database that is down.
constexpr size_t kMostLettersWaiting = 10'000;

void Hear(const v1::TestifyRequest& testimony, Court& court) {
  std::vector<Finding> findings;
  for (const v1::TestifyRequest::Finding& finding : testimony.findings()) {
    // A later release may see in other ways.
    if (const std::optional<Sight> sight = ParseSight(finding.sight()))
      findings.push_back({finding.id(), *sight, finding.detail()});
  }
  const bool covers_pops = testimony.part().empty() || testimony.part() == "pops";
  court.Testify({testimony.witness(), testimony.node()}, std::move(findings),
                covers_pops ? std::optional(testimony.unfit()) : std::nullopt,
                absl::FromUnixMicros(testimony.stamp()));
}

}  // namespace

void Newsroom::Announce(const v1::TestifyRequest& testimony) {
  Send({"testimony", testimony.SerializeAsString()});
}

void Newsroom::Announce(const v1::ReportNodeRequest& report) {
  Send({"report", report.SerializeAsString()});
}

absl::StatusOr<std::string> Newsroom::Inquire(const std::string& target) {
  ASSIGN_OR_RETURN(const std::string id, RandomHex(8));
  const std::string subject = "inquiry " + id;
  Send({"inquiry", absl::StrCat(subject, "\n", target)});
  return subject;
}

void Newsroom::Send(Letter letter) {
  Deliver(letter);
  if (!publisher_.store().shared()) return;
  const absl::MutexLock lock(&mutex_);
  if (outbox_.size() < kMostLettersWaiting) outbox_.push_back(std::move(letter));
}

std::vector<Letter> Newsroom::TakeOutbox() {
  const absl::MutexLock lock(&mutex_);
  return std::exchange(outbox_, {});
}

void Newsroom::Deliver(const Letter& letter) {
  if (v1::TestifyRequest testimony;
      letter.kind == "testimony" && testimony.ParseFromString(letter.body))
    Hear(testimony, court_);
  if (v1::ReportNodeRequest report;
      letter.kind == "report" && report.ParseFromString(letter.body)) {
    roster_.Note(report.node(), {clock_.Now(), report.applied_version(), report.bypassed(),
                                 report.ignores_purges(), report.error(), report.warning()});
  }
  if (letter.kind != "inquiry") return;
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(letter.body, absl::MaxSplits('\n', 1));
  if (absl::StatusOr<Case> inquiry = Case::About(parts.second, *publisher_.plan()); inquiry.ok()) {
    inquiry->subject = parts.first;
    court_.Open(*std::move(inquiry));
  }
}

}  // namespace uptier
