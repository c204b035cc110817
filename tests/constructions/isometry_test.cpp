#include "constructions/isometry.hpp"

#include <bit>

#include "constructions/key_widths.hpp"
#include "constructions/query_rules.hpp"
#include "helpers/command.hpp"
#include "report/json_report.hpp"

namespace attest::test {
namespace {

AveragingUnit unit_with(const SignKeys& keys, std::size_t size) {
  return {keys.rows(), size, {}, 1};
}

Subset members_of(unsigned set) {
  Subset members;
  for (std::size_t j = 1; set != 0; ++j, set >>= 1U) {
    if (set % 2 == 1) members.push_back(j);
  }
  return members;
}

/// The squared norm of a block with one or two rows, from the roots of its 2 × 2 square.
double block_norm_squared(const SignKeys& keys, const Subset& rows, const Subset& columns) {
  const auto square = [&](std::size_t a, std::size_t b) {
    long sum = 0;
    for (const std::size_t j : columns)
      sum += j == a || j == b ? 0 : keys.product(a, j) * keys.product(b, j);
    return static_cast<double>(sum) / static_cast<double>(keys.width() * keys.width());
  };
  const double first = square(rows[0], rows[0]);
  if (rows.size() == 1) return first;
  const double second = square(rows[1], rows[1]);
  return (first + second) / 2 + std::hypot((first - second) / 2, square(rows[0], rows[1]));
}

Rational largest_other_product(const SignKeys& keys, const Subset& subset,
                               const RationalVector& query) {
  Rational largest;
  const RationalMatrix rows = keys.rows();
  for (std::size_t j = 1; j <= keys.length(); ++j) {
    const Rational product =
        std::inner_product(query.begin(), query.end(), rows[j - 1].begin(), Rational());
    if (std::ranges::count(subset, j) == 1) {
      REQUIRE(product == 1);
    } else {
      largest = std::max(largest, abs(product));
    }
  }
  return largest;
}

}  // namespace

TEST_CASE("delta agrees with the closed form over supports of every size") {
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    Random random(seed);
    const SignKeys keys = SignKeys::random(random.size(2, 7), random.size(3, 40), seed);
    const int size = static_cast<int>(random.between(1, 2));
    double largest = 0;
    for (unsigned rows = 1; rows < 1U << keys.length(); ++rows) {
      for (unsigned columns = 1; columns < 1U << keys.length() && std::popcount(rows) <= size;
           ++columns) {
        if (columns != rows && ((columns & rows) != 0 || std::popcount(columns) > 2 * size))
          continue;
        largest =
            std::max(largest, block_norm_squared(keys, members_of(rows), members_of(columns)));
      }
    }
    const Isometry found = isometry_constant(unit_with(keys, static_cast<std::size_t>(size)), {});
    CHECK(found.delta.upper() - found.delta.lower() < two_to(-40));
    CHECK(std::abs(found.delta.lower().convert_to<double>() - std::sqrt(largest)) < 1e-12);
    CHECK(std::abs(block_norm_squared(keys, found.supports.front(), found.supports.back()) -
                   largest) < 1e-12);
  }
}

TEST_CASE("a delta of exactly a quarter meets the paper's bound") {
  bool met = false;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const SignKeys keys = SignKeys::random(2, 8, seed);
    met = met || std::labs(keys.product(1, 2)) == 2;
    CHECK(isometry_constant(unit_with(keys, 1), {}).at_most_a_quarter ==
          (std::labs(keys.product(1, 2)) <= 2));
  }
  CHECK(met);
}

TEST_CASE("Hadamard keys work and still miss the paper's delta") {
  const auto found = run_command("check qsa-rip N=8 q=2 keys=hadamard --frac 4 --json").json();
  CHECK(found["verdict"] == "certified");
  CHECK(found["delta"]["lower"] == "0.4040610178");  // √8/7
  CHECK(found["delta"]["at_most_one_quarter"] == false);
  CHECK(found["delta"]["supports"] == nlohmann::json::parse("[[1, 2], [3, 4, 5, 6]]"));
  const KeyWidths widths = key_widths({{"keys", "hadamard"}}, {});
  CHECK(widths.works == 7U);
  CHECK(widths.delta_at_most_quarter == 15U);
  CHECK(run_command("table --widths").code == 2);
}

TEST_CASE("delta stops with the job, and then says so") {
  const Subject unit = build("qsa-rip", {{"N", "4"}, {"q", "4"}, {"m", "64"}}).subject;
  CHECK(delta_to_report(unit, false, {}).found);
  for (const bool asked : {false, true}) {
    int polls = 0;  // it stops inside a block, past the Gram matrix
    const Options options{.threads = 1, .interrupted = [&] { return ++polls > 50; }};
    const DeltaReport stopped = delta_to_report(unit, asked, options);
    CHECK(!stopped.found);
    CHECK_CONTAINS(stopped.limit, "time limit");
    const Construction named{"unit", unit};
    const auto json =
        nlohmann::json::parse(check_json(named, check(unit, Format::exact()), stopped));
    CHECK(json["verdict"] == "certified");
    CHECK(json["delta_limit"] == stopped.limit);
  }
  CHECK_CONTAINS(run_command("check qsa-rip N=24 q=3 keys=hadamard --delta --max-steps 1e9").out,
                 "UNDECIDED  measuring delta");
}

TEST_CASE("LP queries are dual certificates, and no step lowers their leak") {
  int improved = 0;
  for (std::uint64_t seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const SignKeys keys = SignKeys::random(9, random.size(5, 12), seed);
    const Subset subset{random.size(1, 4), random.size(5, 9)};
    const QueryRule rule = least_leak_rule(keys);
    const RationalVector best = rule.query(subset);
    const Rational leak = largest_other_product(keys, subset, best);
    CHECK(rule.leak(subset) == leak);
    CHECK(leak <= keys.least_norm_leak(subset));
    if (leak < keys.least_norm_leak(subset)) ++improved;
    // The difference of two certificates is a direction that keeps the subset's products.
    for (std::size_t third = subset[1] + 1; third <= 9; ++third) {
      if (!keys.least_norm_leak({subset[0], subset[1], third})) continue;
      RationalVector moved = keys.least_norm_query({subset[0], subset[1], third});
      for (std::size_t d = 0; d < moved.size(); ++d)
        moved[d] = best[d] + (best[d] - moved[d]) / 100;
      CHECK(largest_other_product(keys, subset, moved) >= leak);
    }
  }
  CHECK(improved > 6);
  // The keys of a simplex sum to 0, so the other six share −2 and one has at least a third.
  CHECK(least_leak_rule(SignKeys::hadamard(8, 7)).leak({1, 2}) == Rational(1, 3));
  CHECK(least_leak_rule(SignKeys::hadamard(7, 7)).leak({1, 2}) == Rational(0));
  CHECK(!least_leak_rule(SignKeys::hadamard(2, 1)).leak({1, 2}));
}

}  // namespace attest::test
