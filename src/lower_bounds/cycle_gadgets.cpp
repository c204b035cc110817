// Theorems 21 and 23. Alice's s² bits and Bob's are two layers of a ring of blocks.
#include <fmt/format.h>

#include <bit>

#include "attest/numeric/errors.hpp"
#include "lower_bounds/congest_graph.hpp"
#include "lower_bounds/gadgets.hpp"

namespace attest {
namespace {

constexpr std::size_t kLargestSide = 10'000;

bool has_closed_walk(const std::vector<std::uint64_t>& rows, std::size_t steps) {
  for (std::size_t start = 0; start < rows.size(); ++start) {
    std::uint64_t reached = rows[start];
    for (std::size_t step = 1; step < steps; ++step) {
      std::uint64_t further = 0;
      for (; reached != 0; reached &= reached - 1) {
        further |= rows[static_cast<std::size_t>(std::countr_zero(reached))];
      }
      reached = further;
    }
    if (((reached >> start) & 1U) != 0) return true;
  }
  return false;
}

/// Whether one party owns the root and the leaves that know any edge in which two graphs differ.
bool only_owner_sees(const std::vector<std::uint64_t>& graph,
                     const std::vector<std::uint64_t>& without, bool alice) {
  const std::size_t length = graph.size();
  for (std::size_t i = 1; i <= length; ++i) {
    for (std::uint64_t added = graph[i - 1] ^ without[i - 1]; added != 0; added &= added - 1) {
      const auto j = static_cast<std::size_t>(std::countr_zero(added)) + 1;
      if (alice_owns_root(i, length) != alice || alice_owns_leaf(i, j, length) != alice)
        return false;
    }
  }
  return true;
}

std::size_t cut_at_owners(std::size_t length) { return (length + 1) / 2; }

BoundResult check_cycle_gadget(const CycleGadget& gadget, const Arguments& arguments) {
  const std::size_t length = arguments.whole_or("N", gadget.blocks * arguments.whole_or("s", 2));
  const std::size_t side = length / gadget.blocks;
  if (length % gadget.blocks != 0 || arguments.whole_or("s", side) != side) {
    throw InputError(fmt::format(
        "the gadget has N = {0}s nodes; give a multiple of {0} for N, or s alone", gadget.blocks));
  }
  constexpr std::size_t kFewestWords = 5;  // 4m + 1
  std::size_t first_useful = 1;
  while (first_useful * first_useful <=
         kFewestWords * cut_at_owners(gadget.blocks * first_useful)) {
    ++first_useful;
  }
  BoundResult result = check_instances(gadget.instances(side), arguments.options());
  result.parameters = {{"N", std::to_string(length)}, {"s", std::to_string(side)}};
  result.checked = fmt::format(
      "the graph has a closed walk of {} steps iff a and b meet, and each party's edges are known "
      "only on its side of the cut",
      gadget.steps);
  result.inequality = fmt::format("{} ≤ {}·(4m + 1)·w·H·D", side * side, cut_at_owners(length));
  if (side < first_useful) {
    result.inequality += fmt::format("; every model meets that, as at each N below {}",
                                     gadget.blocks * first_useful);
  }
  result.assumptions = {"there are D layers of H graph heads of order 2 and width m",
                        "each entry of a query, a key, a value or a partial sum fits in w bits"};
  result.argument =
      "Alice and Bob run the model on their sides of the graph of `bound congest`, whose cut has "
      "⌈N/2⌉ edges, and so decide whether s² bits meet.";
  result.figures = {{"least_bits", std::to_string(side * side)},
                    {"cut", std::to_string(cut_at_owners(length))},
                    {"first_useful_length", std::to_string(gadget.blocks * first_useful)}};
  return result;
}

std::vector<Parameter> cycle_gadget_parameters(std::size_t blocks) {
  return {{"N", Parameter::Kind::whole, "", fmt::format("nodes; {}s", blocks), 1,
           blocks * kLargestSide},
          {"s", Parameter::Kind::whole, "", "nodes in a block; 2 by default", 1, kLargestSide}};
}

}  // namespace

CycleGadget CycleGadget::cycle5() { return {5, 5, true, {1, 2}, {4, 5}, {{2, 3}, {3, 4}, {5, 1}}}; }
CycleGadget CycleGadget::directed_cycle3() { return {3, 4, false, {1, 3}, {3, 4}, {{4, 1}}}; }

std::vector<std::uint64_t> CycleGadget::graph(std::size_t side, Bits a, Bits b) const {
  std::vector<std::uint64_t> rows(blocks * side);
  const auto join = [&](std::pair<std::size_t, std::size_t> pair, std::size_t i, std::size_t j) {
    const std::size_t from = (pair.first - 1) * side + i;
    const std::size_t to = (pair.second - 1) * side + j;
    rows[from] |= std::uint64_t{1} << to;
    if (symmetric) rows[to] |= std::uint64_t{1} << from;
  };
  for (std::size_t i = 0; i < side; ++i) {
    for (const auto& matching : matchings) join(matching, i, i);
    for (std::size_t j = 0; j < side; ++j) {
      if (a[i * side + j + 1]) join(alice, i, j);
      if (b[i * side + j + 1]) join(bob, j, i);
    }
  }
  return rows;
}

Instances CycleGadget::instances(std::size_t side) const {
  const auto steps_each = static_cast<double>(blocks * side * blocks * side * steps);
  return all_pairs(side * side, steps_each, [side, gadget = *this](Bits a, Bits b) {
    const std::vector<std::uint64_t> rows = gadget.graph(side, a, b);
    return has_closed_walk(rows, gadget.steps) == a.meets(b) &&
           only_owner_sees(rows, gadget.graph(side, {0}, b), true) &&
           only_owner_sees(rows, gadget.graph(side, a, {0}), false);
  });
}

BoundRecipe cycle5_bound() {
  return {"cycle5", "Theorem 21", "heads of order 2 that find 5-cycles must grow with N",
          cycle_gadget_parameters(5), [](const Arguments& arguments, const Suspect& /*suspect*/) {
            return check_cycle_gadget(CycleGadget::cycle5(), arguments);
          }};
}

BoundRecipe directed_cycle3_bound() {
  return {"directed-cycle3", "Theorem 23",
          "heads of order 2 that find directed triangles must grow with N",
          cycle_gadget_parameters(4), [](const Arguments& arguments, const Suspect& /*suspect*/) {
            return check_cycle_gadget(CycleGadget::directed_cycle3(), arguments);
          }};
}

}  // namespace attest
