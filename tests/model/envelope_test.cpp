// Kernels of many kinds, each of which conforms, must fall inside the envelope.
#include "helpers/random_claims.hpp"
#include "helpers/random_trained.hpp"
#include "model/evaluator.hpp"
#include "model/structure.hpp"

namespace attest::test {
namespace {

using Numbers = std::vector<Rational>;

Format random_envelope(Random& random) {
  return format_in("any", random.pick<const char*>({"bf16", "fp16", "fp32"}));
}

/// A number of the format, often of a size that others share.
Rational random_number(Random& random, const Format& format, long exponent) {
  if (random.one_in(10)) return 0;
  const long size = random.one_in(4) ? exponent - random.between(0, 30) : exponent;
  return format.round(random.between(-(1L << 24), 1L << 24) * two_to(size - 24));
}

/// fp32 operations that round one way, or a different way each time, and may flush.
class RoughKernel {
 public:
  explicit RoughKernel(Random& random)
      : random_(&random), way_(random.between(0, 3)), flushes_(random.one_in(2)) {}

  Rational rounded(const Rational& x) {
    if (x == 0 || (flushes_ && abs(x) < two_to(-126))) return 0;
    return to_multiple(x, std::max(binary_exponent(x), -126L) - 23, direction());
  }

  /// Blocks of any size in any tree, each cut as a tensor core does.
  Rational sum(Numbers terms) {
    while (terms.size() > 1) {
      Numbers block;
      for (std::size_t left = random_->size(2, std::min<std::size_t>(terms.size(), 9)); left > 0;
           --left) {
        std::swap(terms[random_->size(0, terms.size() - 1)], terms.back());
        block.push_back(terms.back());
        terms.pop_back();
      }
      const Rational largest =
          abs(std::ranges::max(block, {}, [](auto& x) { return Rational(abs(x)); }));
      Rational total;
      for (const Rational& x : block) {
        if (x != 0) total += to_multiple(x, binary_exponent(largest) - 23, direction());
      }
      terms.push_back(rounded(total));
    }
    return terms.at(0);
  }

  Rational dot(const Numbers& x, const Numbers& y) {
    Numbers terms;
    for (std::size_t i = 0; i < x.size(); ++i) terms.push_back(rounded(x[i] * y[i]));
    return sum(terms);
  }

  /// Off by nearly `parts` in 2^23, one way or the other.
  Rational exp(const Rational& x, long parts) {
    const Rational exact = enclose_function(Op::exp, Enclosure(x), 300).value.lower();
    return rounded(exact * (1 + (random_->one_in(2) ? 1 : -1) * (parts - 2) * two_to(-23)));
  }

  /// With a running maximum, and the division last.
  Rational attend(const Numbers& scores, const Numbers& values, const Format& format) {
    Rational top = scores[0];
    Rational above;
    Rational below;
    for (std::size_t first = 0; first < scores.size();) {
      const std::size_t end = random_->size(first + 1, scores.size());
      const Rational before = top;
      for (std::size_t j = first; j < end; ++j) top = std::max(top, scores[j]);
      const Rational factor = exp(rounded(before - top), 4);
      Numbers tops{rounded(above * factor)};
      Numbers bottoms{rounded(below * factor)};
      for (; first < end; ++first) {
        bottoms.push_back(exp(rounded(scores[first] - top), 2048));
        tops.push_back(rounded(format.round(bottoms.back()) * values[first]));
      }
      above = sum(tops);
      below = sum(bottoms);
    }
    return rounded(above * rounded(1 / below));
  }

 private:
  Direction direction() { return static_cast<Direction>(way_ < 3 ? way_ : random_->between(0, 2)); }

