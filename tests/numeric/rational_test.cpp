#include "helpers/test.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/rational_math.hpp"

namespace attest::test {

TEST_CASE("numbers are read exactly and in decimal") {
  for (const char* tenth : {"0.1", "1/10", "1e-1", ".1", "+10E-2", "0.5/5"}) {
    CHECK(parse_rational(tenth) == Rational(1, 10));
  }
  CHECK(parse_rational("010") == 10);
  CHECK(parse_rational("000144") == 144);
  CHECK(parse_rational("-3.") == -3);
  CHECK(parse_rational("123456789012345678901234567891").str() == "123456789012345678901234567891");
  for (const char* bad :
       {"", ".", "1/0", "0x10", "1e", "1 2", "--1", "1.2.3", "nan", "1e99999999"}) {
    CHECK_CONTAINS(message_of([&] { parse_rational(bad); }), "is not a number");
  }
}

TEST_CASE("decimals round in the direction asked for") {
  CHECK(to_decimal(Rational(2, 3), 3, Direction::down) == "0.666");
  CHECK(to_decimal(Rational(2, 3), 3, Direction::up) == "0.667");
  CHECK(to_decimal(Rational(-2, 3), 3, Direction::down) == "-0.667");
  CHECK(to_decimal(Rational(9999, 1000), 3, Direction::up) == "10");
  CHECK(to_decimal(1200, 6) == "1200");
  CHECK(to_decimal(parse_rational("2.5e-11"), 10) == "2.5e-11");
  Random random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Rational value = random.fraction(100000, 999) * two_to(random.between(-70, 70));
    const Rational lower = parse_rational(to_decimal(value, 5, Direction::down));
    const Rational upper = parse_rational(to_decimal(value, 5, Direction::up));
    REQUIRE((lower <= value && value <= upper && upper - lower <= abs(value) / 9999));
  }
}

TEST_CASE("a count becomes a power past 40 digits") {
  CHECK(Count{7, 5}.str() == "16807");
  CHECK(Count{10, 39}.str() == "1" + std::string(39, '0'));
  CHECK(Count{10, 40}.str() == "10^40");
  CHECK(Count{61, 1000000}.str() == "61^1000000");
  CHECK(Count{1, 1000000}.str() == "1");
}

TEST_CASE("integer bits are the least I with a size below 2^I") {
  CHECK(integer_bits_of(0) == 0);
  CHECK(integer_bits_of(Rational(99, 100)) == 0);
  CHECK(integer_bits_of(-1) == 1);
  CHECK(integer_bits_of(Rational(767, 3)) == 8);
  CHECK(integer_bits_of(256) == 9);
}

TEST_CASE("linear systems are solved exactly, and singular ones are refused") {
  CHECK(solve({{0, 2}, {3, 1}}, {1, 1}) == RationalVector{Rational(1, 6), Rational(1, 2)});
  CHECK(!solve({{1, 2}, {2, 4}}, {1, 1}));
  CHECK(!solve({{1, 1}, {1, 1}}, {1, 1}));
}

}  // namespace attest::test
