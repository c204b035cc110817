// Theorem 2. Nearly orthogonal sign keys give each subset y a vector w_y whose product is 1 with
// y's keys and at most 1/2 with the rest. The query is α·w_y.
#include "constructions/averaging_parameters.hpp"
#include "constructions/key_choice.hpp"
#include "numeric/machine.hpp"

namespace attest {
namespace {

constexpr std::size_t kDefaultLength = 8;

Built build_qsa_rip(const Arguments& arguments) {
  const std::optional<SignKeys> from_file = keys_from_file(arguments);
  const std::size_t length =
      arguments.whole_or("N", from_file ? from_file->length() : kDefaultLength);
  const std::size_t size = subset_size(arguments, length);
  const Rational tolerance = arguments.number("eps");
  const Integer alpha = ceiling_of(2 * ln(4 * length / tolerance));
  const ChosenKeys chosen = choose_keys(arguments, length, from_file, {size});

  const auto query = [alpha = Rational(alpha), keys = chosen.keys](const Subset& subset) {
    RationalVector scaled = keys.least_norm_query(subset);
    for (Rational& entry : scaled) entry *= alpha;
    return scaled;
  };
  return {AveragingUnit{chosen.keys.rows(), size, query, tolerance},
          {{"alpha", alpha.str()}, {"leak", chosen.leak.str()}}};
}

}  // namespace

Recipe qsa_rip_recipe() {
  std::vector<Parameter> parameters{
      {"N", Parameter::Kind::whole, "", "input length; 8 by default, or the rows of the key file",
       1, kMostAveragingPositions},
      subset_size_parameter(),
      tolerance_parameter()};
  for (Parameter& parameter : key_parameters()) parameters.push_back(std::move(parameter));
  return {"qsa-rip",
          "Theorem 2",
          "average any q of N vectors, with nearly orthogonal keys of ±1",
          "depth 1, 1 head of order 2, m = O(q log N), O(log(q log N / eps)) bits",
          parameters,
          build_qsa_rip,
          InputKind::subsets_and_data};
}

}  // namespace attest
