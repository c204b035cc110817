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

/// Both layers of match3-bigram. Rounding between them is in doubles, which only flatters the peer.
template <class Number>
class PeerBigram {
 public:
  PeerBigram(std::size_t length, std::size_t modulus, int bits)
      : bits_(bits),
        modulus_(modulus),
        points_(circle(length + 1, bits)),
        residues_(circle(modulus, bits)),
        next_(length + 1) {
    const auto finest = static_cast<double>(std::max(modulus, length + 1));
    c_.set(stored(finest * finest * std::log(6 * static_cast<double>(length)), bits));
  }

  /// Rows must be asked for in order, since the first one runs layer 1 for all.
  double bigram(const std::vector<std::size_t>& input, std::size_t row) {
    const std::size_t length = input.size();
    for (std::size_t i = 0; row == 0 && i < length; ++i) {
      begin_row();
      for (std::size_t j = 0; j <= length; ++j) {
        set_cosine(points_[(i + 2) % (length + 1)], points_[(j + 1) % (length + 1)], &Point::sin);
        add_cell(j < length ? input[j] : 0);
      }
      next_[i] = static_cast<std::size_t>(std::nearbyint(mean()));
    }
    begin_row();
    total_.set(1);  // the blank
    for (std::size_t j = 0; j < length; ++j) {
      set_cosine(residues_[input[row] % modulus_], residues_[(input[j] + next_[j]) % modulus_],
                 &Point::minus_sin);
      if (next_[j] == 0) score_.set(0);
      add_cell(next_[j] > 0 ? 1 : 0);
    }
    return std::clamp(6 * mean() - 1, 0.0, 1.0);
  }

 private:
  struct Point {
    Number cos;
    Number sin;
    Number minus_sin;
  };

  static std::vector<Point> circle(std::size_t steps, int bits) {
    std::vector<Point> points(steps);
    for (std::size_t k = 0; k < steps; ++k) {
      const double angle =
          2 * std::numbers::pi * static_cast<double>(k) / static_cast<double>(steps);
      points[k].cos.set(stored(std::cos(angle), bits));
      points[k].sin.set(stored(std::sin(angle), bits));
      points[k].minus_sin.set(-stored(std::sin(angle), bits));
    }
    return points;
  }

  void begin_row() {
    sum_.set(0);
    total_.set(0);
  }

  void set_cosine(const Point& query, const Point& key, Number Point::*sine) {
    score_.set_product(query.cos, key.cos);
    score_.add_product(query.sin, key.*sine);
  }

  void add_cell(std::size_t value) {
    score_.set_product(score_, c_);
    score_.subtract(c_);
    score_.exponentiate();
    total_.add(score_);
    value_.set(static_cast<double>(value));
    sum_.add_product(score_, value_);
  }

  double mean() {
    sum_.divide(total_);
    return sum_.rounded(bits_);
  }

  int bits_;
  std::size_t modulus_;
  std::vector<Point> points_;
  std::vector<Point> residues_;
  std::vector<std::size_t> next_;
  Number c_;
  Number score_;
  Number value_;
  Number sum_;
  Number total_;
};

}  // namespace attest::bench
