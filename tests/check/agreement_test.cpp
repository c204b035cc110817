// Every shortcut against the plain evaluator on every input, for models both right and wrong.
#include <cfenv>
#include "kernel/lane_kernel.hpp"
#include "model/structure.hpp"
#include "numeric/expr_node.hpp"
#include "run/multiset_order.hpp"

#include "helpers/random_claims.hpp"

namespace attest::test {
namespace {

/// A test of agreement means little unless it has met both verdicts.
struct Verdicts {
  int right = 0;
  int wrong = 0;

  void note(const Truth& truth) {
    if (truth.failures > 0) ++wrong;
    if (truth.failures == 0 && truth.open == 0) ++right;
  }
};

Size large_if(bool is_large) { return is_large ? Size::large : Size::tiny; }

}  // namespace

TEST_CASE("enumerate agrees with the plain evaluator on random models") {
  Verdicts seen;
  Workload workload;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    Claim claim = random_claim(random, false, large_if(seed % 9 == 0));
    const Arithmetic arithmetic = random_arithmetic(random);
    fit_task_to_model(claim, arithmetic, random, seed % 2 == 0 ? 0 : 4);
    const Truth truth = plain_enumeration(claim, arithmetic);
    seen.note(truth);
    workload.add(expect_agreement(claim, arithmetic, truth,
                                  {.method = Method::enumerate, .count = seed % 4 != 1}));
  }
  CHECK((seen.right > 150 && seen.wrong > 150));
  CHECK(workload.by_kernel > 6000);
  CHECK(workload.by_plain > 500);
}

TEST_CASE("multisets agrees with the plain evaluator on random symmetric models") {
  Verdicts seen;
  Workload workload;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    Claim claim = random_claim(random, true, large_if(seed % 7 == 0));
    const Arithmetic arithmetic = random_arithmetic(random);
    // Wanting nothing leaves faults and the integer bits to be compared.
    std::get<Formula>(claim.task.rule).when = random.pick<Expr>({0, 1, count_of(1) == token_at(0)});
    if (random.one_in(4)) claim.task.promise.condition = count_of(1) >= 1;
    const Truth truth = plain_enumeration(claim, arithmetic);
    seen.note(truth);
    workload.add(expect_agreement(claim, arithmetic, truth,
                                  {.method = Method::multisets, .count = seed % 2 == 0}));
  }
  CHECK(workload.by_kernel > 1000);
  CHECK((seen.right > 50 && seen.wrong > 50));
}

TEST_CASE("all methods agree with the plain evaluator on random matchers") {
  Verdicts seen;
  Workload workload;
  for (std::uint64_t seed = 0; seed < 250; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const std::size_t order = seed % 3 == 0 ? 3 : 2;
    const Claim claim = random_matcher(random, order, false, large_if(seed % 11 == 0));
    const Arithmetic arithmetic = random_arithmetic(random);
    const Truth truth = plain_enumeration(claim, arithmetic);
    seen.note(truth);
    workload.add(expect_agreement(claim, arithmetic, truth,
                                  {.method = Method::enumerate, .count = true, .threads = 1}));
    expect_agreement(claim, arithmetic, truth, {.method = Method::multisets, .count = true});
    const bool constants_fit =
        Evaluator(claim, arithmetic, kTestWorkingBits).first_pass() != nullptr;
    // At order 3, a blank with a part of a token's vector is outside the method.
    const Rational* stray = as_rational(claim.model.embedding.blank->at(0));
    if (constants_fit && (order == 2 || *stray == 0))
      expect_agreement(claim, arithmetic, truth, {.method = Method::bounds});
  }
  CHECK(workload.by_lanes > 5000);
  CHECK(workload.by_kernel > 5000);
  CHECK((seen.right > 50 && seen.wrong > 50));
}

