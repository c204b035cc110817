#pragma once

#include <cfenv>

namespace attest {

/// The kernel's bounds need rounding to nearest, and subnormals. Another library in the process may
/// have changed either, so this sets both on one thread for as long as it lives.
class DefaultRounding {
 public:
  DefaultRounding() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultRounding(const DefaultRounding&) = delete;
  DefaultRounding(DefaultRounding&&) = delete;
  DefaultRounding& operator=(const DefaultRounding&) = delete;
  DefaultRounding& operator=(DefaultRounding&&) = delete;
  ~DefaultRounding() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

/// Calls a user's function, and undoes whatever it does to the processor's flags.
template <class Function, class Argument>
auto call_user(const Function& function, const Argument& argument) {
  const DefaultRounding restores;
  return function(argument);
}

}  // namespace attest
