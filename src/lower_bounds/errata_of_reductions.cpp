#include <fmt/format.h>

#include "constructions/disjointness_gadget.hpp"
#include "lower_bounds/errata.hpp"
#include "lower_bounds/gadgets.hpp"

namespace attest::erratum {
namespace {

/// Equation (3), where the token M stands for 0.
std::vector<std::vector<Token>> printed_choices(std::size_t length, std::size_t modulus) {
  std::vector<std::vector<Token>> choices{{modulus}};
  const std::size_t bits = (length - 1) / 2;
  for (std::size_t i = 2; i <= length; ++i) {
    choices.push_back({1, i <= bits + 1 ? i : modulus - i + bits});
  }
  return choices;
}

Attack attack_row_of_ones(const Options& options) {
  return attack_first_layer({{1, 1, 1, 1}}, 1, 2, Rational(1, 4), options);
}

}  // namespace

Erratum theorem4_subset() {
  return {"Theorem 4",
          Erratum::Kind::slip,
          "Alice asks for y = {2k + a_k - 1}",
          [](const Options& /*options*/) {
            const auto member = [](std::size_t k, bool bit) { return 2 * k + (bit ? 1 : 0) - 1; };
            const Instances printed = averaging_gadget(1, member);
            const bool holds = printed.holds(3);
            return Finding{!holds, fmt::format("q=1, {}: the mean is {}, where the proof needs 1",
                                               printed.describe(3), holds ? 1 : -1)};
          },
          "y = {2k - a_k}, with b_k at position 2k - 1",
          [](const Options& options) {
            return holds_on_all(averaging_gadget(6, repaired_member), "q=6", options);
          }};
}

Erratum theorem7_gadget() {
  return {"Theorem 7",
          Erratum::Kind::slip,
          "x_1 = 0, which matches itself",
          [](const Options& options) {
            return first_fails_at(match3_gadget(printed_choices(3, 4), 4, true), "N=3 M=4",
                                  "a=0 b=0", options);
          },
          "x_1 = 1 with shifted tokens; or else positions in a match must differ",
          [](const Options& options) {
            return both(holds_on_all(match3_gadget(DisjointnessGadget(11, 12).choices, 12, true),
                                     "N=11 M=12", options),
                        holds_on_all(match3_gadget(printed_choices(11, 12), 12, false),
                                     "as printed, with different positions", options));
          }};
}

Erratum theorem10_kernel() {
  return {
      "Theorem 10",
      Erratum::Kind::slip,
      "each V_j·z_j is 0 for a kernel vector z",
      [](const Options& options) {
        const NumberTable data = attack_row_of_ones(options).inputs.at(0).data;
        return Finding{
            data[0][0] != 0,
            fmt::format("V=(1,1,1,1), z=({},{},{},{}): V_1·z_1 is {}", data[0][0].str(),
                        data[1][0].str(), data[2][0].str(), data[3][0].str(), data[0][0].str())};
      },
      "only their sum is 0, which is enough",
      [](const Options& options) {
        const Rational error = attack_row_of_ones(options).error.value_or(0);
        return Finding{error > Rational(1, 4),
                       fmt::format("q=2: z and -z still collide, at an error of {}", error.str())};
      }};
}

Erratum cycle_ranges() {
  return {"Theorems 21 and 23",
          Erratum::Kind::reconstruction,
          "the ranges of the gadgets are illegible in our copy",
          nullptr,
          "blocks as in `bound cycle5` and `bound directed-cycle3`",
          [](const Options& options) {
            return both(holds_on_all(CycleGadget::cycle5().instances(2), "N=10", options),
                        holds_on_all(CycleGadget::directed_cycle3().instances(2), "N=8", options));
          }};
}

}  // namespace attest::erratum
