#include <numeric>

#include "helpers/files.hpp"
#include "numeric/enclosure_math.hpp"

namespace attest::test {
namespace {

AveragingUnit random_unit(Random& random) {
  const std::size_t length = random.size(1, 4);
  AveragingUnit unit{{}, random.size(1, length), {}, random.pick<Rational>({{1, 100}, {1, 3}, 1})};
  for (std::size_t j = 0; j < length; ++j) {
    unit.keys.emplace_back(length, 0)[j] = 1;
    unit.keys[j][random.size(0, length - 1)] += random.fraction(1, 12);
  }
  const Rational heat = random.pick<Rational>({0, {7, 3}, 9, 100000});
  unit.query = [=](const Subset& subset) {
    std::vector<Rational> query(length, 0);
    for (const std::size_t member : subset) query[member - 1] = heat;
    return query;
  };
  return unit;
}

/// The error is convex in the data, so on the line its largest value is at some choice of ±1.
Enclosure error_over_all_signs(const AveragingUnit& unit, const Format& format) {
  const std::size_t length = unit.keys.size();
  AveragingInput input;
  for (unsigned members = 0; members < 1U << length; ++members) {
    Subset subset;
    for (std::size_t j = 0; j < length; ++j) {
      if ((members >> j & 1U) != 0) subset.push_back(j + 1);
    }
    if (subset.size() == unit.subset_size) input.subsets.push_back(subset);
  }
  Enclosure worst;
  for (unsigned signs = 0; signs < 1U << length; ++signs) {
    input.data.clear();
    for (std::size_t j = 0; j < length; ++j)
      input.data.push_back({(signs >> j & 1U) != 0 ? 1 : -1});
    for (const AveragingRow& row : evaluate(unit, format, input).rows) {
      worst = {std::max(worst.lower(), row.error.lower()),
               std::max(worst.upper(), row.error.upper())};
    }
  }
  return worst;
}

}  // namespace

TEST_CASE("subsets agrees with running the unit on all extreme data") {
  std::map<Verdict, int> seen;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const AveragingUnit unit = random_unit(random);
    const Format format = random.one_in(4) ? Format::exact() : Format::fixed(random.between(0, 8));
    const Enclosure truth = error_over_all_signs(unit, format);
    const CheckResult result = check(unit, format);
    REQUIRE((result.worst_error->lower() <= truth.upper() &&
             truth.lower() <= result.worst_error->upper()));
    REQUIRE(result.worst_error->upper() - result.worst_error->lower() < two_to(-36));
    if (truth.contains(unit.tolerance)) continue;
    REQUIRE(result.verdict ==
            (truth.upper() < unit.tolerance ? Verdict::certified : Verdict::refuted));
    ++seen[result.verdict];
  }
  CHECK((seen[Verdict::certified] > 20 && seen[Verdict::refuted] > 20));
}

TEST_CASE("an error of exactly the tolerance passes, and 2^-200 more fails") {
  // Equal scores on three positions miss one of them by exactly 4/3.
  AveragingUnit unit{{{0}, {0}, {0}}, 1, [](const Subset&) { return std::vector<Rational>{0}; }, 0};
  const auto verdict = [&](const Rational& margin) {
    unit.tolerance = Rational(4, 3) + margin;
    return check(unit, Format::fixed(0)).verdict;
  };
  CHECK(verdict(two_to(-200)) == Verdict::certified);
  CHECK(verdict(0) == Verdict::certified);
  CHECK(verdict(-two_to(-200)) == Verdict::refuted);
}

TEST_CASE("averaging matches the reference") {
  for (const auto& row : reference_rows("averaging")) {
    INFO(row.dump());
    const Construction built = reference_construction(row);
    const PrecisionResult found = precision(built.subject);
    REQUIRE(found.least == Threshold{row["least"]["fraction_bits"], row["least"]["bits"]});
    CHECK((found.stable && found.proved));
    if (row.contains("leak")) CHECK(built.facts.back().second == row["leak"]);
    const Enclosure error =
        *check(built.subject, Format::fixed(found.least->fraction_bits)).worst_error;
    const std::string expected = row["worst_error_at_least"];
    if (expected.starts_with("below ")) {
      CHECK(error.upper() < parse_rational(expected.substr(6)));
    } else {
      CHECK(to_decimal(error.lower(), 12) == expected);
      CHECK(to_decimal(error.upper(), 12) == expected);
    }
  }
}

TEST_CASE("scores are exact on both sides of the size that machine words hold") {
  Random random(82);
  for (int trial = 0; trial < 200; ++trial) {
    const auto entry = [&]() -> Rational {
      return random.between(-1, 1) * two_to(random.between(50, 57)) + random.between(-2, 2);
    };
    const std::vector<Rational> query{entry(), entry(), entry()};
    const AveragingUnit unit{
        {{entry(), entry(), entry()}}, 1, [&](const Subset&) { return std::vector(query); }, 1};
    const Enclosure score = evaluate(unit, Format::fixed(0), {{{1}}, {{1}}}).rows[0].scores[0];
    REQUIRE(score == Enclosure(std::inner_product(query.begin(), query.end(), unit.keys[0].begin(),
                                                  Rational())));
  }
}

}  // namespace attest::test
