// After Grazzi et al. 2025, Theorem 6: two reflections make a rotation, so two recurrences with the
// eigenvalue −1 count modulo m. The first holds a parity, which picks the second's mirror. The
// paper adds digits on 2m states. This variant is ours: it counts ones, for an odd m, on m
// directions. Its decoder is the paper's argmax of dot products, with exact constants.
#include "attest/numeric/errors.hpp"
#include "constructions/matching.hpp"
#include "constructions/papers/stream.hpp"

namespace attest {
namespace {

/// 1 for the direction whose dot product with the state is above all the others, and 0 for the
/// rest. That is the side of two bisectors. Written so, a tie is an exact 0, which Coq's intervals
/// can see.
Vector nearest_direction(const Vector& state, std::size_t directions) {
  Vector lead_over_next;
  for (std::size_t k = 0; k < directions; ++k) {
    const Angle bisector(2 * k + 1, 2 * directions);
    lead_over_next.push_back(dot({bisector.sin, -bisector.cos}, state));
  }
  Vector wins;
  for (std::size_t k = 0; k < directions; ++k) {
    wins.push_back((lead_over_next[k] > 0) *
                   (lead_over_next[(k + directions - 1) % directions] < 0));
  }
  return wins;
}

Built build_reflections(const Arguments& arguments) {
  const std::size_t m = arguments.whole("m");
  if (m % 2 == 0) throw InputError("the mirrors reach every count only if m is odd; give an odd m");
  Stream stream;
  const Expr bit = stream.add();
  const Expr odd = stream.add();
  const Vector state = stream.add(2);

  const StateSpace parity{{{{1 - 2 * bit}}, {bit}}, {0}};
  // A zero does nothing. The ones take turns at the mirrors of angle 0 and π/m.
  const auto entry = [&](int identity, int first, const Expr& second) {
    return select(bit, select(odd, first, second), identity);
  };
  const Angle turn(1, m);
  const StateSpace mirror{{{{entry(1, 1, turn.cos), entry(0, 0, turn.sin)},
                            {entry(0, 0, turn.sin), entry(1, -1, -turn.cos)}}},
                          {1, 0}};

  // Direction k stands for the count 2k if the count is even, and for 1 − 2k if it is odd.
  const Vector nearest = nearest_direction(state, m);
  const std::size_t half = (m + 1) / 2;
  Apply decode;
  Automaton task;
  for (std::size_t count = 0; count < m; ++count) {
    decode.function.push_back(
        select(odd, nearest[(m + 1 - count) * half % m], nearest[count * half % m]));
    task.next.push_back({count, (count + 1) % m});
    task.outputs.emplace_back(Output{count + 1});
  }
  const auto beside_input = [](const StateSpace& layer) {
    return Parallel{{Layers{}, Layers{layer}}};
  };
  return {Claim{classifier(Embedding::of_tokens(2, [](Token token) { return Vector{token - 1}; }),
                           {beside_input(parity), beside_input(mirror), decode}, number_names(0, 2),
                           number_names(0, m)),
                {arguments.length(), std::move(task)}}};
}

}  // namespace

Recipe reflections_recipe() {
  return {"reflections",
          "Grazzi et al. 2025",
          "count the ones modulo m, by two recurrences that only reflect",
          "2 recurrences, with states of width 1 and 2",
          {any_length_parameter("all"),
           {"m", Parameter::Kind::whole, "3", "the modulus, which is odd", 3, 999}},
          build_reflections,
          InputKind::letters};
}

}  // namespace attest