TEST_CASE("the lane kernel never contradicts the plain evaluator") {
  std::map<Outcome, int> seen;
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const Claim claim =
        random_matcher(random, seed % 4 == 0 ? 3 : 2, true, large_if(seed % 15 == 0));
    Evaluator evaluator(claim, random_arithmetic(random), kTestWorkingBits);
    const auto lanes =
        LaneKernel::make(evaluator, std::vector(*claim.task.length, allowed_tokens(claim, 1)));
    if (!lanes) continue;
    lanes->fill();
    Input previous;
    for (const Input& input : all_inputs(claim)) {
      std::vector<std::size_t> digits;
      for (const Token token : input) digits.push_back(token - 1);
      const auto changed = std::ranges::mismatch(input, previous).in1 - input.begin();
      const Outcome fast = lanes->judge(digits, static_cast<std::size_t>(changed))[digits.back()];
      const Outcome plain = evaluator.evaluate(as_runs(input)).outcome;
      if (fast != Outcome::open && plain != Outcome::open) REQUIRE(fast == plain);
      ++seen[fast];
      previous = input;
    }
  }
  CHECK((seen[Outcome::right] > 500 && seen[Outcome::wrong] > 500));
}

TEST_CASE("with the kernel off, the plain evaluator alone gives the same results") {
  Workload workload;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const Arithmetic arithmetic = random_arithmetic(random);
    Claim claim = seed % 2 == 0 ? random_matcher(random, 2, true) : random_claim(random, false);
    if (seed % 2 != 0) fit_task_to_model(claim, arithmetic, random, 8);
    workload.add(expect_agreement(claim, arithmetic, plain_enumeration(claim, arithmetic),
                                  {.count = true, .kernel = false}));
  }
  CHECK((workload.by_lanes == 0 && workload.by_kernel == 0 && workload.by_plain > 500));
}

TEST_CASE("multisets come in order, and seeking finds the same ones") {
  for (const auto& [length, kinds] : {std::pair{1U, 1U}, {4U, 1U}, {1U, 5U}, {4U, 3U}, {3U, 6U}}) {
    MultisetOrder walked(length, kinds);
    MultisetOrder sought(length, kinds);
    walked.seek(0);
    Integer inputs = 0;
    Input previous;
    for (std::uint64_t rank = 0; rank < walked.size(); ++rank) {
      if (rank > 0) walked.advance();
      sought.seek(rank);
      REQUIRE(sought.runs() == walked.runs());
      REQUIRE(previous < spell_out(walked.runs()));
      previous = spell_out(walked.runs());
      inputs += arrangements(walked.runs());
    }
    CHECK(inputs == pow(Integer(kinds), length));
  }
}

TEST_CASE("heads that see only their own position agree with plain enumeration") {
  Random random(63);
  for (int trial = 0; trial < 40; ++trial) {
    INFO(trial);
    const Arithmetic arithmetic = random_arithmetic(random);
    Claim claim = random_claim(random, false);
    claim.model.embedding.blank.reset();
    for (Layer& layer : claim.model.layers) {
      if (auto* recurrence = std::get_if<Recurrence>(&layer.mixer)) recurrence->blank.clear();
      auto* attention = std::get_if<Attention>(&layer.mixer);
      if (attention == nullptr) continue;
      for (Head& head : attention->heads) head.mask = Mask::window(1);
    }
    fit_task_to_model(claim, arithmetic, random, 6);
    expect_agreement(claim, arithmetic, plain_enumeration(claim, arithmetic),
                     {.count = true, .working_bits = kTestWorkingBits});
  }
}

TEST_CASE("the caller's rounding mode changes no verdict, and is left as it was") {
  const Subject subject = build("match2", {{"N", "5"}, {"M", "7"}}).subject;
  const Options options{.method = Method::enumerate, .count = true};
  std::fesetround(FE_UPWARD);
  const CheckResult result = check(subject, Format::fixed(6), options);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(mode == FE_UPWARD);
  CHECK(result.failures == 4380);
}

}  // namespace attest::test
