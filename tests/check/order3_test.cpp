#include <numeric>

#include "check/bounds/count_search.hpp"
#include "helpers/random_claims.hpp"
#include "helpers/small_claims.hpp"
#include "run/multiset_order.hpp"

namespace attest::test {
namespace {

struct CountProblem {
  ByPair<FastInterval> weights;
  ByPair<std::uint8_t> forbidden;
  std::vector<std::size_t> forced;

  CountProblem(Random& random, std::size_t size)
      : weights(size, std::vector<FastInterval>(size)),
        forbidden(size, std::vector<std::uint8_t>(size)),
        forced{0} {
    for (std::size_t t = 0; t < size; ++t) {
      for (std::size_t u = 0; u <= t; ++u) {
        weights[t][u] = weights[u][t] =
            FastInterval(static_cast<double>(random.between(0, 9) << random.between(0, 2)));
        forbidden[t][u] = forbidden[u][t] = t > 0 && random.one_in(7) ? 1 : 0;
      }
    }
  }

  /// Exact, since all is in small integers. Nothing for counts that are not allowed.
  [[nodiscard]] std::optional<double> total(const Counts& counts, bool restricted) const {
    double sum = 0;
    for (std::size_t t = 0; t < counts.size(); ++t) {
      for (std::size_t u = 0; u < counts.size(); ++u) {
        if (restricted && counts[t] * counts[u] > 0 && forbidden[t][u] != 0) return {};
        sum += counts[t] * counts[u] * weights[t][u].lower();
      }
    }
    const bool holds_forced =
        std::ranges::all_of(forced, [&](std::size_t t) { return counts[t] > 0; });
    return holds_forced ? std::optional(sum) : std::nullopt;
  }
};

}  // namespace

TEST_CASE("the search over counts finds the extreme that enumeration finds") {
  std::size_t branches = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const std::size_t size = random.size(1, 5);
    const std::size_t length = random.size(2, 10);
    const bool restricted = seed % 4 < 2;
    const double sign = seed % 2 == 0 ? 1 : -1;
    CountProblem problem(random, size);
    if (!restricted) problem.forced.push_back(random.size(0, size - 1));

    double extreme = -kInfinity;
    MultisetOrder order(length, size);
    for (std::uint64_t rank = 0; rank < order.size(); ++rank) {
      order.seek(rank);
      Counts counts(size);
      for (const auto& [token, count] : order.runs())
        counts[token - 1] = static_cast<double>(count);
      if (const auto total = problem.total(counts, restricted))
        extreme = std::max(extreme, sign * *total);
    }
    for (const double slack : {-0.5, 0.5}) {
      bool passed_limit = false;
      const auto settles = [&](double total) { return sign * total < extreme + slack; };
      const auto visit = [&](const Counts& counts) {
        REQUIRE(std::accumulate(counts.begin(), counts.end(), 0.0) == static_cast<double>(length));
        passed_limit = !settles(problem.total(counts, restricted).value());
        return !passed_limit;
      };
      CountSearch(problem.weights, sign > 0, restricted ? &problem.forbidden : nullptr)
          .run(problem.forced, static_cast<double>(length),
               {settles, visit, [&] { return ++branches > 0; }});
      REQUIRE(passed_limit == (slack < 0));
    }
  }
  CHECK(branches > 500);
}

TEST_CASE("bounds of order 3 agrees with multisets on longer inputs") {
  std::map<Verdict, int> seen;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const long modulus = random.between(2, 6);
    const Claim claim = built_claim(
        "match3",
        {{"N", std::to_string(random.between(1, 12))},
         {"M", std::to_string(modulus)},
         {"c",
          Rational(random.between(1, 8) * modulus * modulus + random.between(0, 8), 5).str()}});
    const Format format = seed % 9 == 0 ? Format::exact() : Format::fixed(random.between(0, 9));
    const CheckResult bounded = check(claim, format, {.method = Method::bounds});
    const CheckResult counted = check(claim, format, {.method = Method::multisets});
    ++seen[counted.verdict];
    REQUIRE(bounded.verdict == counted.verdict);
    if (counted.verdict == Verdict::certified) REQUIRE(bounded.bits() == counted.bits());
  }
  CHECK((seen[Verdict::certified] > 40 && seen[Verdict::refuted] > 40));
}

TEST_CASE("bounds of order 3 reaches a thousand tokens, and knows where it does not apply") {
  Claim claim = built_claim("match3", {{"N", "1000"}, {"M", "31"}});
  const CheckResult passed = check(claim, Format::fixed(14));
  CHECK((passed.verdict == Verdict::certified && passed.method == Method::bounds));
  CHECK(check(claim, Format::fixed(13)).verdict == Verdict::refuted);
  // Here rounding lifts the weight of a match past the range of doubles.
  const Claim hot = built_claim("match3", {{"N", "1000"}, {"M", "3"}, {"c", "1e6"}});
  CHECK(check(hot, Format::fixed(3), {.method = Method::bounds, .max_states = 300}).verdict ==
        check(hot, Format::fixed(3), {.method = Method::multisets}).verdict);
  (*claim.model.embedding.blank)[0] = 1;
  CHECK_CONTAINS(message_of([&] { check(claim, Format::fixed(14), {.method = Method::bounds}); }),
                 "score the same for every token");
}

}  // namespace attest::test
