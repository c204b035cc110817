#include "lower_bounds/averaging_attack.hpp"

#include <fmt/format.h>

#include <numeric>

#include "attest/numeric/errors.hpp"
#include "numeric/machine.hpp"
#include "support/contract.hpp"

namespace attest {

Parameter attack_tolerance_parameter() {
  return {"eps", Parameter::Kind::positive, "",
          "the error that a matrix may have; 1/(2q) by default"};
}

Rational attack_tolerance(const Arguments& arguments, std::size_t subset_size) {
  return arguments.has("eps") ? arguments.number("eps") : Rational(1, 2 * subset_size);
}

std::vector<Rational> stored_numbers(std::vector<Rational> numbers, const Suspect& suspect) {
  const std::optional<Format>& format = suspect.stored_as();
  if (!format || !format->rounds()) return numbers;
  for (Rational& number : numbers) {
    number = format->round(number);
    if (format->overflows(number)) {
      throw InputError(fmt::format("a number overflows {}; give a wider format", format->name()));
    }
  }
  return numbers;
}

NumberTable stored_matrix(const Suspect& suspect) {
  NumberTable table = suspect.matrix.value();
  for (auto& row : table) row = stored_numbers(std::move(row), suspect);
  return table;
}

std::size_t width_of_table(const NumberTable& table) {
  if (table.empty() || table[0].empty()) throw InputError("the matrix is empty; give it numbers");
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table[row].size() == table[0].size()) continue;
    throw InputError(fmt::format("row {} of the matrix has {} numbers; give it {}, like the first",
                                 row + 1, table[row].size(), table[0].size()));
  }
  return table[0].size();
}

void require_averaging_sizes(std::size_t length, std::size_t subset_size,
                             const Rational& tolerance) {
  if (subset_size < 1 || subset_size >= length) {
    throw InputError(
        fmt::format("q={} does not fit N={}; give q from 1 to N - 1", subset_size, length));
  }
  if (tolerance <= 0) throw InputError("the tolerance is not positive; give one such as 1/10");
}

Rational squared_norm(const std::vector<Rational>& vector) {
  return std::inner_product(vector.begin(), vector.end(), vector.begin(), Rational());
}

HardInput averaging_input(NumberTable data, Subset subset, std::size_t position) {
  for (const auto& vector : data) {
    if (squared_norm(vector) > 1) report_broken("an adversary left the unit ball");
  }
  Output mean(data[0].size());
  for (const std::size_t member : subset) {
    for (std::size_t d = 0; d < mean.size(); ++d) mean[d] += data[member - 1][d] / subset.size();
  }
  return {{}, std::move(data), std::move(subset), position, std::move(mean)};
}

Attack attack_with_error(std::vector<HardInput> inputs, const Rational& squared_error,
                         const Rational& tolerance, const std::string& reason) {
  if (squared_error <= tolerance * tolerance) {
    return {{},
            fmt::format(
                "{}, but the input that this gives shows no error above eps={}; a smaller eps may",
                reason, tolerance.str())};
  }
  for (long bits = 8;; bits *= 2) {
    const Enclosure root = enclose_constant(sqrt(Expr(squared_error)), 2 * bits).value;
    Rational error = root.is_point() ? root.lower() : round_outward(root, bits).lower();
    if (error > tolerance) return {std::move(inputs), reason, std::move(error)};
  }
}

Attack attack_by_collision(HardInput first, HardInput second, const Rational& tolerance,
                           const std::string& reason) {
  std::vector<Rational> half_gap;
  for (std::size_t d = 0; d < first.wanted.size(); ++d) {
    half_gap.push_back((first.wanted[d] - second.wanted[d]) / 2);
  }
  return attack_with_error({std::move(first), std::move(second)}, squared_norm(half_gap), tolerance,
                           reason);
}

}  // namespace attest
