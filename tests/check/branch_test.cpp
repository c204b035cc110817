// The method `branch`, against visiting every input.
#include "check/method.hpp"
#include "helpers/random_claims.hpp"
#include "helpers/random_trained.hpp"
#include "model/margin.hpp"
#include "model/structure.hpp"
#include "model_file/document.hpp"

namespace attest::test {
namespace {

struct BranchTally {
  int right = 0;
  int wrong = 0;
  int counted = 0;
  int undecided = 0;
};

void expect_branch(const Claim& claim, const Arithmetic& arithmetic, const Truth& truth,
                   BranchTally& tally) {
  const Options options{
      .method = Method::branch, .count = true, .threads = 1, .working_bits = kTestWorkingBits};
  Job job{arithmetic, options};
  const CheckResult result = check_briefly(claim, job);
  INFO(job.scan_name(Method::branch) << " " << result.limit);
  REQUIRE(result.inputs->str() == std::to_string(truth.inputs));
  REQUIRE(result.failures_at_least.value_or(0) <= truth.failures + truth.open);
  REQUIRE(result.failures_at_most.value_or(truth.inputs) >= truth.failures);
  if (truth.failures > 0) REQUIRE(result.verdict != Verdict::certified);
  tally.undecided += result.verdict == Verdict::undecided ? 1 : 0;
  if (truth.open > 0) return;
  if (format_of(arithmetic).rounds() && gains_by_refining(arithmetic)) {
    REQUIRE(result.verdict == (truth.failures == 0 ? Verdict::certified : Verdict::refuted));
  }
  if (result.verdict == Verdict::certified) {
    ++tally.right;
    REQUIRE(result.integer_bits >= truth.integer_bits);
    REQUIRE(result.integer_bits_at_least.value_or(result.integer_bits) <= truth.integer_bits);
  } else if (result.verdict == Verdict::refuted) {
    ++tally.wrong;
    tally.counted += result.failures ? 1 : 0;
    REQUIRE(truth.failures > 0);
  }
}

bool suits_branch(const Claim& claim) {
  return static_cast<bool>(
      facts_of(claim, lower(claim.model), StoredArithmetic{Format::exact()}).suits_branch);
}

/// Wants what the model gives, but on a few inputs, and limits the task in some way.
void fit_and_limit(Claim& claim, const Arithmetic& arithmetic, Random& random) {
  claim.task.promise = {};
  claim.task.positions = {};
  fit_automaton_to_model(claim, arithmetic, random, random.one_in(2) ? 0 : 6);
  claim.task.at_last = random.one_in(2) || !looks_only_back(lower(claim.model), arithmetic);
  if (claim.model.readout == Readout::value && random.one_in(2)) {
    claim.task.tolerance = two_to(-random.between(0, 60));
  }
  const std::size_t alphabet = claim.model.embedding.alphabet();
  if (random.one_in(5)) claim.task.promise.allowed = {{1, alphabet}};
  if (random.one_in(5)) {  // an even count of token 1
    Acceptor even{{std::vector<std::size_t>(alphabet, 0), std::vector<std::size_t>(alphabet, 1)},
                  {true, false}};
    std::swap(even.next[0][0], even.next[1][0]);
    claim.task.promise.automaton = even;
  }
}

void expect_branch_on_fitted(Claim claim, Random& random, BranchTally& tally) {
  const Arithmetic arithmetic =
      random.one_in(3) ? StoredArithmetic{Format::exact()} : random_arithmetic(random);
  Claim asking{claim.model, {claim.task.length, Automaton{}}};
  if (!suits_branch(asking) || claim.model.embedding.alphabet() == 1) return;
  fit_and_limit(claim, arithmetic, random);
  const Truth truth = plain_enumeration(claim, arithmetic);
  if (truth.asked) expect_branch(claim, arithmetic, truth, tally);
}

Claim adder_claim(const NamedValues& parameters) {
  return std::get<Claim>(build("adder", parameters).subject);
}

Head& head_of(Claim& adder) {
  return std::get<Attention>(adder.model.more_layers.at(0).as<Layer>()->mixer).heads.at(0);
}

/// The adder with a smooth or gated network and a norm beside its own, all of a small weight.
Claim perturbed_adder(Random& random) {
  Claim claim = adder_claim({{"B", random.pick<std::string>({"12", "7", "6.3", "6", "5.5"})}});
  for (auto& [age, bias] : head_of(claim).age_bias) {
    if (random.one_in(8)) bias = bias + Rational(random.between(-9, 9), 400);
  }
  const auto map = [&](std::size_t rows, std::size_t columns, long shift) {
    std::vector<double> values;
    while (values.size() < rows * columns)
      values.push_back(static_cast<double>(random.between(-64, 64)));
    return Affine{{}, {}, Packed(columns, values, {two_to(shift)})};
  };
  FeedForward network{map(3, 2, -6), static_cast<Activation>(random.between(0, 6)),
                      map(2, 3, -random.between(12, 18))};
  if (random.one_in(2)) network.gate = map(3, 2, -6);
  Layers& layers = claim.model.more_layers;
  layers.insert(layers.begin() + 1,
                Residual{{Norm{.eps = Rational(1, 8), .center = random.one_in(4)}, network}});
  return claim;
}

/// Most digits are fixed, so that a few hundred prompts are left.
void keep_slice(Claim& claim, Random& random) {
  const Token usual = random.pick<Token>({1, 10, 10, 5});
  std::vector<std::vector<Token>*> digits;
  for (std::vector<Token>& tokens : claim.task.promise.allowed) {
    if (tokens.size() > 1)
      digits.push_back(&(tokens = {random.one_in(4) ? random.size(1, 10) : usual}));
  }
  for (int freed = 0; freed < 5; ++freed) *random.pick(digits) = {1, random.size(2, 9), 10};
}

/// Moves one logit's bias, so that the least margin of a right claim comes a hair from 0.
bool aim_at_zero(Claim& claim, Random& random) {
  const CheckResult measured =
      check(claim, Format::exact(), {.method = Method::enumerate, .margin = true});
  if (measured.verdict != Verdict::certified) return false;
  const Enclosure& least = measured.least_margin.value();
  for (const RowResult& row : evaluate(claim, Format::exact(), measured.worst_input).rows) {
    if (!row.wanted) continue;
    std::optional<Enclosure> margin;
    measure_argmax<Enclosure>(row.values, coordinate_of_class(*row.wanted), margin);
    if (margin->lower() > least.upper()) continue;
    Expr& bias =
        claim.model.more_layers.back().as<Linear>()->bias.at(coordinate_of_class(*row.wanted));
    bias = bias - least.lower() + random.pick<int>({-1, 1}) * two_to(-random.between(10, 80));
    return true;
  }
  return false;
}

}  // namespace

TEST_CASE("soak: branch agrees with the plain evaluator on trained layers with near ties") {
  BranchTally tally;
  for (const std::uint64_t seed : soak_seeds(150, 40)) {
    INFO("seed " << seed);
    Random random(seed);
    Claim claim = random_trained_claim(random, 3, 3, random.one_in(2), 1);
    if (random.one_in(8)) claim.model.readout = Readout::value;
    expect_branch_on_fitted(claim, random, tally);
  }
  INFO(tally.right << " " << tally.wrong << " " << tally.counted << " " << tally.undecided);
  CHECK_SEEDS_REACH(tally.right > 30 && tally.wrong > 30 && tally.counted > 20);
  CHECK(tally.undecided < tally.right / 2);
}

TEST_CASE("soak: branch agrees with the plain evaluator on blanks, faults and expressions") {
  BranchTally tally;
  for (const std::uint64_t seed : soak_seeds(1500, 2)) {
    INFO("seed " << seed);
    Random random(seed);
    expect_branch_on_fitted(
        seed % 2 == 0 ? random_claim(random, false) : random_layered_claim(random, Sight::anything),
        random, tally);
  }
  INFO(tally.right << " " << tally.wrong << " " << tally.counted << " " << tally.undecided);
  CHECK_SEEDS_REACH(tally.right > 50 && tally.wrong > 50 && tally.counted > 30);
}

TEST_CASE("soak: branch agrees with enumeration on slices of perturbed adders") {
  BranchTally tally;
  int near_zero = 0;
  for (const std::uint64_t seed : soak_seeds(200, 40)) {
    INFO("seed " << seed);
    Random random(seed);
    Claim claim = perturbed_adder(random);
    keep_slice(claim, random);
    const Format format = random.pick<Format>({Format::exact(), Format::exact(), Format::fixed(9),
                                               Format::fixed(14), Format::named("fp16")});
    if (!format.rounds() && random.one_in(2) && aim_at_zero(claim, random)) ++near_zero;
    const CheckResult visited =
        check(claim, format, {.method = Method::enumerate, .count = true, .threads = 1});
    const auto inputs = std::stoul(visited.inputs->str());
    expect_branch(
        claim, StoredArithmetic{format},
        {inputs, visited.failures->convert_to<std::size_t>(), 0, true, {}, visited.integer_bits},
        tally);
  }
  INFO(tally.right << " " << tally.wrong << " " << tally.counted << " " << near_zero);
  CHECK_SEEDS_REACH(tally.right > 40 && tally.wrong > 40 && tally.counted > 10 && near_zero > 15);
  CHECK(tally.undecided == 0);
}

TEST_CASE("the adder's task is addition") {
  const Claim claim = adder_claim({{"digits", "2"}});
  const Oracle oracle(claim);
  for (std::size_t a = 0; a < 100; ++a) {
    for (std::size_t b = 0; b < 100; ++b) {
      const Input prompt{1, a % 10 + 1, a / 10 + 1, 1, 1, b % 10 + 1, b / 10 + 1, 1};
      REQUIRE(oracle.answer(as_runs(prompt)) ==
              Input{(a + b) % 10 + 1, (a + b) / 10 % 10 + 1, (a + b) / 100 + 1});
    }
  }
  CHECK(check(claim, Format::exact(), {.method = Method::enumerate}).verdict == Verdict::certified);
}

TEST_CASE("branch decides the adder on all 10^20 prompts, alike on any number of threads") {
  const CheckResult right = check(adder_claim({{"B", "6.5"}}), Format::exact());
  CHECK((right.verdict == Verdict::certified && right.method == Method::branch));
  CHECK(right.inputs->str() == "100000000000000000000");

  const Claim wrong = adder_claim({{"B", "6.25"}});
  const CheckResult alone = check(wrong, Format::exact(), {.count = true, .threads = 1});
  const CheckResult shared = check(wrong, Format::exact(), {.count = true, .threads = 3});
  CHECK(alone.counterexample.value().input == shared.counterexample.value().input);
  CHECK((alone.failures > 0 && alone.failures == shared.failures));

  Input prompt(24, 1);  // 9910000000 + 9990000000
  prompt[8] = 2;
  prompt[9] = prompt[10] = prompt[20] = prompt[21] = prompt[22] = 10;
  CHECK(evaluate(wrong, Format::exact(), as_runs(prompt)).outcome == Outcome::wrong);
}

TEST_CASE("branch out of nodes says what is open, and claims nothing") {
  const CheckResult result = check(adder_claim({}), Format::exact(), {.max_states = 2});
  CHECK(result.verdict == Verdict::undecided);
  CHECK(result.open_share > 0);
  CHECK_CONTAINS(result.limit, "--max-states");
}

TEST_CASE("branch names what it does not cover") {
  const auto reason = [](const Claim& claim, Options options = {}) {
    options.method = Method::branch;
    return message_of([&] { check(claim, Format::exact(), options); });
  };
  const Claim adder = adder_claim({{"digits", "1"}});
  CHECK(reason(adder) == "no error");
  CHECK_CONTAINS(reason(adder, {.kernel = false}), "the kernel is off");
  CHECK_CONTAINS(reason(adder, {.margin = true}), "a margin");
  CHECK_CONTAINS(reason(std::get<Claim>(build("match2").subject)),
                 "neither an automaton nor a transducer");

  const auto with_head = [&](const auto& change) {
    Claim claim = adder;
    change(head_of(claim));
    return reason(claim);
  };
  CHECK_CONTAINS(with_head([](Head& head) { head.masked_score = -100'000; }), "cannot be forced");
  CHECK_CONTAINS(with_head([](Head& head) { head.select = Select::average; }), "hard");
  Claim claim = adder;
  claim.model.layers.push_back(*claim.model.more_layers[0].as<Layer>());
  CHECK_CONTAINS(reason(claim), "more than one layer");
  claim = adder;
  claim.task.promise.condition = token_at(2) < 5;
  CHECK_CONTAINS(reason(claim), "the promise");
}

TEST_CASE("a transducer that does not fit is refused, and one that does survives a file") {
  const Claim adder = adder_claim({{"digits", "2"}});
  const auto refusal = [&](const auto& change) {
    Claim claim = adder;
    change(claim.task.generate->transducer->columns);
    return message_of([&] { validate(claim); });
  };
  CHECK_CONTAINS(refusal([](auto& columns) {
                   columns[1].moves.erase({1, {3, 4}});
                 }),
                 "state 1 has 99 of the 100");
  CHECK_CONTAINS(refusal([](auto& columns) { columns[1].positions[0] = 2; }), "read twice");
  CHECK_CONTAINS(refusal([](auto& columns) { columns[0].positions[0] = 9; }), "outside the prompt");
  CHECK_CONTAINS(refusal([](auto& columns) {
                   columns[2].moves[{0, {}}].output = 11;
                 }),
                 "outside the alphabet");
  CHECK_CONTAINS(refusal([](auto& columns) { columns.clear(); }), "no column");

  const std::string text = write_document({adder_claim({})});
  const Claim read = std::get<Claim>(read_document(text).subject);
  CHECK((write_document({read}) == text && suits_branch(read)));
}

}  // namespace attest::test
