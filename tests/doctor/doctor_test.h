// The fixture of the doctor's tests: a service, servers and certificates that exist only in memory.

#pragma once

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "doctor/context.h"
#include "tests/support/edge/synthetic_plans.h"
#include "tests/support/matchers.h"
#include "tests/support/simulated_clock.h"
#include "tests/support/test_folder.h"

namespace uptier::doctor {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using End = VisitResult::End;

// A certificate with a new key. With no `issuer` it is an authority.
class TestCertificate {
 public:
  TestCertificate(const std::string& name, const TestCertificate* issuer, int days_left = 60,
                  int days_old = 30)
      : key_(EVP_EC_gen("P-256"), EVP_PKEY_free), x509_(X509_new(), X509_free) {
    const TestCertificate& signer = issuer == nullptr ? *this : *issuer;
    X509* own = x509_.get();
    X509_NAME_add_entry_by_txt(X509_get_subject_name(own), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
    X509_set_issuer_name(own, X509_get_subject_name(signer.x509_.get()));
    const time_t now = absl::ToTimeT(SimulatedClock().Now());
    ASN1_TIME_adj(X509_getm_notBefore(own), now, -days_old, 0);
    ASN1_TIME_adj(X509_getm_notAfter(own), now, days_left, 0);
    X509_set_pubkey(own, key_.get());
    X509_sign(own, signer.key_.get(), EVP_sha256());
  }

  // Returns the certificate and then its key.
  std::string Pem() const {
    const std::unique_ptr<BIO, decltype(&BIO_free)> out(BIO_new(BIO_s_mem()), BIO_free);
    PEM_write_bio_X509(out.get(), x509_.get());
    PEM_write_bio_PrivateKey(out.get(), key_.get(), nullptr, nullptr, 0, nullptr, nullptr);
    char* text = nullptr;
    const size_t size = BIO_get_mem_data(out.get(), &text);
    return {text, size};
  }

 private:
  std::shared_ptr<EVP_PKEY> key_;
  std::shared_ptr<X509> x509_;
};

// Returns each warning and fault as "fault SUBJECT: TEXT => REMEDY". Each must have a remedy.
inline std::vector<std::string> Problems(const Findings& findings) {
  std::vector<std::string> lines;
  for (const Finding& finding : findings.List()) {
    if (finding.severity == Severity::kOk) continue;
    EXPECT_NE(finding.remedy, "") << finding.text;
    lines.push_back(absl::StrCat(finding.severity == Severity::kFault ? "fault " : "warning ",
                                 finding.subject, ": ", finding.text, " => ", finding.remedy));
  }
  return lines;
}

// Matches a list of Problems that has one line, which begins with `start` and has `words`.
inline testing::Matcher<std::vector<std::string>> Only(const std::string& start,
                                                       const std::string& words) {
  return ElementsAre(AllOf(StartsWith(start), HasSubstr(words)));
}

class DoctorTest : public testing::Test {
 protected:
  std::string Issue(const std::string& name, int days_left = 60) const {
    return TestCertificate(name, &authority, days_left).Pem();
  }

  std::string DutyAt(absl::Duration offset) const {
    return absl::StrCat("stamp: ", absl::ToUnixMicros(clock.Now() + offset));
  }

  SimulatedClock clock;
  TestFolder folder;
  TestCertificate authority{"authority", nullptr, 1000};
  std::string ca_file = folder.Write("ca.pem", authority.Pem());

  // The service's answers in protobuf's text format, by the name of the request. For Reach, a space
  // and the target follow. A call with no answer fails with `refusal`.
  std::map<std::string, std::string> answers;
  absl::Status refusal = absl::UnavailableError("no answer");
  // What a visit finds at a URL such as "https://192.0.2.1:443". Every other is refused.
  std::map<std::string, VisitResult> servers;
  std::vector<Visit> visits;

  Context context = {
      [this](const auto& request, auto& response) { return Answer(request, response); },
      [this](const Visit& visit) { return Serve(visit); }, clock};

 private:
  absl::Status Answer(const google::protobuf::Message& request,
                      google::protobuf::Message& response) const {
    std::string key = request.GetDescriptor()->name();
    if (const auto* target = request.GetDescriptor()->FindFieldByName("target"))
      absl::StrAppend(&key, " ", request.GetReflection()->GetString(request, target));
    if (!answers.contains(key)) return refusal;
    edge::ParseText(answers.at(key), response);
    return absl::OkStatus();
  }

  VisitResult Serve(const Visit& visit) {
    const absl::MutexLock lock(&mutex_);
    visits.push_back(visit);
    const auto found = servers.find((visit.tls ? "https://" : "http://") + visit.server.ToString());
    return found == servers.end() ? VisitResult{End::kRefused} : found->second;
  }

  absl::Mutex mutex_;
};

}  // namespace uptier::doctor