  Random* random_;
  long way_;
  bool flushes_;
};

Values stored_by(Calculator& calculator, const Numbers& numbers) {
  return calculator.store_each(Values(numbers.begin(), numbers.end()), "a number");
}

}  // namespace

TEST_CASE("a dot in any order and rounding is inside the envelope") {
  int exact = 0;
  int past_textbook = 0;
  for (const std::uint64_t seed : soak_seeds(3000, 2)) {
    INFO("seed " << seed);
    Random random(seed);
    const Format format = random_envelope(random);
    const long exponent =
        random.pick<long>({0, 0, 3, format.least_exponent() / 2, format.least_exponent()});
    Numbers x(random.size(1, 12));
    Numbers y(x.size());
    for (Rational& each : x) each = random_number(random, format, exponent);
    for (Rational& each : y) each = random_number(random, format, random.one_in(2) ? 0 : exponent);
    const auto calculator = make_calculator(arithmetic_of(format), 300);
    const Values left = stored_by(*calculator, x);
    const Values right = stored_by(*calculator, y);
    Products terms;
    Rational truth;
    Rational size;
    for (std::size_t i = 0; i < x.size(); ++i) {
      terms.push_back({&left[i], &right[i]});
      truth += x[i] * y[i];
      size += abs(x[i] * y[i]);
    }
    const Enclosure envelope = calculator->dot(terms);
    const Rational found = RoughKernel(random).dot(x, y);
    REQUIRE(envelope.contains(found));
    exact += envelope.is_point() ? 1 : 0;
    past_textbook += abs(found - truth) > size * x.size() * two_to(-24) + two_to(-100) ? 1 : 0;
  }
  CHECK_SEEDS_REACH(exact > 100 && past_textbook > 10);
}

TEST_CASE("a softmax in blocks, with a faulty exp, is inside the envelope") {
  for (const std::uint64_t seed : soak_seeds(800, 10)) {
    INFO("seed " << seed);
    Random random(seed);
    const Format format = random_envelope(random);
    const long score_size = random.pick<long>({-3, 1, 4, 7, 12});
    const long value_size = random.pick<long>({0, 0, 10, format.least_exponent()});
    Numbers scores(random.size(1, 10));
    Numbers values(scores.size());
    for (Rational& each : scores) each = random_number(random, format, score_size);
    for (Rational& each : values) each = random_number(random, format, value_size);
    const auto calculator = make_calculator(arithmetic_of(format), 300);
    std::vector<Cell> cells;
    for (std::size_t j = 0; j < scores.size(); ++j) {
      cells.push_back({Enclosure(scores[j]), stored_by(*calculator, {values[j]})});
    }
    const Enclosure envelope = calculator->softmax(cells, 1, false).output[0];
    REQUIRE(envelope.contains(RoughKernel(random).attend(scores, values, format)));
  }
}

TEST_CASE("eager, upcast and flash are inside the envelope, on layers of any kind") {
  int enclosed = 0;
  for (const std::uint64_t seed : soak_seeds(500, 30)) {
    INFO("seed " << seed);
    Random random(seed);
    const Claim claim = seed % 5 == 0   ? random_trained_claim(random, 3, 3, false, 1)
                        : seed % 5 == 1 ? random_claim(random, false)
                                        : random_layered_claim(random, Sight::anything);
    const Runs input = as_runs(random.pick(all_inputs(claim)));
    const Format format = random_envelope(random);
    const Evaluation envelope =
        Evaluator(claim, arithmetic_of(format), kTestWorkingBits).evaluate(input, false);
    if (envelope.rows[0].values.empty()) continue;
    ++enclosed;
    for (const char* arith : {"eager", "upcast", "flash"}) {
      INFO(arith);
      const Evaluation run =
          Evaluator(claim, arithmetic_of(format.with(Arith::named(arith))), kTestWorkingBits)
              .evaluate(input, false);
      for (std::size_t row = 0; row < input.size(); ++row) {
        REQUIRE(are_inside(run.rows[row].values, envelope.rows[row].values));
      }
    }
  }
  CHECK_SEEDS_REACH(enclosed > 300);
}

TEST_CASE("the envelope certifies nothing that it has only sampled") {
  // Every fixed order gives exactly 1/2, and a kernel with a faulty exp need not.
  const Head head{.query = {{{0}}}, .keys = {{{{0}}}}, .values = {{{{1}}}}};
  const auto embed = [](Token token) { return Vector{token - 1}; };
  Claim claim{{Embedding::of_tokens(2, embed), {Layer{Attention{{head}}}}},
              {2, Formula{{Rational(1, 2)}}}};
  claim.task.inputs = {{1, 2}};
  CHECK(check(claim, format_in("flash", "fp32")).verdict == Verdict::certified);
  const CheckResult result = check(claim, format_in("any", "fp32"));
  CHECK(result.verdict == Verdict::undecided);
  CHECK_CONTAINS(result.limit, "eager, upcast and flash are right");
  claim.task.tolerance = Rational(1, 10000);
  CHECK(check(claim, format_in("any", "fp32")).verdict == Verdict::undecided);
  CHECK(check(claim, format_in("any:8", "fp32")).verdict == Verdict::certified);
}

}  // namespace attest::test
