// What the ordered kernel keeps from one input to the next must not change a bit of any output.
#include "constructions/parts.hpp"
#include "helpers/random_claims.hpp"
#include "helpers/random_parts.hpp"
#include "kernel/fast_model.hpp"
#include "model/evaluator.hpp"

namespace attest::test {
namespace {

constexpr std::size_t kWalkRows = 5;
constexpr std::size_t kWalkWidth = 3;

/// Each map reads one coordinate, so a query, a key and a value can change without the others.
/// Scales make exponentials from 1 to 0, and scores that overflow.
Head picking_head(Random& random, bool reads_order) {
  const auto any_one = [&] { return pick(kWalkWidth, {random.size(0, kWalkWidth - 1)}); };
  Head head{any_one(), {}, {}, random.pick<Expr>({0, Rational(1, 2), 1, 3, 9, 30, 120})};
  for (std::size_t keys = random.pick<std::size_t>({1, 1, 1, 1, 1, 1, 2, 2, 3}); keys > 0; --keys) {
    head.keys.push_back(any_one());
    head.values.push_back({Matrix(kWalkWidth, zeros(kWalkWidth))});
    for (Vector& row : head.values.back().weights) {
      if (!random.one_in(3)) row = any_one().weights[0];
    }
  }
  if (random.one_in(3)) head.select = random.pick<Select>({Select::average, Select::linear});
  if (!reads_order) return head;
  if (random.one_in(8)) head.select = random.pick<Select>({Select::leftmost, Select::rightmost});
  if (random.one_in(2)) {
    head.mask = random.pick<Mask>(
        {Mask::causal(), Mask::window(2), Mask::past(), Mask::future(), Mask::strict_future()});
  }
  if (head.order() == 2 && random.one_in(6)) head.age_bias = {{-1, 2}, {1, -3}};
  return head;
}

/// The embedding is a number for the token, one for the position, and 1.
Claim picking_claim(Random& random, bool reads_order) {
  Vector numbers;
  while (numbers.size() <= kWalkRows) numbers.emplace_back(Rational(random.between(-4, 4), 2));
  const auto embed = [&](Token token, std::size_t position) {
    return Vector{numbers[token - 1], numbers[position], 1};
  };
  Claim claim{{Embedding::of_tokens_and_positions(4, reads_order ? kWalkRows : 1, embed), {}},
              {kWalkRows, Formula{zeros(kWalkWidth)}}};
  if (random.one_in(2)) claim.model.embedding.blank = random_vector(random, kWalkWidth);
  for (std::size_t depth = random.size(1, 2); depth > 0; --depth) {
    Layer layer{Attention{{picking_head(random, reads_order)}, random.one_in(2)}};
    if (random.one_in(3)) {
      layer.mlp = {round(coordinate(0)), coordinate(1) > 0,
                   random.pick<Expr>({coordinate(2), 1 / (coordinate(0) - 1)})};
    }
    claim.model.layers.push_back(layer);
  }
  validate(claim);
  return claim;
}

/// Most steps change the last row, as a scan does. Some change an earlier one, or the length.
void take_step(Random& random, Frame& frame, std::size_t alphabet, bool was_finished) {
  const std::size_t rows = frame.rows;
  if (rows == 0 || random.one_in(8)) frame.rows = random.size(2, frame.blank_row);
  const std::size_t changed = random.one_in(4) ? random.size(0, frame.rows - 1) : frame.rows - 1;
  frame.first_changed = 0;
  if (random.one_in(10)) {
    if (was_finished) frame.first_changed = std::min(rows, frame.rows);
  } else {
    frame.tokens[changed] = random.size(1, alphabet);
    if (frame.weighted) frame.counts[changed] = static_cast<double>(random.size(1, 3));
    if (was_finished) frame.first_changed = std::min(rows, changed);
  }
}

struct WalkTally {
  int decided = 0;
  int faults = 0;
  int more_bits = 0;
};

void walk_beside_plain(Random& random, Evaluator& evaluator, Frame frame, WalkTally& tally) {
  ForwardPass plain = *evaluator.first_pass();
  const std::unique_ptr<FastModel> model = make_ordered_model(*evaluator.first_pass(), frame);
  long bits = plain.model().integer_bits.count;
  std::fill_n(frame.tokens.begin(), frame.blank_row, 1);
  const Streams* outputs = nullptr;
  for (int step = 0; step < 20; ++step) {
    INFO("step " << step);
    take_step(random, frame, plain.network().alphabet(), outputs != nullptr);
    model->allow_integer_bits(bits);
    outputs = model->run();
    Runs input;
    for (std::size_t row = 0; row < frame.rows; ++row) {
      input.push_back({frame.tokens[row], static_cast<std::size_t>(frame.counts[row])});
    }
    std::vector<Values> truth;
    try {
      truth = plain.run(input);
    } catch (const Faulted&) {
      ++tally.faults;
      REQUIRE(outputs == nullptr);
      continue;
    }
    if (plain.integer_bits().count > bits) {
      ++tally.more_bits;
      REQUIRE(outputs == nullptr);
      bits = plain.integer_bits().count;
    }
    if (outputs == nullptr) continue;
    ++tally.decided;
    for (std::size_t row = 0; row < frame.rows; ++row) {
      REQUIRE(std::ranges::equal(outputs->pool[outputs->ids[row]], truth[row],
                                 [](const FastInterval& fast, const Enclosure& exact) {
                                   return fast.is_point() &&
                                          Rational(fast.lower()) == exact.lower();
                                 }));
    }
  }
}

}  // namespace

TEST_CASE("soak: the ordered kernel gives the plain bits, whatever input came before") {
  WalkTally tally;
  for (const std::uint64_t seed : soak_seeds(300, 20)) {
    INFO("seed " << seed);
    Random random(seed);
    const bool has_counts = random.one_in(6);
    const Format format =
        has_counts ? format_in("stepwise", random.between(1, 9)) : random_ordered_format(random);
    const Claim claim = !has_counts && random.one_in(6)
                            ? random_layered_claim(random, Sight::anything)
                            : picking_claim(random, !has_counts);
    Evaluator evaluator(claim, arithmetic_of(format), kTestWorkingBits);
    if (!evaluator.facts().suits_ordered || evaluator.first_pass() == nullptr) continue;
    const bool has_blank = claim.model.embedding.blank.has_value();
    walk_beside_plain(random, evaluator, {*claim.task.length, has_blank, has_counts}, tally);
  }
  CAPTURE(tally.decided, tally.faults, tally.more_bits);
  CHECK_SEEDS_REACH(tally.decided > 3000 && tally.faults > 100 && tally.more_bits > 30);
}

TEST_CASE("the ordered kernel counts alike where its terms outgrow their room") {
  const Subject soft = build("match2", {{"N", "2"}, {"M", "140"}, {"c", "3"}}).subject;
  const auto failures = [&](Method method) {
    return check(soft, format_in("stepwise", 12), {.method = method, .count = true})
        .failures.value();
  };
  const Integer by_rows = failures(Method::enumerate);
  CHECK((by_rows == failures(Method::multisets) && by_rows > 0 && by_rows < 140 * 140));
}

}  // namespace attest::test
