#include <thread>

#include "helpers/test.hpp"
#include "numeric/exp_sum.hpp"
#include "numeric/fast_interval.hpp"
#include "numeric/interval.hpp"

namespace attest::test {
namespace {

int sign_of(const std::vector<std::pair<Rational, Rational>>& terms) {
  ExpSum sum;
  for (const auto& [coefficient, exponent] : terms) sum.add(coefficient, exponent);
  return sum.sign();
}

bool encloses(const FastInterval& outer, const Enclosure& inner) {
  return (outer.lower() == -kInfinity || Rational(outer.lower()) <= inner.lower()) &&
         (outer.upper() == kInfinity || Rational(outer.upper()) >= inner.upper());
}

}  // namespace

TEST_CASE("the sign of a sum of exponentials is exact") {
  const Rational billion = 1'000'000'000;
  CHECK(sign_of({}) == 0);
  CHECK(sign_of({{Rational(1, 3), 5}, {Rational(-1, 3), 5}}) == 0);
  CHECK(sign_of({{1, two_to(-200)}, {-1, 0}}) == 1);
  CHECK(sign_of({{1, -two_to(-200)}, {-1, 0}}) == -1);
  CHECK(sign_of({{1, billion}, {-1, billion}, {-1, -billion * billion}}) == -1);
  CHECK(sign_of({{two_to(-5000), billion}, {-two_to(5000), 0}}) == 1);
  // e = 2.71828182845904523536028747135266249775…
  CHECK(sign_of({{1, 1}, {-parse_rational("2.71828182845904523536028747135266249"), 0}}) == 1);
  CHECK(sign_of({{1, 1}, {-parse_rational("2.71828182845904523536028747135266250"), 0}}) == -1);
}

TEST_CASE("an exponential past MPFR's range keeps a positive upper bound, in any thread") {
  Enclosure tiny;
  std::thread([&] { tiny = Interval(Rational(-1'000'000'000), 64).exp().enclosure(100); }).join();
  CHECK(tiny == Enclosure(0, two_to(-100)));
}

TEST_CASE("cosines are points where they are rational, and tight elsewhere") {
  CHECK(enclose_cos(Rational(1, 6), 64) == Enclosure(Rational(1, 2)));
  CHECK(enclose_cos(Rational(-7, 4), 64) == Enclosure(0));
  CHECK(enclose_cos(Rational(8, 3), 64) == Enclosure(Rational(-1, 2)));
  for (const long bits : {8L, 64L, 500L}) {
    const Enclosure eighth = enclose_cos(Rational(9, 8), bits);
    CHECK((eighth * eighth).contains(Rational(1, 2)));
    const Enclosure fifth = enclose_cos(Rational(2, 5), bits);  // a root of 4x² + 2x − 1
    CHECK((Enclosure(4) * fifth * fifth + Enclosure(2) * fifth).contains(1));
    CHECK(fifth.upper() - fifth.lower() <= two_to(-bits));
  }
}

TEST_CASE("double intervals contain the rational result, and keep small integers exact") {
  Random random(3);
  const auto number = [&] {
    const long reach = random.pick<long>({2, 60, 1100});
    const Rational value = random.fraction(1L << random.between(1, 60), random.one_in(2) ? 1 : 99);
    return value * two_to(random.between(-reach, reach));
  };
  const auto enclosure = [&] {
    const Rational lower = number();
    return Enclosure(lower, lower + (random.one_in(2) ? Rational(0) : abs(number())));
  };
  for (int trial = 0; trial < 4000; ++trial) {
    const Enclosure a = enclosure();
    const Enclosure b = enclosure();
    const FastInterval x(a);
    const FastInterval y(b);
    REQUIRE(encloses(x + y, a + b));
    REQUIRE(encloses(x - y, a - b));
    REQUIRE(encloses(x * y, a * b));
    REQUIRE(encloses(to_integers(x, Direction::down), to_integers(a, Direction::down)));
    REQUIRE(encloses(enclose_ratio(numerator(a.lower()), denominator(a.lower())),
                     Enclosure(a.lower())));
    if (y.lower() > 0 || y.upper() < 0) REQUIRE(encloses(x / y, a / b));
  }
  CHECK(((FastInterval(21) * FastInterval(5) + FastInterval(7)) / FastInterval(7)).enclosure() ==
        Enclosure(16));
}

TEST_CASE("the double exponential is sound and tight") {
  Random random(4);
  for (int trial = 0; trial < 4000; ++trial) {
    const Rational x = random.between(-(650L << 40), 650L << 40) * two_to(-random.between(40, 55));
    const FastInterval fast = fast_exp(FastInterval(Enclosure(x)));
    REQUIRE(encloses(fast, Interval(x, 100).exp().enclosure(1100)));
    if (abs(x) <= 600) REQUIRE(fast.upper() / fast.lower() < 1 + 0x1p-46);
  }
}

TEST_CASE("a quickly rounded cosine is the one that a fine enclosure gives") {
  Random random(81);
  int quick = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    const Rational turns = random.fraction(trial % 2 == 0 ? 14 : 1000, trial % 2 == 0 ? 12 : 1000);
    const long bits = random.between(0, 44);
    const auto rounded = quickly_rounded_cos(turns, bits);
    if (!rounded) continue;
    ++quick;
    REQUIRE(*rounded == Format::fixed(bits).round(enclose_cos(turns, 300).lower()));
  }
  CHECK(quick > 1000);
  CHECK_FALSE(quickly_rounded_cos(Rational(1, 6), 0));  // exactly 1/2
}

}  // namespace attest::test
