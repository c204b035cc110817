#include "constructions/hybrids.hpp"

#include <fmt/format.h>

#include "attest/numeric/errors.hpp"
#include "model/structure.hpp"
#include "numeric/machine.hpp"
#include "run/time_limit.hpp"

namespace attest {
namespace {

Automaton reachable_automaton(const TaskMachine& task, std::size_t alphabet,
                              std::optional<std::size_t> length, const Options& options) {
  std::map<TaskMachine::State, std::size_t> numbers{{task.start, 0}};
  std::vector<std::pair<const TaskMachine::State*, std::size_t>> queue{
      {&numbers.begin()->first, 0}};
  Automaton automaton;
  for (std::size_t number = 0; number < queue.size(); ++number) {
    require_time_left(options);
    if (queue.size() > std::max(options.max_states, Options().max_states)) {
      throw LimitError(
          fmt::format("the task has more than {} states; use smaller sizes, or raise --max-states",
                      std::max(options.max_states, Options().max_states)));
    }
    const auto [state, depth] = queue[number];
    automaton.outputs.emplace_back(Output{task.output(*state)});
    auto& moves = automaton.next.emplace_back(alphabet, number);
    // No input leaves a state that is first reached at its last position.
    for (Token token = 1; token <= alphabet && depth != length; ++token) {
      const auto [reached, is_new] = numbers.try_emplace(task.next(*state, token), queue.size());
      if (is_new) queue.emplace_back(&reached->first, depth + 1);
      moves[token - 1] = reached->second;
    }
  }
  return automaton;
}

}  // namespace

Parameter any_length_parameter(const std::string& by_default) {
  return {"N", Parameter::Kind::length, by_default, "input length, or all", 1, kLongestInput};
}

Parameter window_parameter(const std::string& by_default) {
  return {"w", Parameter::Kind::whole, "", "attention window; " + by_default + " by default",
          1,   kWidestHybridWindow};
}

Parameter score_scale_parameter(const std::string& by_default) {
  return {"T", Parameter::Kind::whole, "", "score scale; " + by_default + " by default",
          0,   kLongestInput};
}

std::size_t score_scale(const Arguments& arguments, std::size_t window) {
  return arguments.whole_or("T", ceiling_of(max(ln(window), 1)).convert_to<std::size_t>());
}

std::vector<std::string> word_names(std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.emplace_back(1, static_cast<char>('a' + names.size()));
  return names;
}

void turn_ring(Affine& step, std::size_t from, std::size_t to, std::size_t size, std::size_t turn) {
  for (std::size_t k = 0; k < size; ++k) step.weights[to + (k + turn) % size][from + k] = 1;
}

Affine zero_step(std::size_t width) { return {Matrix(width, zeros(width)), zeros(width)}; }

Head RingMatch::head(std::vector<std::size_t> value_coordinates, std::size_t scale,
                     std::size_t window) const {
  Affine query = pick(v_width, consecutive(query_ring, ring_size), 2);
  query.weights.push_back(zeros(v_width));
  query.bias = one_hot(ring_size + 1, ring_size);
  std::vector<std::size_t> key_coordinates = consecutive(key_ring, ring_size);
  key_coordinates.push_back(u_width - 1);
  value_coordinates.push_back(u_width - 1);
  return {query,
          {pick(u_width, key_coordinates)},
          {pick(u_width, value_coordinates)},
          scale,
          Mask::window(window)};
}

Built hybrid_claim(const Arguments& arguments, Model model, const TaskMachine& task) {
  model.readout = Readout::argmax;
  model.class_names.emplace_back(kUndefinedClass);
  const Head& head = std::get<Attention>(model.layers.back().mixer).heads[0];
  NamedValues facts{{"w", std::to_string(head.mask.width)}, {"T", as_rational(head.scale)->str()}};
  Automaton automaton = reachable_automaton(task, model.embedding.alphabet(), arguments.length(),
                                            arguments.options());
  return {Claim{std::move(model), {arguments.length(), std::move(automaton)}}, std::move(facts)};
}

}  // namespace attest
