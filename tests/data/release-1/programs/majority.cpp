// Does one head of uniform attention compute MAJORITY, and with how many bits?
#include <iostream>

#include "attest/attest.hpp"

namespace {

attest::Claim majority(std::size_t length) {
  using namespace attest;
  // Token 1 is a 0 bit and token 2 is a 1 bit. Equal scores make the head take their mean.
  const Embedding bits = Embedding::of_tokens(2, [](Token token) { return Vector{token - 1}; });
  const Affine nothing{{{0}}};
  const Affine the_bit{{{1}}};
  const Head mean{.query = nothing, .keys = {nothing}, .values = {the_bit}};
  const Layer layer{Attention{{mean}}, {coordinate(0) > Rational(1, 2)}};
  return {{bits, {layer}}, {length, Formula{{count_of(2) > count_of(1)}}}};
}

}  // namespace

int main() {
  for (const std::size_t length : {101U, 100U}) {
    const attest::PrecisionResult found = attest::precision(majority(length));
    if (!found.stable) return 1;
    std::cout << "N=" << length << ": least " << found.least->bits << " bits, stable "
              << found.stable->bits << " bits\n";
  }
}
