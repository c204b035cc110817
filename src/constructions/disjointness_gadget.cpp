#include "constructions/disjointness_gadget.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"

namespace attest {

DisjointnessGadget::DisjointnessGadget(std::size_t length, std::size_t modulus)
    : choices(length, {1}), bits((length - 1) / 2) {
  const std::size_t least_modulus = length + (length % 2 == 1 ? 1 : 2);
  if (length < 3) throw InputError(fmt::format("N={} holds no gadget; give N at least 3", length));
  if (modulus < least_modulus) {
    throw InputError(fmt::format("M={} is too small for the gadget at N={}; give M at least {}",
                                 modulus, length, least_modulus));
  }
  for (std::size_t k = 1; k <= bits; ++k) {
    const Token alice = k == 1 ? modulus : k;
    choices[k].push_back(alice);
    choices[bits + k].push_back(modulus - 1 - alice % modulus);
  }
}

}  // namespace attest
