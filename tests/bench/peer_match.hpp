// Match2 and Match3 as a researcher would run them without attest: a plain forward pass.
#pragma once

#include <algorithm>
#include <array>
#include <numbers>
#include <vector>

#include "peer_numbers.hpp"

namespace attest::bench {

inline double stored(double value, int bits) {
  return std::ldexp(std::nearbyint(std::ldexp(value, bits)), -bits);
}

template <class Number>
class PeerMatch {
 public:
  PeerMatch(std::size_t length, std::size_t modulus, int bits)
      : bits_(bits), cosines_(modulus + 1), sines_(modulus + 1), minus_sines_(modulus + 1) {
    const auto m = static_cast<double>(modulus);
    c_.set(stored(m * m * std::log(6 * static_cast<double>(length)), bits));
    for (std::size_t x = 1; x <= modulus; ++x) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(x) / m;
      cosines_[x].set(stored(std::cos(angle), bits));
      sines_[x].set(stored(std::sin(angle), bits));
      minus_sines_[x].set(-stored(std::sin(angle), bits));
    }
    one_.set(1);
  }

  /// Scores are relative to the blank's, so no exponential overflows.
  double match2(const std::vector<std::size_t>& input, std::size_t row) {
    sum_.set(0);
    for (const std::size_t x : input) {
      score_.set_product(cosines_[input[row]], cosines_[x]);
      score_.add_product(sines_[input[row]], minus_sines_[x]);
      add_weight();
    }
    total_.set(1);
    return output();
  }

  double match3(const std::vector<std::size_t>& input, std::size_t row) {
    sum_.set(0);
    for (const std::size_t x : input) {
      pair_cos_.set_product(cosines_[input[row]], cosines_[x]);
      pair_cos_.add_product(sines_[input[row]], minus_sines_[x]);
      pair_sin_.set_product(cosines_[input[row]], sines_[x]);
      pair_sin_.add_product(sines_[input[row]], cosines_[x]);
      for (const std::size_t y : input) {
        score_.set_product(pair_cos_, cosines_[y]);
        score_.add_product(pair_sin_, minus_sines_[y]);
        add_weight();
      }
    }
    score_.set(0);  // the cells with one blank
    score_.subtract(c_);
    score_.exponentiate();
    pair_cos_.set(2 * static_cast<double>(input.size()));
    total_.set(1);
    total_.add_product(score_, pair_cos_);
    return output();
  }

 private:
  void add_weight() {
    score_.subtract(one_);
    score_.set_product(score_, c_);
    score_.exponentiate();
    sum_.add(score_);
  }

  double output() {
    total_.add(sum_);
    sum_.divide(total_);
    return std::clamp(6 * sum_.rounded(bits_) - 1, 0.0, 1.0);
  }

  int bits_;
  std::vector<Number> cosines_;
  std::vector<Number> sines_;
  std::vector<Number> minus_sines_;
  Number c_;
  Number one_;
  Number score_;
  Number pair_cos_;
  Number pair_sin_;
  Number sum_;
  Number total_;
};

}  // namespace attest::bench
