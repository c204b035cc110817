// The two kinds of number that a forward pass would otherwise be written in.
#pragma once

#include <arb.h>

#include <cmath>

namespace attest::bench {

/// Uncertified.
class Double {
 public:
  void set(double value) { value_ = value; }
  void set_product(const Double& a, const Double& b) { value_ = a.value_ * b.value_; }
  void add_product(const Double& a, const Double& b) { value_ += a.value_ * b.value_; }
  void add(const Double& other) { value_ += other.value_; }
  void subtract(const Double& other) { value_ -= other.value_; }
  void divide(const Double& other) { value_ /= other.value_; }
  void exponentiate() { value_ = std::exp(value_); }
  [[nodiscard]] double estimate() const { return value_; }
  [[nodiscard]] double rounded(int bits) const {
    return std::ldexp(std::nearbyint(std::ldexp(value_, bits)), -bits);
  }

 private:
  double value_ = 0;
};

/// An Arb ball at 64 bits. Operations work in place, so that nothing is allocated in the loop.
class Ball {
 public:
  Ball() { arb_init(&value_); }
  Ball(const Ball&) = delete;
  Ball(Ball&& other) noexcept : Ball() { arb_swap(&value_, &other.value_); }
  Ball& operator=(const Ball&) = delete;
  Ball& operator=(Ball&&) = delete;
  ~Ball() { arb_clear(&value_); }

  void set(double value) { arb_set_d(&value_, value); }
  void set_product(const Ball& a, const Ball& b) { arb_mul(&value_, &a.value_, &b.value_, kBits); }
  void add_product(const Ball& a, const Ball& b) {
    arb_addmul(&value_, &a.value_, &b.value_, kBits);
  }
  void add(const Ball& other) { arb_add(&value_, &value_, &other.value_, kBits); }
  void subtract(const Ball& other) { arb_sub(&value_, &value_, &other.value_, kBits); }
  void divide(const Ball& other) { arb_div(&value_, &value_, &other.value_, kBits); }
  void exponentiate() { arb_exp(&value_, &value_, kBits); }
  [[nodiscard]] double estimate() const { return arf_get_d(arb_midref(&value_), ARF_RND_NEAR); }
  /// It does not check that the whole ball rounds one way, which only flatters Arb's time.
  [[nodiscard]] double rounded(int bits) const {
    return std::ldexp(std::nearbyint(std::ldexp(estimate(), bits)), -bits);
  }

 private:
  static constexpr long kBits = 64;
  arb_struct value_{};
};

}  // namespace attest::bench
