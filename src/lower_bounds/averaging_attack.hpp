// What the bounds on sparse averaging share.
#pragma once

#include "lower_bounds/bound_recipe.hpp"

namespace attest {

Parameter attack_tolerance_parameter();
/// The given eps, or else the paper's 1/(2q).
Rational attack_tolerance(const Arguments& arguments, std::size_t subset_size);

/// The suspect's matrix as it is stored.
NumberTable stored_matrix(const Suspect& suspect);
std::vector<Rational> stored_numbers(std::vector<Rational> numbers, const Suspect& suspect);

/// Throws InputError unless the table is a rectangle, with no side of 0. Returns its width.
std::size_t width_of_table(const NumberTable& table);
void require_averaging_sizes(std::size_t length, std::size_t subset_size,
                             const Rational& tolerance);

Rational squared_norm(const std::vector<Rational>& vector);

/// Computes what is wanted. Throws std::logic_error if the data leave the unit ball.
HardInput averaging_input(NumberTable data, Subset subset, std::size_t position);

/// An attack whose error is the root of `squared_error`, if that is more than the tolerance.
Attack attack_with_error(std::vector<HardInput> inputs, const Rational& squared_error,
                         const Rational& tolerance, const std::string& reason);

/// The model gives one output on both, so it misses one by half of the gap between them.
Attack attack_by_collision(HardInput first, HardInput second, const Rational& tolerance,
                           const std::string& reason);

}  // namespace attest
