#include "tests/support/service/test_service.h"

#include "absl/strings/str_split.h"
#include "base/os/digest.h"
#include "base/os/log.h"
#include "rapidjson/document.h"
#include "rapidjson/pointer.h"
#include "rapidjson/writer.h"
#include "service/app/service.h"
#include "service/http/router.h"
#include "tests/support/matchers.h"
#include "tests/support/scenario.h"
#include "tests/support/store/test_database.h"

namespace uptier {
namespace {

const rapidjson::Value* ValueAt(const rapidjson::Value& root, string_view pointer) {
  const rapidjson::Pointer parsed(std::string(pointer).c_str());
  return parsed.IsValid() ? parsed.Get(root) : nullptr;
}

std::string TextOf(const rapidjson::Value* value) {
  if (value == nullptr) return "<absent>";
  if (value->IsString()) return {value->GetString(), value->GetStringLength()};
  rapidjson::StringBuffer buffer;
  rapidjson::Writer<rapidjson::StringBuffer> writer(buffer);
  value->Accept(writer);
  return buffer.GetString();
}

}  // namespace

std::string JsonReply::operator[](string_view pointer) const {
  rapidjson::Document json;
  return TextOf(ValueAt(json.Parse(body.c_str()), pointer));
}

std::vector<std::string> JsonReply::Each(string_view pointer, string_view field) const {
  rapidjson::Document json;
  const rapidjson::Value* array = ValueAt(json.Parse(body.c_str()), pointer);
  if (array == nullptr || !array->IsArray()) {
    ADD_FAILURE() << "there is no array at " << pointer << " in " << *this;
    return {};
  }
  std::vector<std::string> values;
  for (const rapidjson::Value& element : array->GetArray())
    values.push_back(TextOf(ValueAt(element, field)));
  return values;
}

TestService::TestService(SimulatedClock& clock)
    : clock_(clock), folder_(ScratchFolder::MakeIn(testing::TempDir()).value()) {
  SetLogLevel("error");
  config.state = folder_.path() / "state";
  config.database = NewTestDatabase();
  config.admin_token_sha256 = Sha256(kAdminToken);
  config.fetch_enabled = false;
  config.files.pops = Write("pops.csv", kTestFleet);
  config.files.ranges = {Write("aws.json", kTestRanges)};
  // The lease runs by the database's real clock, and a slow test must not lose it.
  config.lease = absl::Minutes(5);
}

TestService::~TestService() { Stop(); }

std::string TestService::Write(string_view name, string_view text) const {
  const Path path = folder_.path() / std::string(name);
  EXPECT_EQ(WriteFile(path, text, Access::kOwner), absl::OkStatus());
  return path;
}

absl::StatusOr<std::shared_ptr<const Setup>> TestService::LoadSetup() const {
  Warnings warnings;
  ASSIGN_OR_RETURN(const auto loaded, Setup::Load(config, clock_.Now(), warnings));
  const auto setup = std::make_shared<Setup>(*loaded);
  setup->resolve = [this](const std::set<std::string>& names) {
    DnsAnswers answers;
    for (const std::string& name : names) {
      const auto found = dns.find(name);
      answers[name] = found == dns.end() ? DnsAnswer{.error = "no such name"}
                                         : DnsAnswer{found->second, absl::Minutes(1)};
    }
    return answers;
  };
  return std::shared_ptr<const Setup>(setup);
}

void TestService::Start() {
  Stop();
  service_ = Service::Open(LoadSetup().value(), service_clock_, /*seed=*/1).value();
  router_ = std::make_unique<Router>(service_->api_parts(), service_->authorizer());
  replica_jobs_ = std::make_unique<Scheduler>(clock_);
  if (service_->store().shared()) service_->replica().AddJobs(*replica_jobs_, clock_.Now());
  replica_jobs_->RunDue();
  service_->FollowElection([] {});
  jobs_ = service_->MakeScheduler();
}

void TestService::Stop() {
  if (service_ == nullptr) return;
  jobs_.reset();
  replica_jobs_.reset();
  router_.reset();
  service_->planner().SavePendingSamples().IgnoreError();
  service_->replica().Resign();
  service_.reset();
}

absl::Status TestService::Reload() {
  RETURN_IF_ERROR(service_->Reload(LoadSetup()));
  jobs_ = service_->MakeScheduler();
  return absl::OkStatus();
}

void TestService::RunDueJobs() {
  replica_jobs_->RunDue();
  if (service_->FollowElection([this] { jobs_.reset(); })) jobs_ = service_->MakeScheduler();
  jobs_->RunDue();
}

void TestService::Pass(absl::Duration duration, absl::Duration step) {
  for (const absl::Time end = clock_.Now() + duration; clock_.Now() < end;) {
    clock_.Advance(std::min(step, end - clock_.Now()));
    RunDueJobs();
  }
}

JsonReply TestService::Http(string_view request, string_view body, string_view token) const {
  using Pair = std::pair<std::string, std::string>;
  const Pair method_and_url = absl::StrSplit(request, absl::MaxSplits(' ', 1));
  const Pair path_and_query = absl::StrSplit(method_and_url.second, absl::MaxSplits('?', 1));
  HttpRequest http = {.method = method_and_url.first,
                      .path = path_and_query.first,
                      .authorization = token.empty() ? "" : absl::StrCat("Bearer ", token),
                      .peer = "127.0.0.1",
                      .body = std::string(body)};
  for (const string_view parameter : absl::StrSplit(path_and_query.second, '&', absl::SkipEmpty()))
    http.query.insert(Pair(absl::StrSplit(parameter, absl::MaxSplits('=', 1))));
  HttpResponse response = router_->Handle(http);
  return {response.status, std::move(response.body), std::move(response.headers)};
}

JsonReply TestService::Ok(string_view request, string_view body, string_view token) const {
  JsonReply reply = Http(request, body, token);
  EXPECT_EQ(reply.status, 200) << request << ": " << reply.body;
  return reply;
}

std::string TestService::NewToken(string_view role, string_view subject) const {
  return Ok(absl::StrCat("POST /v1/tokens?role=", role, "&subject=", subject))["/secret"];
}

std::string TestService::Tiers(string_view origin, string_view zone) const {
  return Summary(*service_->plan(), origin, zone);
}

const api::Parts& TestService::parts() const { return service_->api_parts(); }

}  // namespace uptier
