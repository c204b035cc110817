#include <atomic>

#include "check/method.hpp"
#include "helpers/command.hpp"
#include "helpers/files.hpp"
#include "helpers/random_claims.hpp"
#include "helpers/random_parts.hpp"
#include "model/structure.hpp"

namespace attest::test {
namespace {

/// Token 1 scores `score` and has value 1. Token 2 has 0 for both.
Claim two_token_mean(const Expr& score, const Expr& rule, Mask mask = {}) {
  const Head head{.query = {{{0}}, {score}}, .keys = {{{{1}}}}, .values = {{{{1}}}}, .mask = mask};
  return {{Embedding{{{{1}, {0}}}}, {Layer{Attention{{head}}}}}, {std::nullopt, Formula{{rule}}}};
}

Claim match2_at_every_length(const std::string& modulus, const std::string& c) {
  return std::get<Claim>(build("match2", {{"N", "all"}, {"M", modulus}, {"c", c}}).subject);
}

std::string first_failure(const Claim& claim, const Format& format,
                          Method method = Method::automatic) {
  const CheckResult result = check(claim, format, {.method = method});
  return result.first_failing_length ? result.first_failing_length->str() : name_of(result.verdict);
}

/// What the methods for one length say of the lengths up to `longest`.
struct ShortLengths {
  std::optional<std::size_t> first_failing;
  long integer_bits = 0;
  bool is_open = false;
};

ShortLengths visit_lengths(Claim claim, const Format& format, std::size_t longest) {
  ShortLengths found;
  for (std::size_t length = 1; length <= longest && !found.first_failing; ++length) {
    claim.task.length = length;
    const bool is_symmetric{
        Evaluator(claim, arithmetic_of(format), kTestWorkingBits).facts().ignores_order};
    CheckResult result;
    try {
      result = check(claim, format,
                     {.method = is_symmetric ? Method::multisets : Method::enumerate,
                      .threads = 1,
                      .working_bits = kTestWorkingBits});
    } catch (const NothingAsked& nothing) {
      result = nothing.result;
    } catch (const InputError& error) {
      REQUIRE(std::string(error.what()) == kNothingPromised);
      continue;
    }
    found.is_open = found.is_open || result.verdict == Verdict::undecided;
    found.integer_bits = std::max(found.integer_bits, result.integer_bits);
    if (result.counterexample) found.first_failing = length;
  }
  return found;
}

struct LengthTally {
  std::size_t certified = 0;
  std::size_t faults = 0;
  std::size_t late = 0;
  std::size_t undecided = 0;
};

/// With `is_whole`, the promise allows no input past `longest`.
void expect_same_lengths(const Claim& claim, const Format& format, Method method,
                         std::size_t longest, bool is_whole, LengthTally& tally) {
  const ShortLengths truth = visit_lengths(claim, format, longest);
  if (truth.is_open) return;
  CheckResult result;
  try {
    result = check(
        claim, format,
        {.method = method, .threads = 1, .max_states = 20'000, .working_bits = kTestWorkingBits});
  } catch (const InputError& error) {
    CHECK(
        (contains(error.what(), "no input meets") || contains(error.what(), "asks for no output")));
    CHECK(!truth.first_failing);
    return;
  }
  if (truth.first_failing) {
    CHECK(result.first_failing_length == Integer(*truth.first_failing));
  } else if (result.first_failing_length) {
    CHECK(*result.first_failing_length > longest);
  }
  if (result.verdict == Verdict::certified) {
    ++tally.certified;
    CHECK(result.integer_bits >= truth.integer_bits);
    if (is_whole) CHECK(result.integer_bits == truth.integer_bits);
  }
  if (is_whole && !truth.first_failing) CHECK(result.verdict == Verdict::certified);
  if (result.verdict == Verdict::undecided) ++tally.undecided;
  if (result.first_failing_length > 3) ++tally.late;
  if (result.counterexample && result.counterexample->is_fault) ++tally.faults;
}

Expr random_count_form(Random& random, std::size_t alphabet) {
  Expr sum = random.between(-3, 3);
  for (Token token = 1; token <= alphabet; ++token)
    sum = sum + random.between(-3, 3) * count_of(token);
  return sum;
}

Expr random_count_test(Random& random, std::size_t alphabet, const Expr& own = token_at(0)) {
  const Expr a = random_count_form(random, alphabet);
  const Expr b = random_count_form(random, alphabet);
  return random.pick<Expr>({a > 0, a >= b, a == 0, mod(a, 3) == 1, round(a / 2) == b,
                            (a > 0) * (b < 2), max(a, b) > 9, min(a, b) > own, select(a, b > 4, 0),
                            count_of(1) > 4,
                            lookup(min(count_of(1), 2), {{0, 0}, {1, a > 0}, {2, b > 0}})});
}

Expr length_term(std::size_t alphabet) {
  Expr sum = 0;
  for (Token token = 1; token <= alphabet; ++token) sum = sum + count_of(token);
  return sum;
}

Layer random_counting_layer(Random& random, std::size_t width, bool is_masked) {
  Attention attention{{}, random.one_in(3)};
  const std::size_t mixed = attention.residual ? width : random.size(1, 2);
  for (std::size_t count = random.one_in(4) ? 2 : 1; count > 0; --count) {
    Head head{random_affine(random, 1, width),
              {random_affine(random, 1, width)},
              {random_affine(random, mixed, width)},
              random.pick<Expr>({0, 1, 1, 2, 8})};
    if (is_masked)
      head.mask = random.pick<Mask>({Mask::causal(),
                                     Mask::causal(),
                                     Mask::past(),
                                     Mask::future(),
                                     Mask::strict_future(),
                                     {}});
    attention.heads.push_back(head);
  }
  Layer layer{attention};
  if (random.one_in(2))
    layer.mlp = {random_function(random, {coordinate(0), coordinate(mixed - 1)}, 2)};
  return layer;
}

/// A tolerance, or a task that seldom asks, lets it be right for a while, or always.
Claim random_counting_claim(Random& random, std::size_t alphabet, std::size_t depth,
                            bool is_masked) {
  std::size_t width = random.size(1, 2);
  Claim claim{{Embedding::of_tokens(alphabet, [&](Token) { return random_vector(random, width); })},
              {std::nullopt, Formula{}}};
  if (random.one_in(2)) claim.model.embedding.blank = random_vector(random, width);
  if (random.one_in(6))
    claim.model.layers.push_back(
        {Attention{{}, true}, {random_function(random, {coordinate(0)}, 2)}});
  for (std::size_t layer = 0; layer < depth; ++layer) {
    claim.model.layers.push_back(
        random_counting_layer(random, output_width(claim.model), is_masked));
  }
  width = output_width(claim.model);
  const Expr when = random.one_in(2) ? Expr(1) : random_count_test(random, alphabet);
  if (width > 1 && random.one_in(2)) {
    claim.model.readout = Readout::argmax;
    claim.task.rule = Formula{{1 + random_count_test(random, alphabet)}, when};
  } else {
    claim.task.rule = Formula{Vector(width, random_count_test(random, alphabet)), when};
    if (width == 1 && random.one_in(4))
      claim.task.rule = Exists{random.size(1, 2), {token_at(0) < token_at(1)}};
    claim.task.tolerance = random.pick<Rational>({0, {1, 2}, 1, {3, 2}, 2, 3, 100});
  }
  claim.task.at_last = is_masked && random.one_in(2);
  if (random.one_in(3)) claim.task.promise.condition = random_count_test(random, alphabet, 1);
  if (random.one_in(8)) claim.task.promise.allowed = {{1, alphabet}};
  return claim;
}

LengthTally compare_cones(std::size_t seeds, std::size_t depth, bool is_masked) {
  LengthTally tally;
  for (const std::uint64_t seed : soak_seeds(seeds, 100)) {
    INFO("seed " << seed);
    Random random(seed);
    const std::size_t alphabet = is_masked || depth > 1 ? 2 : random.size(2, 3);
    const std::size_t longest = is_masked ? 7 : 15;
    Claim claim = random_counting_claim(random, alphabet, depth, is_masked);
    const bool is_whole = random.one_in(2);
    auto& condition = claim.task.promise.condition;
    if (is_whole) condition = condition.value_or(1) * (length_term(alphabet) <= longest);
    const Format format = depth == 1 && random.one_in(6)
                              ? Format::named("e3m2")
                              : Format::fixed(random.between(0, depth == 1 ? 4 : 2));
    expect_same_lengths(claim, format, Method::cones, longest, is_whole, tally);
  }
  return tally;
}

}  // namespace

TEST_CASE("every length: one matching head fails where its blank is outweighed") {
  CHECK(first_failure(match2_at_every_length("7", "33/4"), Format::fixed(3)) == "6");
  for (const Method method : {Method::bounds, Method::cones}) {
    CHECK(first_failure(match2_at_every_length("7", "40"), Format::fixed(7), method) == "628494");
  }
  for (const auto& [length, code] : {std::pair{628493, 0}, std::pair{628494, 1}}) {
    CHECK(run_command(fmt::format("check match2 N={} M=7 c=40 --frac 7", length)).code == code);
  }
  CHECK_CONTAINS(run_command("check match2 N=all --frac 3").errors, "give one, as in c=40");
}

TEST_CASE("every length: a witness past 10^15 tokens is confirmed and shown") {
  const Claim claim = match2_at_every_length("3", "35");
  const CheckResult result = check(claim, Format::fixed(9));
  REQUIRE(result.first_failing_length > Integer("100000000000000000000"));
  CHECK(first_failure(claim, Format::fixed(9), Method::cones) ==
        result.first_failing_length->str());
  CHECK(result.counterexample->input.empty());
  CHECK(CountedInput{result.counterexample->long_input}.length() == result.first_failing_length);

  const std::string command = "check match2 N=all M=3 c=35 --frac 9";
  const std::string copies = Integer(*result.first_failing_length - 1).str();
  CHECK_CONTAINS(run_command(command).out, ":" + copies + ", run 1: wanted 0, got ");
  const nlohmann::json json = run_command(command + " --json").json();
  CHECK(json["first_failing_length"] == result.first_failing_length->str());
  CHECK(json["counterexample"]["runs"][1]["count"] == copies);
  CHECK(!json["counterexample"].contains("replay"));

  const CheckResult endless =
      check(match2_at_every_length("3", "1e9"), Format::fixed(40), {.working_bits = 256});
  CHECK(endless.verdict == Verdict::undecided);
  CHECK_CONTAINS(endless.limit, "--working-bits");
}

TEST_CASE("every length: bounds agrees with each short length") {
  LengthTally tally;
  for (const std::uint64_t seed : soak_seeds(150, 20)) {
    INFO("seed " << seed);
    Random random(seed);
    Claim claim =
        match2_at_every_length(std::to_string(random.size(1, 4)),
                               random.pick<std::string>({"0", "1", "2", "3", "4", "33/4"}));
    const Expr z = coordinate(0);
    claim.model.layers[0].mlp = {
        random.pick<Expr>({clamp(6 * z - 1, 0, 1), floor(2 * z), round(z), z > Rational(1, 4),
                           z >= Rational(1, 2), z < Rational(3, 4), z < 2})};
    if (random.one_in(4))
      claim.task.rule = Exists{1, {random.pick<Expr>({1, 0, token_at(0) <= token_at(1)})}};
    const Format format = random.one_in(4)
                              ? Format::named(random.pick<const char*>({"e3m2", "bf16", "exact"}))
                              : Format::fixed(random.between(0, 5));
    expect_same_lengths(claim, format, Method::bounds, 12, false, tally);
    if (format.rounds() && seed % 4 == 0)
      CHECK(first_failure(claim, format, Method::cones) == first_failure(claim, format));
  }
  CHECK(tally.certified > 3);
  CHECK_SEEDS_REACH(tally.late > 10);
}

TEST_CASE("every length: cones meet an irrational slope, and an exact tie") {
  const Expr ones = count_of(1);
  const Expr twos = count_of(2);
  const Format whole = Format::fixed(0);
  CHECK(first_failure(two_token_mean(1, 19 * ones > 7 * twos), whole) == "26");
  CHECK(first_failure(two_token_mean(1, 19 * ones >= 7 * twos), whole) == "145");
  CHECK(first_failure(two_token_mean(0, ones > twos), whole) == "certified");
  CHECK(first_failure(two_token_mean(0, ones >= twos), whole) == "2");
}

TEST_CASE("every length: a causal row sees the counts of its start") {
  Claim claim = two_token_mean(0, count_of(1) > count_of(2), Mask::causal());
  CHECK(first_failure(claim, Format::fixed(0)) == "2");
  claim.task.at_last = true;
  CHECK(first_failure(claim, Format::fixed(0)) == "certified");

  // The mean is at least 1/2 + 1/2N, and that is stored as 1/2 from N = 2^F on.
  claim.model.layers[0].mlp = {coordinate(0) > Rational(1, 2)};
  CHECK(first_failure(claim, Format::fixed(6)) == "65");
  const CheckResult result = check(claim, Format::fixed(30));
  CHECK(result.first_failing_length == (1L << 30) + 1);
  CHECK(result.counterexample->position == result.counterexample->long_input.size());
}

TEST_CASE("every length: cones agree with each short length") {
  const LengthTally tally = compare_cones(100, 1, false);
  CHECK_SEEDS_REACH(tally.certified > 10);
  CHECK_SEEDS_REACH(tally.late > 5);
  CHECK_SEEDS_REACH(tally.faults > 0);
  CHECK(tally.undecided <= tally.certified / 10);
}

TEST_CASE("every length: cones agree with each short length, under masks") {
  const LengthTally tally = compare_cones(80, 1, true);
  CHECK_SEEDS_REACH(tally.certified > 10);
  CHECK_SEEDS_REACH(tally.late > 2);
  CHECK(tally.undecided <= tally.certified / 10);
}

TEST_CASE("every length: cones agree with each short length, at depth 2") {
  const LengthTally tally = compare_cones(50, 2, false);
  CHECK_SEEDS_REACH(tally.certified > 5);
  CHECK_SEEDS_REACH(tally.late > 0);
  CHECK(tally.undecided <= tally.certified / 5);
}

TEST_CASE("every length: I covers a short input whose box may fault") {
  Claim claim = two_token_mean(0, 0);
  claim.model.layers[0].mlp = {1 / (3 * coordinate(0) - 1)};
  claim.task.tolerance = 100;
  claim.task.promise.condition = length_term(2) <= 5;
  const CheckResult result = check(claim, Format::fixed(4));
  CHECK(result.verdict == Verdict::certified);
  CHECK(result.integer_bits == 5);  // 1/3 is stored as 5/16, which gives -16
}

TEST_CASE("every length: a refusal names what stands in the way") {
  const auto refusal_of = [](const auto& change, const Format& format = Format::fixed(2)) {
    Claim claim = two_token_mean(0, count_of(1) > count_of(2));
    change(claim, std::get<Attention>(claim.model.layers[0].mixer).heads[0]);
    return message_of([&] { check(claim, format); });
  };
  const auto with_rule = [&](const Expr& rule) {
    return refusal_of([&](Claim& c, Head&) { c.task.rule = Formula{{rule}}; });
  };
  CHECK_CONTAINS(with_rule(count_of(1) * count_of(2) > 5), "multiplies counts");
  CHECK_CONTAINS(with_rule(1 / (1 + count_of(2))), "divides by a count");
  CHECK_CONTAINS(with_rule(count_of(1) > sqrt(2) * count_of(2)), "irrational");
  CHECK_CONTAINS(with_rule(position_at(0) > 3), "order of tokens");
  CHECK_CONTAINS(with_rule(lookup(count_of(1), {{0, 0}})), "has no value");
  CHECK_CONTAINS(refusal_of([](Claim&, Head& h) { h.age_bias[1] = 1; }), "an age bias");
  CHECK_CONTAINS(refusal_of([](Claim&, Head& h) { h.select = Select::linear; }), "linear");
  CHECK_CONTAINS(refusal_of([](Claim&, Head& h) { h.mask = Mask::window(2); }), "a window");
  CHECK_CONTAINS(refusal_of([](Claim& c, Head&) { c.task.promise.condition = count_of(1) < 0; }),
                 "no input meets");
  CHECK_CONTAINS(refusal_of([](Claim& c, Head&) {
                   c.task.rule = Formula{{0}, 0};
                 }),
                 "asks for no output");
  CHECK_CONTAINS(refusal_of([](Claim&, Head&) {}, format_in("stepwise", 2)), "not stored");
  CHECK_CONTAINS(refusal_of([](Claim&, Head&) {}, Format::exact()), "rounds nothing");

  Claim deep = two_token_mean(0, 0, Mask::causal());
  deep.model.layers.push_back(deep.model.layers[0]);
  CHECK_CONTAINS(message_of([&] { check(deep, Format::fixed(2), {.method = Method::cones}); }),
                 "more than one layer");
}

TEST_CASE("every length: a limit gives no verdict") {
  Claim claim = two_token_mean(0, count_of(1) > count_of(2));
  claim.model.layers[0].mlp = {coordinate(0) > Rational(1, 2)};
  const CheckResult cut = check(claim, Format::fixed(30), {.max_states = 2});
  CHECK(cut.verdict == Verdict::undecided);
  CHECK_CONTAINS(cut.limit, "--max-states");

  const auto asked = std::make_shared<std::atomic<int>>();
  const CheckResult stopped =
      check(claim, Format::fixed(30), {.interrupted = [asked] { return ++*asked > 20; }});
  CHECK(stopped.verdict == Verdict::undecided);
  CHECK_CONTAINS(stopped.limit, "time limit");
}

TEST_CASE("every length: the witness depends on neither threads nor a checkpoint") {
  const Scratch scratch;
  for (const std::string method : {"bounds", "cones"}) {
    const std::string command = "check match2 N=all M=5 c=90 --frac 4 --json --method " + method;
    const std::string alone = run_command(command + " --threads 1").out;
    CHECK_CONTAINS(alone, "first_failing_length");
    CHECK(run_command(command + " --threads 3").out == alone);
    const std::string saved = command + " --checkpoint " + scratch.path(method + ".json");
    CHECK(run_command(saved).out == alone);
    CHECK(run_command(saved).out == alone);
  }
}

TEST_CASE("every length: precision and closure") {
  const PrecisionResult right = precision(two_token_mean(0, count_of(1) > count_of(2)), {}, 6);
  CHECK(right.least->fraction_bits == 0);
  CHECK(right.by_fraction_bits.at(1).first_failing_length == 2);
  const PrecisionResult never = precision(match2_at_every_length("7", "33/4"));
  CHECK(never.verdict == Verdict::refuted);
  CHECK(run_command("check hybrid-lookup m=3 w=2 N=all --json").json()["first_failing_length"] ==
        "3");
}

}  // namespace attest::test
