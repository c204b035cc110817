// Every shortcut that rounded operations can take, against the plain evaluator.
#include "check/method.hpp"
#include "helpers/random_claims.hpp"
#include "helpers/random_trained.hpp"
#include "kernel/ordered/machine_format.hpp"
#include "model/evaluator.hpp"
#include "model/structure.hpp"

namespace attest::test {
namespace {

Claim any_kind_of_claim(Random& random) {
  switch (random.between(0, 4)) {
    case 0:
      return random_claim(random, false, random.one_in(4) ? Size::large : Size::tiny);
    case 1:
      return random_trained_claim(random, 2, 2, false, 1);
    default:
      return random_layered_claim(random, Sight::anything);
  }
}

Claim match2_claim(const char* length, const char* modulus) {
  return std::get<Claim>(build("match2", {{"N", length}, {"M", modulus}}).subject);
}

/// The mean of the tokens' values, against the task "it is above `threshold`".
Claim mean_above(std::size_t length, long low, long high, const Rational& threshold) {
  const auto embed = [&](Token token) { return Vector{token == 1 ? low : high}; };
  const Head head{.query = {{{0}}}, .keys = {{{{0}}}}, .values = {{{{1}}}}};
  const Expr total = low * count_of(1) + high * count_of(2);
  return {{Embedding::of_tokens(2, embed), {Layer{Attention{{head}}, {coordinate(0) > threshold}}}},
          {length, Formula{{total > threshold * length}}}};
}

std::string refusal_of(const Claim& claim, const Format& format, Method method) {
  return message_of([&] { check(claim, format, {.method = method}); });
}

}  // namespace

TEST_CASE("operations on doubles round as those on rationals do, near ties too") {
  Random random(1);
  int doubly_rounded = 0;
  for (int trial = 0; trial < 6000; ++trial) {
    const Format format =
        random.pick<Format>({Format::fixed(0), Format::fixed(30), Format::named("e4m3"),
                             Format::named("e8m30"), Format::named("e10m50")});
    ordered::MachineFormat machine(format, {});
    machine.allow_integer_bits(20);
    const auto number = [&] {
      // A few bits that are far apart make results just off a tie.
      Rational sum = random.between(1, 3);
      for (int bit = 0; bit < 2; ++bit)
        sum += random.between(-1, 1) * two_to(-random.between(2, 52));
      return std::max(format.round(sum * two_to(random.between(-3, 2))), format.round(1));
    };
    const Rational a = number() * random.pick<long>({-1, 1});
    const Rational b = number();
    const auto x = a.convert_to<double>();
    const auto y = b.convert_to<double>();
    REQUIRE(Rational(machine.sum(x, y)) == format.round(a + b));
    REQUIRE(Rational(machine.product(x, y)) == format.round(a * b));
    REQUIRE(Rational(machine.quotient(x, y)) == format.round(a / b));
    doubly_rounded += format.round(Rational(x * y)) != format.round(a * b) ? 1 : 0;
  }
  CHECK(doubly_rounded > 10);
}

TEST_CASE("soak: the ordered kernel agrees with the plain evaluator") {
  Workload work;
  int wrong = 0;
  for (const std::uint64_t seed : soak_seeds(400, 20)) {
    INFO("seed " << seed);
    Random random(seed);
    const Arithmetic arithmetic = arithmetic_of(random_ordered_format(random));
    Claim claim = any_kind_of_claim(random);
    fit_task_to_model(claim, arithmetic, random, random.one_in(2) ? 0 : 6);
    const Truth truth = plain_enumeration(claim, arithmetic);
    wrong += truth.failures > 0 ? 1 : 0;
    work.add(
        expect_agreement(claim, arithmetic, truth, {.method = Method::enumerate, .count = true}));
  }
  CHECK_SEEDS_REACH(wrong > 80);
  CHECK(work.by_kernel > work.by_plain);
}

TEST_CASE("the ordered kernel decodes as the plain evaluator does") {
  const Subject adder = build("adder", {{"digits", "1"}}).subject;
  int wrong = 0;
  for (const Format& format : {format_in("stepwise", 6), format_in("stepwise", 12),
                               format_in("eager", "bf16"), format_in("flash", "fp32")}) {
    const CheckResult plain = check(adder, format, {.count = true, .kernel = false});
    const CheckResult fast = check(adder, format, {.count = true});
    CHECK((fast.failures == plain.failures.value() && fast.integer_bits == plain.integer_bits));
    wrong += plain.failures > 0 ? 1 : 0;
  }
  CHECK((wrong > 0 && wrong < 4));
}

TEST_CASE("multisets agrees with enumeration in fixed point, or says that order matters") {
  int wrong = 0;
  int open = 0;
  for (const std::uint64_t seed : soak_seeds(250, 20)) {
    INFO("seed " << seed);
    Random random(seed);
    const bool saturates = random.one_in(2);
    const Format format = format_in(saturates ? "saturating" : "stepwise", random.between(1, 4));
    const Claim claim = random.one_in(2) ? random_layered_claim(random, Sight::all_alike)
                                         : random_matcher(random, random.size(2, 3), false);
    const Truth truth = plain_enumeration(claim, arithmetic_of(format));
    wrong += truth.failures > 0 && truth.failures < truth.inputs ? 1 : 0;
    const Options sorted{.method = Method::multisets, .count = true};
    const bool is_open = saturates && !check(claim, format, sorted).failures;
    open += is_open ? 1 : 0;
    expect_agreement(claim, arithmetic_of(format), truth,
                     is_open ? Options{.count = true} : sorted);
  }
  CHECK_SEEDS_REACH(wrong > 30 && open > 0);
  CHECK(open < 30);
}

TEST_CASE("closure agrees with enumeration in every fixed order") {
  int right = 0;
  for (const std::uint64_t seed : soak_seeds(100, 30)) {
    INFO("seed " << seed);
    Random random(seed);
    const Arithmetic arithmetic = arithmetic_of(random_ordered_format(random));
    Claim claim = random_layered_claim(random, Sight::windows);
    fit_automaton_to_model(claim, arithmetic, random, random.one_in(2) ? 0 : 20);
    const Truth truth = plain_enumeration(claim, arithmetic);
    right += truth.failures == 0 ? 1 : 0;
    expect_agreement(claim, arithmetic, truth, {.method = Method::closure});
  }
  CHECK_SEEDS_REACH(right > 20);
}

TEST_CASE("groups agrees with multisets, and its outward run holds for finer formats") {
  int right = 0;
  int wrong = 0;
  int onward = 0;
  for (const std::uint64_t seed : soak_seeds(300, 20)) {
    INFO("seed " << seed);
    Random random(seed);
    const NamedValues sizes{{"M", std::to_string(random.size(2, 6))},
                            {"c", random.pick<std::string>({"3/2", "3", "7", "20", "100"})}};
    Claim claim = random.one_in(2) ? random_matcher(random, 2, false)
                                   : std::get<Claim>(build("match2", sizes).subject);
    claim.task.length = random.size(3, 9);
    const long bits = random.between(0, 9);
    const Format format = format_in("stepwise", bits);
    if (!weighs_by_groups(claim, lower(claim.model), arithmetic_of(format))) continue;
    const CheckResult sorted = check(claim, format, {.method = Method::multisets});
    const CheckResult grouped = check(claim, format, {.method = Method::groups});
    REQUIRE(grouped.verdict == sorted.verdict);
    ++(sorted.counterexample ? wrong : right);
    if (!sorted.counterexample) REQUIRE(grouped.integer_bits == sorted.integer_bits);

    const Options options{.method = Method::groups};
    Job job{onward_from(format), options};
    const Verdict from_here = check_briefly(claim, job).verdict;
    if (from_here == Verdict::undecided) continue;
    onward += from_here == Verdict::certified ? 1 : 0;
    for (const long more : {0, 1, 5}) {
      REQUIRE(
          check(claim, format_in("stepwise", bits + more), {.method = Method::multisets}).verdict ==
          from_here);
    }
  }
  CHECK_SEEDS_REACH(right > 40 && wrong > 40 && onward > 10);
}

TEST_CASE("multisets is off for floats, where it would miscount") {
  const auto claim =
      std::get<Claim>(build("match2", {{"N", "3"}, {"M", "5"}, {"c", "5/2"}}).subject);
  const Format format = format_in("stepwise", "e4m3");
  CHECK_CONTAINS(refusal_of(claim, format, Method::multisets), "depends on the order");
  int if_sorted = 0;
  for (Input input : all_inputs(claim)) {
    std::ranges::sort(input);
    if_sorted += evaluate(claim, format, as_runs(input)).outcome == Outcome::wrong ? 1 : 0;
  }
  CHECK((if_sorted == 77 && check(claim, format, {.count = true}).failures == 72));
  CHECK(evaluate(claim, format, as_runs({1, 1, 2})).outcome == Outcome::right);
  CHECK(evaluate(claim, format, as_runs({2, 1, 1})).outcome == Outcome::wrong);
}

TEST_CASE("multisets leaves open a saturating sum whose sorted form alone would pass") {
  // The denominator saturates, so each weight is 1/4, and six terms of 3/4 saturate too.
  Claim claim = mean_above(12, -3, 3, 0);
  claim.task.promise.condition = count_of(1) == 6;
  claim.model.layers[0].mlp = {coordinate(0) >= 0};
  claim.task.rule = Formula{{1}};
  const Format format = format_in("saturating", 2);
  CHECK(evaluate(claim, format, {{1, 6}, {2, 6}}).outcome == Outcome::right);
  CHECK(check(claim, format, {.method = Method::multisets}).verdict == Verdict::undecided);
  CHECK(spell_out(check(claim, format).counterexample.value().input) ==
        Input{2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1});
}

TEST_CASE("bounds is off, since the extreme inputs can pass while another fails") {
  // Token 2 takes all the weight, and three weights of 1/3 round to 1/4 each.
  Embedding embedding = Embedding::of_tokens(2, [](Token x) { return Vector{x == 1 ? -8 : 8, 1}; });
  embedding.blank = zeros(2);
  const Head head{.query = {{{0, 1}}}, .keys = {{{{1, 0}}}}, .values = {{{{0, 1}}}}};
  const Claim claim{{embedding, {Layer{Attention{{head}}, {coordinate(0) >= 1}}}},
                    {4, Exists{1, {token_at(1) == 2}}}};
  const Format format = format_in("stepwise", 2);
  CHECK(check(claim, Format::fixed(2), {.method = Method::bounds}).verdict == Verdict::certified);
  CHECK_CONTAINS(refusal_of(claim, format, Method::bounds), "the arithmetic stored");
  for (const Input& extreme : {Input{1, 1, 1, 1}, {1, 1, 1, 2}, {2, 2, 2, 2}}) {
    CHECK(evaluate(claim, format, as_runs(extreme)).outcome == Outcome::right);
  }
  CHECK(spell_out(check(claim, format, {.method = Method::groups}).counterexample.value().input) ==
        Input{1, 2, 2, 2});
  const Claim long_one = match2_claim("1000", "7");
  CHECK(evaluate(long_one, format_in("stepwise", 7), {{1, 1}, {6, 999}}).outcome == Outcome::wrong);
}

TEST_CASE("branch and the kernels of stored are off, where they would certify") {
  const Subject adder = build("adder", {{"digits", "1"}}).subject;
  CHECK(check(adder, Format::fixed(8), {.method = Method::branch}).verdict == Verdict::certified);
  CHECK(check(adder, format_in("saturating", 8)).verdict == Verdict::refuted);
  CHECK_CONTAINS(refusal_of(std::get<Claim>(adder), format_in("saturating", 8), Method::branch),
                 "the arithmetic stored");

  const Claim claim = match2_claim("4", "24");
  CHECK(check(claim, Format::named("fp16"), {.method = Method::enumerate}).verdict ==
        Verdict::certified);
  CHECK(check(claim, format_in("eager", "fp16"), {.count = true}).failures == 25232);
  const Facts facts = facts_of(claim, lower(claim.model), arithmetic_of(format_in("stepwise", 7)));
  CHECK_FALSE((facts.suits_kernel || facts.suits_lanes || facts.suits_dense));
}

TEST_CASE("under any, only whole inputs in every order refute or count") {
  const Claim claim = match2_claim("3", "13");
  const Format format = format_in("any", "bf16");
  CHECK(check(claim, format, {.count = true}).method == Method::enumerate);
  CHECK_CONTAINS(message_of([&] { check(claim, format, {.margin = true}); }), "own margin");
  const auto counter = std::get<Claim>(build("hybrid-lookup", {{"N", "3"}}).subject);
  CHECK_CONTAINS(refusal_of(counter, format, Method::closure), "whole inputs");
}

TEST_CASE("the mean of N bits needs more bits as N grows, if sums saturate") {
  for (const auto& [length, least] : {std::pair{3U, 1}, {9U, 3}, {33U, 5}, {101U, 13}}) {
    const PrecisionResult result =
        precision(mean_above(length, 0, 1, Rational(1, 2)), {.arith = Arith::named("saturating")});
    CHECK(result.least == Threshold{least, 2 * least + 1});
    CHECK(result.proved);
  }
}

TEST_CASE("the search of floats finds what trying them all finds") {
  const Claim claim = match2_claim("3", "11");
  for (const char* arith : {"stored", "stepwise", "eager"}) {
    std::vector<std::string> frontier;
    long fewest = 12;
    for (long exponent_bits = 2; exponent_bits <= 11; ++exponent_bits) {
      for (long bits = 1; bits < fewest; ++bits) {
        const Format format = Format::named(fmt::format("e{}m{}", exponent_bits, bits));
        if (!format.fits(Arith::named(arith)) ||
            check(claim, format.with(Arith::named(arith))).verdict != Verdict::certified) {
          continue;
        }
        frontier.push_back(format.name());
        fewest = bits;
      }
    }
    const FloatPrecisionResult found = float_precision(claim, {.arith = Arith::named(arith)});
    CHECK(found.verdict == Verdict::certified);
    CHECK(std::ranges::equal(found.frontier, frontier, {}, &Format::name));
  }
  Claim never = claim;
  never.task.rule = Formula{{2}};
  CHECK(float_precision(never).verdict == Verdict::refuted);
  CHECK_CONTAINS(float_precision(never, {}, 10).limit, "stopped at 10 bits");
}

}  // namespace attest::test
