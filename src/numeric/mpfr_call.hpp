// Every call into MPFR that computes goes through here.
#pragma once

#include <mpfr.h>

namespace attest {

/// The exponent range is a setting of the thread, which another library may have changed. Narrowed,
/// it would make some intervals too wide at every precision.
class DefaultExponents {
 public:
  DefaultExponents() {
    if (is_changed_) set_range(MPFR_EMIN_DEFAULT, MPFR_EMAX_DEFAULT);
  }
  DefaultExponents(const DefaultExponents&) = delete;
  DefaultExponents(DefaultExponents&&) = delete;
  DefaultExponents& operator=(const DefaultExponents&) = delete;
  DefaultExponents& operator=(DefaultExponents&&) = delete;
  ~DefaultExponents() {
    if (is_changed_) set_range(least_, greatest_);
  }

  /// After memory ran out inside MPFR, which leaves its range widened and its constants half made.
  void clean_up() const {
    set_range(least_, greatest_);
    mpfr_free_cache2(MPFR_FREE_LOCAL_CACHE);
  }

 private:
  static void set_range(mpfr_exp_t least, mpfr_exp_t greatest) {
    mpfr_set_emin(least);
    mpfr_set_emax(greatest);
  }

  mpfr_exp_t least_ = mpfr_get_emin();
  mpfr_exp_t greatest_ = mpfr_get_emax();
  bool is_changed_ = least_ != MPFR_EMIN_DEFAULT || greatest_ != MPFR_EMAX_DEFAULT;
};

template <class Call>
auto call_mpfr(const Call& call) {
  const DefaultExponents exponents;
  try {
    return call();
  } catch (...) {
    exponents.clean_up();
    throw;
  }
}

}  // namespace attest
