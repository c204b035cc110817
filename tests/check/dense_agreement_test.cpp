// Whole checks by the dense kernel, against the plain evaluator.
#include "check/method.hpp"
#include "helpers/random_claims.hpp"
#include "helpers/random_trained.hpp"

namespace attest::test {
namespace {

/// Everything that a check reports of its inputs.
auto findings_of(const CheckResult& result) {
  return std::tuple(result.verdict, result.failures, result.failing_inputs, result.integer_bits,
                    result.worst_input, result.least_margin);
}

/// Wants what the model decodes, but for a prompt in `odds`.
void ask_for_own_decoding(Claim& claim, const Format& format, Random& random, std::size_t odds) {
  const std::size_t steps = 3;
  const auto judge = random.one_in(2) ? Generate::Judge::all : Generate::Judge::last;
  const auto answers = std::make_shared<std::map<Input, Input>>();
  const std::vector<Input> prompts = all_inputs(claim);
  claim.task.rule = {};
  claim.task.generate = {[](const Input&) { return Input{1}; }, Generate::Judge::last, steps + 1};
  for (const Input& prompt : prompts) {
    Input answer = evaluate(claim, format, as_runs(prompt), {.working_bits = 128}).decoded;
    answer.resize(judge == Generate::Judge::all ? random.size(1, steps) : steps, 1);
    if (odds != 0 && random.one_in(odds)) answer[random.size(0, answer.size() - 1)] = 2;
    (*answers)[prompt] = answer;
  }
  claim.task.generate = {[answers](const Input& prompt) { return answers->at(prompt); }, judge,
                         steps};
}

Claim one_wide_layer(Task task) {
  Random random(3);
  const Linear logits{{}, {100, 0}, random_packed(random, 2, 12, false)};
  return {{.embedding = {.table = {}, .by_token = random_packed(random, 2, 12, false)},
           .readout = Readout::argmax,
           .more_layers = {logits}},
          std::move(task)};
}

}  // namespace

TEST_CASE("soak: the dense kernel agrees with the plain evaluator on models with near ties") {
  Workload work;
  int right = 0;
  int wrong = 0;
  for (const std::uint64_t seed : soak_seeds(100, 20)) {
    INFO("seed " << seed);
    Random random(seed);
    const Arithmetic arithmetic =
        random.one_in(3) ? StoredArithmetic{Format::exact()} : random_arithmetic(random);
    Claim claim = random_trained_claim(random, 2, 2, !random.one_in(4));
    if (random.one_in(5)) claim.model.readout = Readout::value;
    fit_task_to_model(claim, arithmetic, random, random.one_in(2) ? 0 : 5);
    if (random.one_in(2)) claim.task.positions = {random.size(1, 2)};
    const Truth truth = plain_enumeration(claim, arithmetic);
    ++(truth.failures == 0 ? right : wrong);
    work.add(
        expect_agreement(claim, arithmetic, truth, {.method = Method::enumerate, .count = true}));
  }
  INFO(right << " " << wrong << " " << work.by_kernel << " " << work.by_plain);
  CHECK_SEEDS_REACH(right > 25 && wrong > 25 && work.by_kernel > 2 * work.by_plain &&
                    work.by_plain > 20);
}

TEST_CASE("soak: the dense kernel decodes, and measures margins, as the plain evaluator does") {
  int certified = 0;
  int refuted = 0;
  for (const std::uint64_t seed : soak_seeds(30, 100)) {
    INFO("seed " << seed);
    Random random(seed);
    const Format format =
        random.pick<Format>({Format::exact(), Format::fixed(5), Format::named("bf16")});
    Claim claim = random_trained_claim(random, 2, 5, random.one_in(3));
    ask_for_own_decoding(claim, format, random, random.one_in(2) ? 0 : 3);
    Options options{.method = Method::enumerate, .count = true, .working_bits = 128};
    options.margin = random.one_in(2);
    options.failing = 9;
    const CheckResult fast = check(claim, format, options);
    options.kernel = false;
    const CheckResult plain = check(claim, format, options);
    if (!plain.limit.empty()) continue;
    REQUIRE(findings_of(fast) == findings_of(plain));
    ++(plain.verdict == Verdict::certified ? certified : refuted);
  }
  CHECK_SEEDS_REACH(certified > 5 && refuted > 5);
}

TEST_CASE("batches give one result on any number of threads") {
  Random random(7);
  Claim claim = random_trained_claim(random, 9, 9, false);
  claim.task.rule = Formula{{token_at(1)}};
  claim.task.at_last = true;
  claim.task.promise.condition = count_of(1) > 1;
  Options options{.method = Method::enumerate, .count = true, .threads = 1};
  options.failing = 300;
  const CheckResult alone = check(claim, Format::fixed(20), options);
  options.threads = 3;
  CHECK(findings_of(check(claim, Format::fixed(20), options)) == findings_of(alone));
  CHECK((alone.failures > 0 && alone.failures < alone.inputs->base));
}

TEST_CASE("a task's error waits for its turn in a batch") {
  const auto fails_at = [](const Input& failing) {
    return one_wide_layer({2, Callback([=](const Input& input) -> std::vector<Wanted> {
                             if (input == Input{2, 1}) throw std::domain_error("no answer");
                             return {Wanted(), Output{input == failing ? 2 : 1}};
                           })});
  };
  const CheckResult earlier = check(fails_at({1, 2}), Format::exact());
  CHECK(spell_out(earlier.counterexample.value().input) == Input{1, 2});
  CHECK_THROWS_AS(check(fails_at({2, 2}), Format::exact()), std::domain_error);
}

TEST_CASE("no later store in a row hides its fault") {
  const Affine same{{}, {}, Packed(2, {1, 0, 0, 1})};
  const Affine none{{}, {}, Packed(2, {0, 0, 0, 0})};
  Head capped{none, {none}, {same}};
  capped.cap = 5;
  capped.query_norm = Norm();
  const Claim claim{{.embedding = {.table = {}, .by_token = Packed(2, {1, 0})},
                     .readout = Readout::argmax,
                     .more_layers = {Attention{{{same, {same}, {same}}}}, Attention{{capped}}}},
                    {2, Formula{{1}}}};
  for (const Format& format : {Format::fixed(8), Format::named("fp16"), Format::exact()}) {
    CHECK(check(claim, format, {.method = Method::enumerate}).counterexample.value().is_fault);
  }
}

TEST_CASE("a row that is not asked still overflows, faults and raises the integer bits") {
  // The first row sees the second token, which is then doubled. The second, which is asked, gives
  // 0.
  const Affine one{{}, {}, Packed(1, {1})};
  Head head{one, {one}, {one}, 1, Mask::strict_future()};
  Claim claim{{.embedding = {.table = {}, .by_token = Packed(1, {300})},
               .more_layers = {Attention{{head}}, Linear{{}, {}, Packed(1, {2})}}},
              {2, Formula{{0}}, {2}}};
  CHECK(check(claim, Format::fixed(0)).integer_bits == 10);
  CHECK(check(claim, Format::named("e4m3")).counterexample.value().is_fault);
  claim.model.more_layers.emplace_back(Linear{{{1}}, {-600}});
  claim.model.more_layers.emplace_back(Norm{.center = false});
  claim.task = {.length = 2, .rule = Formula{{-1}}, .positions = {2}, .tolerance = Rational(1, 10)};
  CHECK(check(claim, Format::exact()).counterexample.value().is_fault);
}

}  // namespace attest::test
