// What every test file needs, for Catch2 v2 or v3.
#pragma once

#if __has_include(<catch2/catch_test_macros.hpp>)
#include <catch2/catch_test_macros.hpp>
#else
#include <catch2/catch.hpp>
#endif

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>
#include <string>

#include "attest/attest.hpp"

namespace attest::test {

inline std::string source_path(const std::string& relative) {
  return ATTEST_SOURCE_DIR "/" + relative;
}

inline bool contains(const std::string& text, std::string_view part) {
  return text.find(part) != std::string::npos;
}

/// The message of the Error that `action` throws, or "no error".
template <class Error = InputError, class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

inline Rational two_to(long exponent) {
  const Rational power = pow(Integer(2), static_cast<unsigned>(std::labs(exponent)));
  return exponent >= 0 ? power : 1 / power;
}

/// The same numbers on every platform.
class Random {
 public:
  explicit Random(std::uint64_t seed) : generator_(seed) {}

  long between(long least, long most) {
    return least + static_cast<long>(generator_() % static_cast<std::uint64_t>(most - least + 1));
  }
  std::size_t size(std::size_t least, std::size_t most) {
    return least + generator_() % (most - least + 1);
  }
  bool one_in(std::size_t odds) { return generator_() % odds == 0; }
  template <class Item>
  Item pick(const std::vector<Item>& items) {
    return items[size(0, items.size() - 1)];
  }
  Rational fraction(long most_numerator, long most_denominator) {
    const long top = between(-most_numerator, most_numerator);
    return {top, between(1, most_denominator)};
  }

 private:
  std::mt19937_64 generator_;
};

}  // namespace attest::test

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): Catch reports the caller's line
#define CHECK_CONTAINS(text, part)                   \
  do {                                               \
    const auto whole_text = fmt::to_string(text);    \
    INFO(whole_text);                                \
    CHECK(attest::test::contains(whole_text, part)); \
  } while (false)
