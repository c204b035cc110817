#include <fmt/format.h>
#include <fmt/ranges.h>

#include "constructions/parts.hpp"
#include "lower_bounds/errata.hpp"
#include "numeric/linear_algebra.hpp"
#include "numeric/machine.hpp"

namespace attest::erratum {
namespace {

/// Over c. At M=3 the cosines are rational, so they are exact here.
RationalMatrix printed_scores(bool with_blank) {
  RationalMatrix scores(3);
  for (std::size_t i = 1; i <= 3; ++i) {
    for (std::size_t j = 1; j <= 3; ++j) {
      scores[i - 1].push_back(enclose_constant(cos_turns(Rational(i + j, 3)), 64).value.lower());
    }
    if (with_blank) scores[i - 1].emplace_back(1);
  }
  return scores;
}

/// Scores of rank 3 need the tokens' embeddings to span R³. The blank's is then a mix of theirs, so
/// its column of scores could not raise the rank.
Finding rank_rises_with_blank(const Options& /*options*/) {
  RationalMatrix tokens = printed_scores(false);
  RationalMatrix all = printed_scores(true);
  const std::size_t without = reduce_rows(tokens).size();
  const std::size_t with = reduce_rows(all).size();
  return {
      with == 3 && without < with,
      fmt::format("M=3: the scores have rank {} on tokens, and {} with the blank", without, with)};
}

Finding maximum_misses_row_one(const Options& /*options*/) {
  const Input input{4, 1, 1};
  const NamedValues sizes{{"N", "3"}, {"M", "4"}};
  const std::string triple = wanted_at(built("match3", sizes), input, 1);
  const std::string pair = wanted_at(built("match2", sizes), input, 2);
  return {triple != pair,
          fmt::format("X=(4,1,1), M=4: Match3 gives {}, the maximum {}", triple, pair)};
}

/// X=(1), where x_2 is read as 0 and then as x_1.
Finding readings_of_last_bigram_differ(const Options& /*options*/) {
  std::vector<Finding> findings;
  for (const auto& [reading, next, modulus] : {std::tuple{"0", 0, 2}, std::tuple{"x_1", 1, 3}}) {
    Claim claim = built("match3-bigram", {{"N", "1"}, {"M", std::to_string(modulus)}});
    const std::string stopping = wanted_at(claim, {1}, 1);
    claim.task.rule =
        Exists{1, {mod(token_at(0) + token_at(1) + next * token_at(1), modulus) == 0}};
    const std::string going_on = wanted_at(claim, {1}, 1);
    findings.push_back({stopping != going_on, fmt::format("X=(1), M={}: {} if x_2 is {}, else {}",
                                                          modulus, going_on, reading, stopping)});
  }
  return both(findings[0], findings[1]);
}

Finding rotated_windows_collide(const Options& /*options*/) {
  const Input input{1, 4, 1, 1};
  const auto slots_of_row = [&](std::size_t row) {
    std::array<Token, 3> slots{};
    for (std::size_t j = row - 1; j <= row + 1; ++j) slots.at(j % 3) += input[j - 1];
    return slots;
  };
  const Claim claim = built("match3-local", {{"N", "4"}, {"M", "4"}, {"K", "1"}});
  const std::string second = wanted_at(claim, input, 2);
  const std::string third = wanted_at(claim, input, 3);
  return {
      slots_of_row(2) == slots_of_row(3) && second != third,
      fmt::format("K=1, M=4, X=(1,4,1,1): rows 2 and 3 get ({})/3 and ({})/3, and want {} and {}",
                  fmt::join(slots_of_row(2), ","), fmt::join(slots_of_row(3), ","), second, third)};
}

/// The first layer for the one pair (1, 2): both positions score alike, and write their own slot.
std::string broadcast_with(int scale) {
  const auto embed = [&](Token x, std::size_t i) { return one_hot(2, i - 1, scale * Expr(x)); };
  const Affine constant{{zeros(2)}, {1}};
  const Claim claim{{Embedding::of_tokens_and_positions(2, 2, embed),
                     {{Attention{{{constant, {constant}, {pick(2, {0, 1})}}}}}}},
                    {2, Formula{{token_at(1), token_at(2)}}}};
  return evaluate(claim, Format::exact(), as_runs({1, 2})).rows[0].output;
}

Finding pair_arrives(int scale, const std::string& expected) {
  const std::string got = broadcast_with(scale);
  return {got == expected, "X=(1,2) arrives as " + got};
}

/// A model that tests only 2-subsets computes at best the task on 2-subsets.
Finding two_subsets_miss_a_match(const Options& /*options*/) {
  Claim claim = built("match3", {{"N", "1"}, {"M", "3"}});
  const std::string whole = wanted_at(claim, {1}, 1);
  std::get<Exists>(claim.task.rule).conditions.push_back(position_at(1) < position_at(2));
  const std::string found = wanted_at(claim, {1}, 1);
  return {whole != found, fmt::format("X=(1), M=3 wants {}, and 2-subsets give {}", whole, found)};
}

Finding triangle_passes_for_cycle5(const Options& /*options*/) {
  const Claim five = built("cycle5", {{"N", "3"}});
  const std::string wanted = wanted_at(five, {0b011 + 1, 0b101 + 1, 0b110 + 1}, 1);
  const std::size_t order_five = shape_of(five.model).order;
  const std::size_t order_three = shape_of(built("directed-cycle3", {}).model).order;
  return {wanted == "1" && order_five == 5 && order_three == 3,
          fmt::format("the heads have orders {} and {}; on a triangle, Cycle5 is {}", order_five,
                      order_three, wanted)};
}

/// Column 2 of 3 would have to hold the first of the last two words, after reading two tokens.
Finding prefix_cannot_know_its_column(const Options& /*options*/) {
  std::map<std::string, std::string> first_input;
  const auto column = [](std::string input) {
    std::erase(input, '#');
    return input[input.size() - 2];
  };
  for (const char* input : {"aa#", "aaa", "aab", "ab#", "aba", "abb"}) {
    const std::string& earlier =
        first_input.try_emplace(std::string(input, 2), input).first->second;
    if (column(earlier) == column(input)) continue;
    return {true, fmt::format("u = the last two words: {} and {} need {} and {} in column 2",
                              earlier, input, column(earlier), column(input))};
  }
  return {false, "every prefix settles its column"};
}

Finding only_window_m_works(const Options& options) {
  const auto with_window = [&](const char* window) {
    return is_certified("hybrid-lookup", {{"N", "all"}, {"m", "3"}, {"w", window}}, options);
  };
  const auto fails_with = [&](const char* window) {
    Finding found = with_window(window);
    found.is_confirmed = !found.is_confirmed;
    return found;
  };
  return both(fails_with("2"), both(with_window("3"), fails_with("4")));
}

Finding zero_blank_keys_fail(const Options& options) {
  Claim claim = built("match3", {{"N", "1"}, {"M", "5"}});
  claim.model.embedding.blank = zeros(4);
  return first_fails_on(claim, {2}, options);
}

}  // namespace

Erratum theorem6_embedding() {
  return {"Theorem 6",
          Erratum::Kind::slip,
          "linear maps of an embedding in R³ give these scores",
          rank_rises_with_blank,
          "shift all scores by -c",
          [](const Options& options) {
            return is_certified("match2", {{"N", "6"}, {"M", "3"}}, options);
          }};
}

Erratum remark1() {
  return {"Remark 1",
          Erratum::Kind::slip,
          "row 1 of Match3 is the maximum of Match2",
          maximum_misses_row_one,
          "the repaired gadget, and Match2 shifted by 1",
          [](const Options& options) {
            return is_certified("match3-restricted", {{"N", "7"}, {"M", "8"}}, options);
          }};
}

Erratum theorem8_last_bigram() {
  return {"Theorem 8",
          Erratum::Kind::slip,
          "x_(j+1) has no value at j = N",
          readings_of_last_bigram_differ,
          "j ≤ N - 1",
          [](const Options& options) {
            return is_certified("match3-bigram", {{"N", "4"}, {"M", "6"}}, options);
          }};
}

Erratum theorem9_rotation() {
  return {"Theorem 9",
          Erratum::Kind::gap,
          "the output MLP reads a rotated window",
          rotated_windows_collide,
          "clip the window, and boost the row's own weight",
          [](const Options& options) {
            return is_certified("match3-local", {{"N", "4"}, {"M", "4"}, {"K", "1"}}, options);
          }};
}

Erratum theorem20_scale() {
  return {"Theorem 20",
          Erratum::Kind::slip,
          "values are scaled by 2l + 1, for l pairs",
          [](const Options& /*options*/) { return pair_arrives(3, "(3/2, 3)"); },
          "scale by the number of different positions",
          [](const Options& options) {
            return both(pair_arrives(2, "(1, 2)"),
                        is_certified("match3-deep", {{"N", "4"}, {"M", "4"}}, options));
          }};
}

Erratum theorem20_pairs() {
  return {"Theorem 20",
          Erratum::Kind::slip,
          "the pairs are the 2-subsets of positions",
          two_subsets_miss_a_match,
          "include j = k, as the proof's count of pairs does",
          [](const Options& options) {
            return is_certified("match3-deep", {{"N", "1"}, {"M", "3"}}, options);
          }};
}

Erratum cycle_orders() {
  return {"Theorems 22 and 24",
          Erratum::Kind::slip,
          "\"fourth-order\", and \"cycle\"",
          triangle_passes_for_cycle5,
          "orders 5 and 3, and closed walks",
          [](const Options& options) {
            return both(is_certified("cycle5", {{"N", "3"}}, options),
                        is_certified("directed-cycle3", {{"N", "3"}}, options));
          }};
}

Erratum hybrid_columns() {
  return {"The hybrid section",
          Erratum::Kind::gap,
          "a recurrence puts u into its last m columns",
          prefix_cannot_know_its_column,
          "u is the last m outputs of a causal recurrence, and the window is exactly m",
          only_window_m_works};
}

Erratum theorem18_blank() {
  return {"Theorem 18",
          Erratum::Kind::reconstruction,
          "the blank's keys are illegible in our copy; try zero at N=1 M=5",
          zero_blank_keys_fail,
          "both keys are e_5",
          [](const Options& options) {
            return is_certified("match3", {{"N", "4"}, {"M", "5"}}, options);
          }};
}

}  // namespace attest::erratum
