// Rounds in which few addresses have new samples, against the same rounds worked out from nothing.

#include <sched.h>

#include <algorithm>
#include <random>

#include "engine/plan/diff.h"
#include "service/planning/plan_inputs.h"
#include "store/codec/codec.h"
#include "tests/support/service/probed_service.h"

namespace uptier {
namespace {

// Enough for several threads. They lie in the test's two regions, and in none.
constexpr uint32_t kAddresses = 4500;
constexpr const char* kProbers[] = {"FRA", "HKG", "IAD", "IAD2", "JNB", "NRT", "ORD", "SIN"};

// Keeps this thread, and those that it starts, to one processor.
class OneProcessor {
 public:
  OneProcessor() {
    sched_getaffinity(0, sizeof allowed_, &allowed_);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
  }
  ~OneProcessor() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

 private:
  cpu_set_t allowed_;
};

class SmallRoundsTest : public ProbedServiceTest, public testing::WithParamInterface<int> {
 protected:
  SmallRoundsTest() {
    for (uint32_t i = 0; i < kAddresses; ++i)
      ips.push_back(IpAddress::V4(0xC6120001 + 20 * i).ToString());
    service.config.window = absl::Hours(2);
    service.config.rounds_kept = 2;
  }

  // Returns samples of one address in `one_in`. A few are lost, timed, or fast enough for anycast.
  std::vector<RawSample> Draw(uint32_t one_in) {
    std::vector<RawSample> samples;
    for (const std::string& ip : ips) {
      if (random() % one_in != 0) continue;
      const bool anycast = random() % 20 == 0;
      for (const char* pop : kProbers) {
        if (random() % 3 == 0) continue;
        const auto ms = static_cast<float>(anycast              ? 1
                                           : random() % 30 == 0 ? 0
                                                                : 100 + random() % 60);
        samples.push_back({pop, ip, ms, clock.Now() - absl::Seconds(random() % 600),
                           anycast ? static_cast<float>(50 + random() % 300) : 0,
                           anycast ? "shop" : ""});
      }
    }
    return samples;
  }

  static void ExpectTheSame(const Plan& a, const Plan& b) {
    ASSERT_TRUE(SayTheSame(a.measurements().probes(), b.measurements().probes()));
    ASSERT_THAT(ChangedAddresses(a.choices(), b.choices()), testing::IsEmpty());
    ASSERT_TRUE(AreAlikeButForAddresses(a.choices(), b.choices()));
    for (RegionId region = 0; region < a.catalogue().size(); ++region) {
      ASSERT_TRUE(std::ranges::equal(a.vote(region).tallies, b.vote(region).tallies, {},
                                     &Tally::weight, &Tally::weight));
    }
    for (const OriginId& origin : a.Entries())
      ASSERT_TRUE(Told(a, origin) == Told(b, origin)) << origin.ToString();
  }

  static std::tuple<Basis, UpperTiers, Anycast, int> Told(const Plan& plan,
                                                          const OriginId& origin) {
    const Decision decision = plan.Decide(origin);
    return {decision.basis, decision.tiers, decision.anycast.verdict, decision.anycast.instances};
  }

  static void ExpectEveryChangeFound(const Plan& before, const Plan& after) {
    const std::vector<OriginId> found = Diff(before, after, 0).changed;
    ASSERT_TRUE(std::ranges::is_sorted(found));
    for (const Plan* plan : {&before, &after}) {
      for (const OriginId& origin : plan->Entries()) {
        if (Told(before, origin) == Told(after, origin) &&
            before.Lists(origin) == after.Lists(origin))
          continue;
        ASSERT_TRUE(std::ranges::binary_search(found, origin)) << origin.ToString();
      }
    }
  }

  // Returns the newest stored inputs, as a replica that has `known` reads them.
  PlanInputs Load(const PlanInputs& known) const {
    Store& store = service.service().store();
    return LoadPlanInputs(store, store.Read(NewestVersion).value().value(), known).value();
  }

  std::mt19937 random{static_cast<uint32_t>(GetParam())};
  std::vector<std::string> ips;
};

// The other service forgets all its work before each round, by a restart. It also has one
// processor, and gets the samples in another order.
TEST_P(SmallRoundsTest, GiveWhatFullRoundsDo) {
  TestService restarted(clock);
  restarted.config.window = service.config.window;
  service.Start();
  PlanInputs followed;
  int64_t most_layers = 0;
  int round = 0;
  // The samples of the first two rounds expire in the last few.
  for (const uint32_t one_in : {2, 1, 100, 100, 10, 100, 2, 100, 100, 100, 100, 100}) {
    SCOPED_TRACE(++round);
    clock.Advance(absl::Minutes(14));
    std::vector<RawSample> samples = Draw(one_in);
    const std::shared_ptr<const Plan> before = plan();
    const auto end_round = [&](TestService& one) {
      if (round == 3 || round == 6)
        one.Ok(round == 3 ? "PUT /v1/drains/ORD" : "DELETE /v1/drains/ORD");
      static_cast<const api::ProbeParts&>(one.parts()).sample_buffer.Add(samples, clock.Now());
      one.Ok("POST /v1/replan");
    };
    end_round(service);
    {
      const OneProcessor one;
      restarted.Start();
      std::ranges::shuffle(samples, random);
      end_round(restarted);
    }
    ExpectTheSame(*plan(), *restarted.service().plan());
    ExpectEveryChangeFound(*before, *plan());
    followed = Load(followed);
    ExpectTheSame(*plan(), followed.PlanWith({}, 0));
    ExpectTheSame(*plan(), Load({}).PlanWith({}, 0));
    most_layers = std::max(most_layers, QueryInt("SELECT count(*) FROM layers WHERE base <> ''"));
    if (round % 5 != 0) continue;
    const uint64_t version = plan()->version();
    service.Start();  // Reads the window back from its layers.
    EXPECT_EQ(plan()->version(), version);
  }
  EXPECT_GT(most_layers, 4);
  EXPECT_LT(plan()->measurements().probes().addresses.size(), kAddresses * 3 / 4);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SmallRoundsTest, testing::Values(1, 2));

}  // namespace
}  // namespace uptier
