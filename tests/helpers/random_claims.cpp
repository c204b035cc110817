#include "helpers/random_claims.hpp"

#include <cstdlib>
#include <numeric>
#include "check/method.hpp"
#include "helpers/random_parts.hpp"
#include "model/evaluator.hpp"
#include "model/structure.hpp"

namespace attest::test {
namespace {

/// A length, and the size of an alphabet.
using Extent = std::pair<std::size_t, std::size_t>;

Expr random_scale(Random& random) {
  return random.pick<Expr>({1, 1, 1, 0, 8, 200, 1 / sqrt(32), two_to(-30), 1'000'000'000});
}

void add_order_dependence(Random& random, Head& head) {
  head.mask = random.pick<Mask>({{}, {}, Mask::causal(), Mask::window(random.size(1, 2))});
  if (head.order() > 2 || !random.one_in(3)) return;
  for (long age = -2; age <= 2; ++age) head.age_bias[age] = random_constant(random);
}

Recurrence random_recurrence(Random& random, const Embedding& embedding, std::size_t width) {
  Recurrence recurrence{{}, random_vector(random, width), random_vector(random, width)};
  if (!embedding.blank) recurrence.blank.clear();
  while (recurrence.steps.size() < embedding.alphabet()) {
    recurrence.steps.push_back(random_affine(random, width, width));
  }
  return recurrence;
}

Layer random_layer(Random& random, const Claim& claim, std::size_t width, bool symmetric) {
  const std::size_t alphabet = claim.model.embedding.alphabet();
  std::size_t mixed = random.size(1, 2);
  Layer layer;
  if (!symmetric && random.one_in(5)) {
    layer.mixer = random_recurrence(random, claim.model.embedding, mixed);
  } else {
    Attention attention{{}, random.one_in(3)};
    if (attention.residual) mixed = width;
    for (std::size_t count = random.size(1, 2); count > 0; --count) {
      const std::size_t key_width = random.size(1, 2);
      Head head{random_affine(random, key_width, width), {}, {}, random_scale(random)};
      for (std::size_t keys = random.one_in(4) ? 2 : 1; keys > 0; --keys) {
        head.keys.push_back(random_affine(random, key_width, width));
        head.values.push_back(random_affine(random, mixed, width));
      }
      if (!symmetric) add_order_dependence(random, head);
      if (!symmetric && alphabet == std::size_t{1} << *claim.task.length && random.one_in(2)) {
        head.kappa =
            random_function(random, {cell_score(), edge(0, 1), edge(head.order() - 1, 0)}, 2);
      }
      attention.heads.push_back(head);
    }
    layer.mixer = attention;
  }
  Vector coordinates;
  while (coordinates.size() < mixed) coordinates.push_back(coordinate(coordinates.size()));
  for (std::size_t outputs = random.size(0, 2); outputs > 0; --outputs) {
    layer.mlp.push_back(
        random_function(random, coordinates, static_cast<int>(random.between(1, 2))));
  }
  return layer;
}

Wanted what_it_gives(const Model& model, const RowResult& row) {
  if (row.values.empty()) return {};
  if (model.readout == Readout::argmax) {
    return Output{
        1 + (std::ranges::max_element(row.values, {}, &Enclosure::lower) - row.values.begin())};
  }
  Output output;
  for (const Enclosure& value : row.values) {
    if (!value.is_point()) return {};
    output.push_back(value.lower());
  }
  return output;
}

}  // namespace

std::vector<std::uint64_t> soak_seeds(std::size_t usual, std::size_t cost) {
  const auto setting = [](const char* name, std::uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoull(text) : otherwise;
  };
  std::vector<std::uint64_t> seeds(std::max<std::size_t>(kTakesAllSeeds ? usual : (usual + 4) / 5,
                                                         setting("ATTEST_SOAK_COUNT", 0) / cost));
  std::iota(seeds.begin(), seeds.end(), setting("ATTEST_SOAK_FIRST", 1'000'000));
  return seeds;
}

Format random_format(Random& random) {
  if (random.one_in(4)) {
    std::vector<std::string> names = Format::names();
    names.insert(names.end(), {"e3m2", "e7m40", "e11m4", "exact"});
    return Format::named(random.pick(names));
  }
  return Format::fixed(random.pick<long>({0, 0, 1, 1, 2, 3, 4, 6, 9, 20, 36, 45, 52, 70, 950}));
}

Arithmetic random_arithmetic(Random& random) {
  if (random.one_in(12)) return OutwardArithmetic{random.between(0, 30)};
  return StoredArithmetic{random_format(random)};
}

Format format_in(const char* arith, std::string_view name) {
  return Format::named(name).with(Arith::named(arith));
}

Format format_in(const char* arith, long fraction_bits) {
  return Format::fixed(fraction_bits).with(Arith::named(arith));
}

Format random_ordered_format(Random& random) {
  const long kind = random.between(0, 9);
  if (kind < 3) return format_in("stepwise", random.pick<long>({0, 1, 2, 3, 5, 9, 24, 40, 49, 60}));
  if (kind < 5) return format_in("saturating", random.pick<long>({0, 1, 2, 3, 4, 6, 12, 25, 26}));
  if (kind < 7) {
    return format_in("stepwise", random.pick<const char*>({"e3m2", "e4m3", "e5m2", "e6m1", "bf16",
                                                           "fp32", "e9m30", "e10m50", "fp64"}));
  }
  const char* arith = random.pick<const char*>({"eager", "upcast", "flash"});
  return format_in(arith, random.pick<const char*>({"bf16", "fp16", "fp32"}));
}

Claim random_claim(Random& random, bool symmetric, Size size) {
  std::size_t length = random.size(1, 3);
  std::size_t alphabet = length <= 2 && random.one_in(3) ? 1U << length : random.size(1, 3);
  if (size == Size::large) {
    std::tie(length, alphabet) =
        random.pick<Extent>({{6, 2}, {7, 2}, {4, 3}, {5, 3}, {3, 5}, {2, 12}, {3, 8}});
  }
  std::size_t width = random.size(1, 2);
  Claim claim{{Embedding::of_tokens_and_positions(
                   alphabet, symmetric || random.one_in(2) ? 1 : length,
                   [&](Token, std::size_t) { return random_vector(random, width); }),
               {}},
              {length, Formula{}}};
  if (random.one_in(2)) claim.model.embedding.blank = random_vector(random, width);
  for (std::size_t depth = random.size(1, 2); depth > 0; --depth) {
    claim.model.layers.push_back(random_layer(random, claim, width, symmetric));
    width = output_width(claim.model);
  }
  if (width > 1 && random.one_in(3)) claim.model.readout = Readout::argmax;
  claim.task.rule = Formula{claim.model.readout == Readout::argmax ? Vector{1} : zeros(width)};
  return claim;
}

Claim random_matcher(Random& random, std::size_t order, bool positional, Size size) {
  std::size_t length = random.size(1, order == 2 ? 4 : 3);
  std::size_t modulus = positional && length < 3 ? random.size(1, 11) : random.size(1, 4);
  if (size == Size::large) {
    std::tie(length, modulus) = order == 2
                                    ? random.pick<Extent>({{3, 11}, {4, 5}, {4, 6}, {5, 4}, {6, 3}})
                                    : random.pick<Extent>({{5, 3}, {6, 3}, {8, 2}});
  }
  const NamedValues parameters{
      {"N", std::to_string(length)},
      {"M", std::to_string(modulus)},
      {"c", random.pick<std::string>({"0", "3", "33/4", "20", "90", "1e9"})}};
  Claim claim = std::get<Claim>(build(order == 2 ? "match2" : "match3", parameters).subject);
  Layer& layer = claim.model.layers[0];
  Head& head = std::get<Attention>(layer.mixer).heads[0];
  const Expr z = coordinate(0);
  if (random.one_in(2)) {
    layer.mlp = {random.pick<Expr>({z > Rational(1, 4), round(z), 1 - (z < Rational(1, 2)),
                                    select(z >= Rational(1, 3), 1, 0), min(relu(8 * z - 2), 1),
                                    relu(8 * z - 2), z < Rational(1, 4), floor(z * 1000)})};
  }
  if (random.one_in(3)) {
    Expr& entry = claim.model.embedding.table[0][random.size(0, modulus - 1)][random.size(0, 1)];
    entry = entry + random.fraction(2, 9);
  }
  if (random.one_in(4)) (*claim.model.embedding.blank)[0] = random.fraction(1, 50);
  auto& conditions = std::get<Exists>(claim.task.rule).conditions;
  if (random.one_in(8)) conditions.push_back(token_at(0) != token_at(1));
  if (!positional || random.one_in(2)) return claim;
  add_order_dependence(random, head);
  if (head.mask.kind == Mask::Kind::causal) {
    for (std::size_t k = 1; k < order; ++k) conditions.push_back(position_at(k) <= position_at(0));
  }
  return claim;
}

std::vector<Input> all_inputs(const Claim& claim) {
  std::vector<Input> inputs;
  std::vector<std::size_t> digits(*claim.task.length);
  do {
    inputs.push_back(digits);
    for (Token& token : inputs.back()) ++token;
  } while (next_tuple(digits, claim.model.embedding.alphabet()));
  return inputs;
}

void fit_task_to_model(Claim& claim, const Arithmetic& arithmetic, Random& random,
                       std::size_t odds) {
  Table table;
  Evaluator evaluator(claim, arithmetic, kLeastWorkingBits);
  for (const Input& input : all_inputs(claim)) {
    std::vector<Wanted>& wanted = table.rows[input];
    for (const RowResult& row : evaluator.evaluate(as_runs(input), false).rows) {
      wanted.push_back(what_it_gives(claim.model, row));
    }
    Wanted& spoilt = wanted[random.size(0, wanted.size() - 1)];
    if (odds == 0 || !spoilt || !random.one_in(odds)) continue;
    Rational& number = spoilt->back();
    number = claim.model.readout == Readout::argmax ? Rational(number == 1 ? 2 : 1)
                                                    : number + two_to(-random.between(0, 80));
  }
  claim.task.rule = table;
}

void fit_automaton_to_model(Claim& claim, const Arithmetic& arithmetic, Random& random,
                            std::size_t odds) {
  fit_task_to_model(claim, arithmetic, random, odds);
  const Table table = std::get<Table>(claim.task.rule);
  const std::vector<std::size_t> no_moves(claim.model.embedding.alphabet());
  Automaton tree{{no_moves}, {{}}};
  for (const auto& [input, wanted] : table.rows) {
    std::size_t state = 0;
    for (std::size_t t = 0; t < input.size(); ++t) {
      if (tree.next[state][input[t] - 1] == 0) {
        tree.next[state][input[t] - 1] = tree.next.size();
        tree.next.push_back(no_moves);
        tree.outputs.push_back(wanted[t]);
      }
      state = tree.next[state][input[t] - 1];
    }
  }
  claim.task.rule = tree;
}

Truth plain_enumeration(const Claim& claim, const Arithmetic& arithmetic) {
  Truth truth;
  Evaluator evaluator(claim, arithmetic, kTestWorkingBits);
  for (const Input& input : all_inputs(claim)) {
    if (!evaluator.oracle().promises(as_runs(input))) continue;
    const Evaluation run = evaluator.evaluate(as_runs(input));
    ++truth.inputs;
    for (const RowResult& row : run.rows) truth.asked = truth.asked || row.expected;
    truth.integer_bits = std::max(truth.integer_bits, run.integer_bits);
    if (run.outcome == Outcome::open) ++truth.open;
    if (run.outcome == Outcome::wrong && truth.failures++ == 0) truth.first_failure = input;
  }
  return truth;
}

Workload expect_agreement(const Claim& claim, const Arithmetic& arithmetic, const Truth& truth,
                          const Options& options) {
  Options limited = options;
  limited.working_bits = kTestWorkingBits;
  Job job{arithmetic, limited};
  CheckResult result;
  validate(claim);
  try {
    result = check_briefly(claim, job);
    if (result.verdict == Verdict::certified) REQUIRE(truth.asked);
  } catch (const NothingAsked& refusal) {
    REQUIRE_FALSE(truth.asked);
    result = refusal.result;
  }
  INFO(job.scan_name(result.method));
  const bool is_exact = gains_by_refining(arithmetic) && format_of(arithmetic).rounds();
  if (truth.failures > 0) REQUIRE(result.verdict != Verdict::certified);
  // A method may settle what the plain evaluator's intervals do not.
  if (truth.open > 0) return job.workload;
  if (truth.failures == 0) REQUIRE(result.verdict != Verdict::refuted);
  if (!is_exact && result.verdict == Verdict::undecided) return job.workload;
  REQUIRE(result.verdict == (truth.failures == 0 ? Verdict::certified : Verdict::refuted));
  if (options.count) REQUIRE(result.failures == Integer(truth.failures));
  if (truth.failures == 0) {
    REQUIRE(result.inputs->str() == std::to_string(truth.inputs));
    REQUIRE(result.integer_bits == truth.integer_bits);
  } else if (result.method == Method::enumerate || result.method == Method::multisets ||
             result.method == Method::prefixes) {
    REQUIRE(spell_out(result.counterexample->input) == truth.first_failure);
  }
  return job.workload;
}

}  // namespace attest::test
