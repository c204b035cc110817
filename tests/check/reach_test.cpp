// Classes of positions, counts, prefixes, and closure on hard heads, against plain enumeration.
#include "check/method.hpp"
#include "helpers/random_claims.hpp"
#include "model/evaluator.hpp"
#include "model/structure.hpp"

namespace attest::test {
namespace {

Claim claim_of(const char* name, const NamedValues& parameters) {
  return std::get<Claim>(build(name, parameters).subject);
}

/// Calls change(head) for each head of a layer that is not inside another.
template <class Change>
void change_heads(Model& model, const Change& change) {
  const auto of_layer = [&](Layer& layer) {
    if (auto* attention = std::get_if<Attention>(&layer.mixer))
      std::ranges::for_each(attention->heads, change);
  };
  std::ranges::for_each(model.layers, of_layer);
  for (AnyLayer& each : model.more_layers) {
    if (auto* layer = each.as<Layer>()) of_layer(*layer);
  }
}

/// A few embeddings shared among the positions, and a task on the counts and one position.
Claim claim_with_classes(Random& random) {
  Claim claim = random_layered_claim(random, Sight::all_alike);
  const std::size_t length = random.size(3, 5);
  const Matrix usual = claim.model.embedding.table[0];
  Matrix other = usual;
  for (Vector& token : other) token.back() = token.back() + 1;
  claim.model.embedding.table.clear();
  while (claim.model.embedding.table.size() < length)
    claim.model.embedding.table.push_back(random.one_in(3) ? other : usual);
  claim.task.length = length;
  if (random.one_in(2)) claim.task.positions = {random.size(1, length)};
  if (random.one_in(2)) {
    claim.task.promise.allowed.assign(length, {1, 2});
    claim.task.promise.allowed[random.size(0, length - 1)] = {2};
  }
  if (random.one_in(4)) claim.task.promise.condition = count_of(2) >= 1;
  // Only a wide tolerance lets a random model pass, and only where little is asked.
  const bool has_classes = claim.model.readout == Readout::argmax;
  if (!has_classes) claim.task.tolerance = random.pick<Rational>({1, 4, 1000});
  claim.task.rule = Formula{Vector(has_classes ? 1 : output_width(claim.model), 1),
                            count_of(1) + token_at(random.size(0, length)) > random.between(1, 4)};
  return claim;
}

Arithmetic arithmetic_for_classes(Random& random) {
  if (random.one_in(5)) return arithmetic_of(format_in("stepwise", random.between(1, 6)));
  return random_arithmetic(random);
}

/// Heads of every kind that look back, with no window for most.
Claim causal_claim(Random& random, bool picks) {
  Claim claim = random_layered_claim(random, Sight::windows);
  claim.task.length = random.size(3, 5);
  change_heads(claim.model, [&](Head& head) {
    if (random.one_in(5)) return;
    head.mask = random.one_in(2) ? Mask::causal() : Mask::past();
    if (picks) head.select = random.one_in(2) ? Select::leftmost : Select::rightmost;
    if (picks) head.blend = 1;
  });
  return claim;
}

/// The sign of a causal mean of ±1, at the last position.
Claim sign_of_mean(std::optional<std::size_t> length, bool is_deep) {
  const Head head{.query = {{{0}}}, .keys = {{{{0}}}}, .values = {{{{1}}}}, .mask = Mask::causal()};
  Model model{Embedding::of_tokens(2, [](Token x) { return Vector{x == 1 ? 1 : -1}; }),
              {Layer{Attention{{head}}, {coordinate(0) > 0}}}};
  if (is_deep) {
    model.layers.push_back({Attention{{head}}});
    std::get<Attention>(model.layers[1].mixer).heads[0].mask = Mask::window(1);
  }
  return {model, {.length = length, .rule = Formula{{count_of(1) > count_of(2)}}, .at_last = true}};
}

}  // namespace

TEST_CASE("multisets and counts agree with enumeration where positions differ") {
  std::map<std::pair<Method, bool>, int> decided;
  for (const std::uint64_t seed : soak_seeds(160, 40)) {
    INFO("seed " << seed);
    Random random(seed);
    const Claim claim = claim_with_classes(random);
    const Arithmetic arithmetic = arithmetic_for_classes(random);
    const Truth truth = plain_enumeration(claim, arithmetic);
    for (const Method method : {Method::multisets, Method::counts}) {
      const Options options{.method = method,
                            .count = method == Method::multisets,
                            .working_bits = kTestWorkingBits,
                            .kernel = !random.one_in(4)};
      Job job{arithmetic, options};
      CheckResult result;
      if (message_of([&] { result = check_briefly(claim, job); }) != "no error") continue;
      if (truth.failures > 0) REQUIRE(result.verdict != Verdict::certified);
      if (truth.open > 0 || result.verdict == Verdict::undecided) continue;
      REQUIRE(result.verdict == (truth.failures == 0 ? Verdict::certified : Verdict::refuted));
      if (result.failures) REQUIRE(result.failures == Integer(truth.failures));
      if (truth.failures == 0) REQUIRE(result.integer_bits == truth.integer_bits);
      if (truth.failures == 0) REQUIRE(result.inputs->str() == std::to_string(truth.inputs));
      ++decided[{method, truth.failures == 0}];
    }
  }
  CHECK(decided.size() == 4);
  for (const auto& [kind, count] : decided) CHECK_SEEDS_REACH(count >= 10);
}

TEST_CASE("counts finds the precision of parity that enumeration does") {
  for (const char* norm : {"none", "post"}) {
    const Claim claim = claim_of("parity", {{"N", "6"}, {"norm", norm}});
    const PrecisionResult visited = precision(claim, {.method = Method::enumerate, .least = true});
    const PrecisionResult counted = precision(claim, {.method = Method::counts, .least = true});
    CHECK(counted.least == visited.least.value());
  }
  for (const auto& [length, least] : {std::pair{"16", 7}, {"100", 12}}) {
    const PrecisionResult result =
        precision(claim_of("parity", {{"N", length}}), {.method = Method::counts});
    CHECK((result.least.value().fraction_bits == least && result.proved));
  }
}

TEST_CASE("a special position keeps a long input within reach, and its witness replays") {
  const Claim first = claim_of("first", {{"N", "200"}});
  CHECK(check(first, Format::fixed(12)).verdict == Verdict::certified);
  const CheckResult coarse = check(first, Format::fixed(3), {.count = true});
  CHECK((coarse.method == Method::multisets && coarse.failures == pow(Integer(2), 200)));

  Claim last = claim_of("match2", {{"N", "100000"}, {"M", "2"}, {"c", "2"}});
  last.task.at_last = true;
  last.task.rule = Exists{1, {token_at(1) == 2}};
  const Runs failing = check(last, Format::fixed(8)).counterexample.value().input;
  CHECK(evaluate(last, Format::fixed(8), sorted_and_merged(failing)).outcome == Outcome::wrong);
}

TEST_CASE("prefixes agrees with enumeration, in its count and its first witness") {
  int right = 0;
  int wrong = 0;
  for (const std::uint64_t seed : soak_seeds(120, 60)) {
    INFO("seed " << seed);
    Random random(seed);
    const Arithmetic arithmetic = random_arithmetic(random);
    Claim claim = causal_claim(random, random.one_in(4));
    if (random.one_in(3)) {
      std::vector<Matrix>& table = claim.model.embedding.table;
      table.resize(*claim.task.length, table[0]);
      table[1][0][0] = table[1][0][0] + 1;
    }
    fit_automaton_to_model(claim, arithmetic, random, random.one_in(2) ? 0 : 10);
    // A tree of all inputs would keep every prefix apart, so half of the tasks are small.
    if (seed % 2 == 0) {
      auto& [next, outputs] = std::get<Automaton>(claim.task.rule);
      claim.task.rule = Automaton{{std::vector<std::size_t>(next[0].size())}, {outputs.back()}};
      if (claim.model.readout == Readout::value)
        claim.task.tolerance = random.pick<Rational>({1, 3, 1000});
    }
    if (random.one_in(3)) claim.task.positions = {*claim.task.length - 1};
    if (random.one_in(3)) {
      const std::size_t alphabet = claim.model.embedding.alphabet();
      Acceptor even{{std::vector<std::size_t>(alphabet, 0), std::vector<std::size_t>(alphabet, 1)},
                    {true, false}};
      std::swap(even.next[0][0], even.next[1][0]);
      claim.task.promise.automaton = even;
    }
    const Truth truth = plain_enumeration(claim, arithmetic);
    ++(truth.failures == 0 ? right : wrong);
    expect_agreement(claim, arithmetic, truth,
                     {.method = Method::prefixes, .count = random.one_in(2)});
  }
  CHECK_SEEDS_REACH(right > 20 && wrong > 20);
}

TEST_CASE("closure agrees with enumeration on heads that pick one earlier cell") {
  int compared = 0;
  for (const std::uint64_t seed : soak_seeds(100, 60)) {
    INFO("seed " << seed);
    Random random(seed);
    const Arithmetic arithmetic =
        random.one_in(3) ? arithmetic_of(random_ordered_format(random)) : random_arithmetic(random);
    Claim claim = causal_claim(random, true);
    fit_automaton_to_model(claim, arithmetic, random, random.one_in(2) ? 0 : 20);
    if (!facts_of(claim, lower(claim.model), arithmetic).has_finite_state) continue;
    expect_agreement(claim, arithmetic, plain_enumeration(claim, arithmetic),
                     {.method = Method::closure});
    ++compared;
  }
  CHECK_SEEDS_REACH(compared > 40);
}

TEST_CASE("masked hard attention is decided at every length") {
  CHECK(check(claim_of("dyck-masked", {{"N", "all"}}), Format::fixed(0)).verdict ==
        Verdict::certified);
  const CheckResult leftmost =
      check(claim_of("dyck-masked", {{"N", "all"}, {"select", "leftmost"}}), Format::fixed(0));
  const std::size_t length = leftmost.first_failing_length.value().convert_to<std::size_t>();
  const auto at = [](std::size_t each) {
    const Claim claim =
        claim_of("dyck-masked", {{"N", std::to_string(each)}, {"select", "leftmost"}});
    return check(claim, Format::fixed(0), {.method = Method::enumerate}).verdict;
  };
  CHECK((at(length - 1) == Verdict::certified && at(length) == Verdict::refuted));
}

TEST_CASE("a running count is right until its mean rounds to 0") {
  const Options options{.method = Method::prefixes};
  CHECK(check(sign_of_mean(128, false), Format::fixed(6), options).verdict == Verdict::certified);
  CHECK(check(sign_of_mean(129, false), Format::fixed(6), options).verdict == Verdict::refuted);
  const Claim deep = sign_of_mean({}, true);
  CHECK(check(deep, Format::fixed(6)).first_failing_length == 129);
  const CheckResult far = check(deep, Format::fixed(20), {.max_states = 1000});
  CHECK((far.verdict == Verdict::undecided && far.right_up_to == 43));
  CHECK_CONTAINS(far.limit, "right up to N = 43");
}

TEST_CASE("a job that is too large names what stands in the way of each shortcut") {
  const CheckResult result = check(claim_of("match3-local", {{"N", "60"}}), Format::fixed(9));
  CHECK_CONTAINS(result.limit, "for multisets and counts, the task's form");
  CHECK_CONTAINS(result.limit, "for prefixes, a head looks ahead");
}

}  // namespace attest::test
