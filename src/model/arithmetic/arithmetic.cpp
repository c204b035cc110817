#include "model/arithmetic/arithmetic.hpp"

#include "support/overloaded.hpp"

namespace attest {

Format format_of(const Arithmetic& arithmetic) {
  return std::visit(Overloaded{[](const StoredArithmetic& stored) { return stored.format; },
                               [](const OutwardArithmetic& outward) {
                                 return Format::fixed(outward.fraction_bits);
                               }},
                    arithmetic);
}

bool gains_by_refining(const Arithmetic& arithmetic) {
  return std::visit(Overloaded{[](const StoredArithmetic&) { return true; },
                               [](const OutwardArithmetic&) { return false; }},
                    arithmetic);
}

}  // namespace attest
