// Theorem 10. A first layer with a kernel cannot tell the data u from −u.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <numeric>

#include "attest/numeric/errors.hpp"
#include "lower_bounds/averaging_attack.hpp"
#include "lower_bounds/instances.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/machine.hpp"
#include "run/multiset_order.hpp"
#include "run/time_limit.hpp"
#include "support/contract.hpp"

namespace attest {
namespace {

constexpr std::size_t kMostNetworkPositions = 10'000;
constexpr std::size_t kDefaultNetworkPositions = 8;

/// With m_k the mean of these q + 1 vectors without the k-th, u_j = Σ m_k − q·m_j. The weights of
/// the means add up to 2q − 1 in size. Coefficients are compared, so this covers every real u.
bool is_a_sum_of_means(const Subset& positions, std::size_t j) {
  const long size = std::ssize(positions) - 1;
  std::map<std::size_t, long> times_q;
  long total_weight = 0;
  for (const std::size_t left_out : positions) {
    const long weight = left_out == j ? 1 - size : 1;
    total_weight += std::abs(weight);
    for (const std::size_t member : positions) times_q[member] += member == left_out ? 0 : weight;
  }
  return total_weight == 2 * size - 1 && std::ranges::all_of(times_q, [&](const auto& term) {
           return term.second == (term.first == j ? size : 0);
         });
}

BoundResult check_qsa_mlp(const Arguments& arguments, const Suspect& /*suspect*/) {
  const std::size_t length = arguments.whole_or("N", kDefaultNetworkPositions);
  const std::size_t size = arguments.whole("q");
  require_averaging_sizes(length, size, 1);
  const auto instance = [=](std::uint64_t rank) {
    MultisetOrder order = subset_order(length, size + 1);
    order.seek(rank / (size + 1));
    const Subset positions = as_subset(order.runs());
    return std::pair{positions, positions[rank % (size + 1)]};
  };
  BoundResult result = check_instances(
      {{binomial(length, size + 1) * (size + 1)},
       static_cast<double>(100 * (length + size * size)),
       [=](std::uint64_t rank) { return std::apply(is_a_sum_of_means, instance(rank)); },
       [=](std::uint64_t rank) {
         return fmt::format("positions {}", fmt::join(instance(rank).first, ","));
       }},
      arguments.options());
  const std::size_t rank = length * arguments.whole("d");
  result.parameters = {
      {"N", std::to_string(length)}, {"q", arguments.text("q")}, {"d", arguments.text("d")}};
  result.checked = fmt::format(
      "each of any {} data vectors is a sum of means of {} of them, with weights of total size {}",
      size + 1, size, 2 * size - 1);
  result.inequality =
      fmt::format("the first layer has rank {} on the data, and so at least {} units", rank, rank);
  result.assumptions = {
      fmt::format("the error is below {} on every input", Rational(1, 2 * size - 1).str()),
      "the network sees its input only through one linear layer"};
  result.argument = fmt::format(
      "A lower rank on the data has a kernel vector u, whose longest part can be made 1. Some "
      "subset's mean of u is then at least {} long, and the network takes u for -u.",
      Rational(1, 2 * size - 1).str());
  result.figures = {{"least_rank", std::to_string(rank)}};
  return result;
}

std::optional<NamedAttack> attack_qsa_mlp(const Arguments& arguments, const Suspect& suspect) {
  if (!suspect.matrix) return {};
  NumberTable weights = stored_matrix(suspect);
  const std::size_t size = arguments.whole("q");
  const std::size_t data_width = arguments.whole("d");
  const std::size_t columns = width_of_table(weights);
  const std::size_t length = arguments.whole_or("N", columns / data_width);
  if (arguments.has("N") && columns == length * (1 + size + data_width)) {  // the paper's layout
    for (auto& row : weights)
      row.erase(row.begin(), row.end() - static_cast<long>(length * data_width));
  } else if (arguments.has("N") && columns != length * data_width) {
    throw InputError(
        fmt::format("the matrix has {} columns; give it N·d = {}, or N·(1 + q + d) = {}", columns,
                    length * data_width, length * (1 + size + data_width)));
  }
  NamedValues shown = arguments.values();
  if (!arguments.has("eps")) shown.emplace_back("eps", attack_tolerance(arguments, size).str());
  if (!arguments.has("N")) shown.emplace(shown.begin(), "N", std::to_string(length));
  return NamedAttack{{},
                     shown,
                     attack_first_layer(weights, data_width, size,
                                        attack_tolerance(arguments, size), arguments.options())};
}

/// Among the longest vector and q others, the q whose mean is longest.
HardInput longest_mean(const NumberTable& data, std::size_t subset_size) {
  Subset candidates(data.size());
  std::iota(candidates.begin(), candidates.end(), 1);
  std::ranges::stable_sort(candidates, std::greater(),
                           [&](std::size_t j) { return squared_norm(data[j - 1]); });
  candidates.resize(subset_size + 1);
  std::ranges::sort(candidates);
  RationalVector total(data[0].size());
  for (const std::size_t j : candidates)
    std::ranges::transform(total, data[j - 1], total.begin(), std::plus());
  const auto length_without = [&](std::size_t j) {
    RationalVector rest = total;
    std::ranges::transform(rest, data[j - 1], rest.begin(), std::minus());
    return squared_norm(rest);
  };
  std::erase(candidates, std::ranges::max(candidates, {}, length_without));
  return averaging_input(data, candidates, 1);
}

/// Scaled so that the longest is 1, or within about 2^-bits below if its length is irrational.
NumberTable into_unit_ball(const RationalVector& flat, std::size_t data_width, long bits) {
  NumberTable data(flat.size() / data_width);
  Rational largest;
  for (const Rational& entry : flat) largest = std::max(largest, abs(entry));
  for (std::size_t k = 0; k < flat.size(); ++k) data[k / data_width].push_back(flat[k] / largest);
  Rational longest;
  for (const auto& vector : data) longest = std::max(longest, squared_norm(vector));
  const Rational length = enclose_constant(sqrt(Expr(longest)), bits).value.upper();
  for (auto& vector : data) {
    for (Rational& entry : vector) entry /= length;
  }
  return data;
}

}  // namespace

Attack attack_first_layer(const NumberTable& weights, std::size_t data_width,
                          std::size_t subset_size, const Rational& tolerance,
                          const Options& options) {
  const std::size_t columns = width_of_table(weights);
  if (data_width == 0 || columns % data_width != 0) {
    throw InputError(fmt::format("{} columns are no whole number of vectors of d={}; correct d",
                                 columns, data_width));
  }
  require_averaging_sizes(columns / data_width, subset_size, tolerance);
  const Watch watch(at_once(options));
  const NullSpace kernel(weights);
  if (kernel.size() == 0) {
    return {{}, fmt::format("the matrix has the full rank {} on the data", columns)};
  }
  const RationalVector direction = kernel.basis_vector(0);
  for (const auto& row : weights) {
    if (std::inner_product(row.begin(), row.end(), direction.begin(), Rational()) != 0) {
      report_broken("a kernel vector is not one");
    }
  }
  // Below 1/(2q − 1) a fine enough scaling must succeed.
  for (long bits = 8;; bits *= 2) {
    const HardInput plus = longest_mean(into_unit_ball(direction, data_width, bits), subset_size);
    NumberTable minus = plus.data;
    for (auto& vector : minus) std::ranges::transform(vector, vector.begin(), std::negate());
    Attack attack = attack_by_collision(
        plus, averaging_input(minus, plus.subset, plus.position), tolerance,
        fmt::format("the matrix has rank {} of {}, and sends some data and their negatives to 0",
                    columns - kernel.size(), columns));
    if (!attack.inputs.empty() || tolerance * (2 * subset_size - 1) >= 1) return attack;
  }
}

BoundRecipe qsa_mlp_bound() {
  return {"qsa-mlp",
          "Theorem 10",
          "a fully connected network for sparse averaging needs a first layer of full rank",
          {{"N", Parameter::Kind::whole, "", "input length; 8, or as the matrix shows", 2,
            kMostNetworkPositions},
           {"q", Parameter::Kind::whole, "2", "subset size", 1, kMostNetworkPositions},
           {"d", Parameter::Kind::whole, "1", "width of the data", 1, kMostNetworkPositions},
           attack_tolerance_parameter()},
          check_qsa_mlp,
          "the first layer, one row a unit, with d columns for each position's data",
          {},
          attack_qsa_mlp,
          true};
}

}  // namespace attest
