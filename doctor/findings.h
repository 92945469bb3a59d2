// What `uptier doctor` has found. A *check* is one topic, such as the origins, and a *finding* is
// one thing that a check has to say.

#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "report/table.h"

namespace uptier::doctor {

// In the order of the output.
enum class Check : uint8_t {
  kService,
  kClock,
  kCertificates,
  kAgent,
  kCache,
  kNames,
  kTiering,
  kPeers,
  kOrigins,
  kProbes,
};

enum class Severity : uint8_t {
  kOk,
  kWarning,  // It may be meant, will pass by itself, breaks later, or could not be checked.
  kFault,    // Requests fail, or miss their upper tier, until it is mended.
};

struct Finding {
  Check check;
  Severity severity;
  std::string subject;  // A hostname, a node or a PoP. Empty for the whole of what is checked.
  std::string text;
  std::string remedy;

  auto operator<=>(const Finding&) const = default;
};

class Findings {
 public:
  void Add(Finding finding) { findings_.push_back(std::move(finding)); }
  void Fault(Check check, string_view subject, string_view text, string_view remedy);
  void Warn(Check check, string_view subject, string_view text, string_view remedy);

  // Says what a check has found to be well. That is dropped if the check has any other finding.
  void Pass(Check check, string_view text);

  // Returns the findings by check, the gravest first, and each once.
  std::vector<Finding> List() const;

  size_t CountOf(Severity severity) const;

  // As a table, findings that differ only in their subject are printed as one.
  void Print(Format format, std::ostream& out) const;

 private:
  std::vector<Finding> findings_;
};

}  // namespace uptier::doctor
