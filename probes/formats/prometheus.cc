// Reads the round trips of blackbox_exporter, from a reply of Prometheus's HTTP API. A series has
// either one `value` or a list of `values`, each a time and a number of seconds.
//
//   {"metric": {"pop": "FRA", "instance": "192.0.2.7"}, "value": [1767225600.25, "0.0121"]}

#include <span>
#include <string>

#include "absl/strings/match.h"
#include "base/format/fields.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "probes/formats/json_probes.h"

namespace uptier {
namespace {

constexpr string_view kQueryAdvice = R"(query probe_icmp_duration_seconds{phase="rtt"})";

// Returns an error unless the labels are those of a round trip, which is 0 when a probe fails.
// probe_duration_seconds is not one: it includes the DNS lookup, and gives a loss as a slow reply.
absl::Status CheckIsRoundTrip(const JsonValue& labels) {
  const string_view name = StringMember(labels, "__name__");
  const string_view phase = StringMember(labels, "phase");
  // Arithmetic in a query drops the name.
  const bool is_round_trip =
      name.empty() ? phase.empty() || phase == "rtt" || phase == "connect"
                   : (name == "probe_icmp_duration_seconds" && phase == "rtt") ||
                         (name == "probe_http_duration_seconds" && phase == "connect");
  if (is_round_trip) return absl::OkStatus();
  return BadInput(Quote(Trim(absl::StrCat(name, " ", phase))),
                  " is not a round trip: ", kQueryAdvice);
}

string_view EitherLabel(const JsonValue& labels, const char* name, const char* otherwise) {
  const string_view value = StringMember(labels, name);
  return value.empty() ? StringMember(labels, otherwise) : value;
}

// Returns the host of "HOST", "HOST:PORT" or a URL.
string_view HostOfInstance(string_view instance) {
  if (const size_t scheme = instance.find("://"); scheme != string_view::npos)
    instance.remove_prefix(scheme + 3);
  instance = instance.substr(0, instance.find('/'));
  if (absl::StartsWith(instance, "[")) return instance.substr(1, instance.find(']') - 1);
  const size_t colon = instance.find(':');
  return colon == instance.rfind(':') ? instance.substr(0, colon) : instance;
}

// Returns a sample with the PoP and the target that the labels give.
absl::StatusOr<Sample> PairOfSeries(const JsonValue& labels, const RecordContext& context) {
  RETURN_IF_ERROR(CheckIsRoundTrip(labels));
  const string_view name = EitherLabel(labels, "pop", "colo");
  Sample sample = {.pop = name.empty() ? context.pop_of_file : context.pops.Find(name)};
  if (sample.pop == kNoPop) {
    return name.empty() ? BadInput(
                              "the series has no label pop: add one, or name the file after "
                              "the PoP that probed")
                        : BadInput("PoP ", Quote(name), " is not in the inventory");
  }
  ASSIGN_OR_RETURN(
      sample.target,
      ParseTarget(HostOfInstance(EitherLabel(labels, "target", "instance")), context.pops));
  return sample;
}

absl::Status ReadPoint(const JsonValue& point, Sample sample, const RecordContext& context) {
  if (!point.IsArray() || point.Size() != 2) return BadInput("a value is not a time and a number");
  ASSIGN_OR_RETURN(sample.time, ParseTimestamp(TextOf(&point[0])));
  if (const std::string text = TextOf(&point[1]); text != "NaN") {
    ASSIGN_OR_RETURN(const double seconds,
                     Annotate(ParseNumber(text, {0, kMaxProbeMs / 1000}, false), "seconds"));
    sample.rtt_ms = static_cast<float>(seconds * 1000);
  }
  context.take(sample, context.line);
  return absl::OkStatus();
}

}  // namespace

bool IsPrometheusSeries(const JsonValue& record) {
  const JsonValue* labels = FindMember(record, "metric");
  return labels != nullptr && labels->IsObject();
}

void ReadPrometheusSeries(const JsonValue& series, const RecordContext& context) {
  const absl::StatusOr<Sample> pair = PairOfSeries(*FindMember(series, "metric"), context);
  const JsonValue* only = FindMember(series, "value");
  const std::span<const JsonValue> points =
      only != nullptr ? std::span(only, 1) : ArrayMember(series, "values");
  if (points.empty()) context.tally.Count(context.line, BadInput("the series has no value"));
  for (const JsonValue& point : points)
    context.tally.Count(context.line, pair.ok() ? ReadPoint(point, *pair, context) : pair.status());
}

std::optional<absl::Status> PrometheusProblem(const JsonValue& record) {
  if (FindMember(record, "errorType") != nullptr)
    return BadInput("Prometheus refused the query: ", Quote(StringMember(record, "error")));
  const JsonValue* data = FindMember(record, "data");
  if (data == nullptr || FindMember(*data, "resultType") == nullptr) return std::nullopt;
  return BadInput("Prometheus found no series: ", kQueryAdvice);
}

}  // namespace uptier
