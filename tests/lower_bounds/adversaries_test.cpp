// Each attack is checked from the outside: by running the undersized part on what it returns.
#include <numeric>

#include "helpers/command.hpp"
#include "helpers/files.hpp"
#include "helpers/small_claims.hpp"
#include "lower_bounds/state_table.hpp"
#include "model/structure.hpp"
#include "numeric/rational_math.hpp"

namespace attest::test {
namespace {

NumberTable random_table(Random& random, std::size_t rows, std::size_t columns, long most) {
  NumberTable table(rows);
  for (auto& row : table) {
    while (row.size() < columns) row.push_back(random.fraction(most, most));
  }
  return table;
}

Moves random_moves(Random& random, std::size_t states, std::size_t columns) {
  Moves moves(states);
  for (auto& row : moves) {
    while (row.size() < columns) row.push_back(random.size(0, states - 1));
  }
  return moves;
}

Automaton random_task_automaton(Random& random, std::size_t states) {
  Automaton task{random_moves(random, states, 2), {}};
  while (task.outputs.size() < states) task.outputs.emplace_back(Output{random.between(0, 1)});
  return task;
}

/// The two inputs are legal, and their means are at least twice the claimed error apart.
void expect_gap(const Attack& attack, std::size_t subset_size, const Rational& tolerance) {
  REQUIRE(attack.inputs.size() == 2);
  Output gap(attack.inputs[0].data[0].size());
  for (const int side : {0, 1}) {
    const HardInput& input = attack.inputs[static_cast<std::size_t>(side)];
    REQUIRE(std::set(input.subset.begin(), input.subset.end()).size() == subset_size);
    for (const auto& vector : input.data) {
      REQUIRE(std::inner_product(vector.begin(), vector.end(), vector.begin(), Rational()) <= 1);
    }
    for (const std::size_t j : input.subset) {
      for (std::size_t d = 0; d < gap.size(); ++d)
        gap[d] += (1 - 2 * side) * input.data[j - 1][d] / subset_size;
    }
  }
  CHECK(*attack.error > tolerance);
  CHECK(std::inner_product(gap.begin(), gap.end(), gap.begin(), Rational()) >=
        4 * *attack.error * *attack.error);
}

std::vector<Subset> subsets_in_order(std::size_t length, std::size_t size) {
  std::set<Subset> subsets;
  for (std::size_t mask = 0; mask < (std::size_t{1} << length); ++mask) {
    Subset subset;
    for (std::size_t j = 1; j <= length; ++j) {
      if (((mask >> (j - 1)) & 1U) != 0) subset.push_back(j);
    }
    if (subset.size() == size) subsets.insert(subset);
  }
  return {subsets.begin(), subsets.end()};
}

std::vector<Input> words_of_length(std::size_t length) {
  std::vector<Input> words;
  std::vector<std::size_t> digits(length);
  do {
    for (Token& token : words.emplace_back(digits)) ++token;
  } while (next_tuple(digits, 2));
  return words;
}

}  // namespace

TEST_CASE("a small embedding table is attacked") {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Random random(seed);
    const std::size_t length = random.size(7, 9);
    const std::size_t size = random.size(2, 4);
    const std::vector<Subset> subsets = subsets_in_order(length - seed % 2, size);
    NumberTable table = random_table(random, subsets.size(), 2, 1);  // 9 vectors for 15 or more
    const Rational tolerance = Rational(99, 100) / size;
    const Attack attack = attack_embedding(table, length, size, tolerance);
    expect_gap(attack, size, tolerance);
    const auto row_of = [&](const HardInput& input) {
      return table.at(
          static_cast<std::size_t>(std::ranges::find(subsets, input.subset) - subsets.begin()));
    };
    CHECK(row_of(attack.inputs[0]) == row_of(attack.inputs[1]));
    CHECK(attack.inputs[0].data == attack.inputs[1].data);
    CHECK(attack.inputs[0].data.back()[0] == 0);
    CHECK(attack_embedding(table, length, size, 1).inputs.empty());
    for (std::size_t row = 0; row < table.size(); ++row) table[row][0] = row;
    CHECK(attack_embedding(table, length, size, tolerance).inputs.empty());
  }
}

TEST_CASE("a first layer of low rank is attacked") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const std::size_t length = random.size(2, 6);
    const std::size_t size = random.size(1, length - 1);
    const std::size_t width = random.size(1, 3);
    NumberTable weights =
        random_table(random, random.size(1, length * width - 1), length * width, 9);
    weights.push_back(weights[0]);
    const Rational tolerance = Rational(999'999, 1'000'000) / (2 * size - 1);
    const Attack attack = attack_first_layer(weights, width, size, tolerance);
    expect_gap(attack, size, tolerance);
    CHECK(attack.inputs[0].subset == attack.inputs[1].subset);
    for (const auto& row : weights) {
      Rational difference;
      for (std::size_t k = 0; k < row.size(); ++k) {
        difference += row[k] * (attack.inputs[0].data[k / width][k % width] -
                                attack.inputs[1].data[k / width][k % width]);
      }
      CHECK(difference == 0);
    }
  }
  CHECK(attack_first_layer({{1, 1}, {1, 1 + two_to(-200)}}, 1, 1, Rational(1, 2)).inputs.empty());
}

TEST_CASE("the constant 1/(2q - 1) cannot be raised") {
  // The kernel is (1, −1/3, −1/3), whose means of two are all 1/3 long.
  const NumberTable weights{{1, 3, 0}, {0, 1, -1}};
  CHECK(attack_first_layer(weights, 1, 2, Rational(1, 4)).error == Rational(1, 3));
  CHECK(attack_first_layer(weights, 1, 2, Rational(1, 3)).inputs.empty());
}

TEST_CASE("a recurrence with few states is attacked") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const std::size_t bits = random.size(1, 6);
    const Moves moves =
        random_moves(random, random.size(1, (1U << bits) - 1), seed % 2 == 0 ? 2 : 2 * bits);
    const Attack attack = attack_memory(moves, bits, Rational(99, 100));
    expect_gap(attack, 1, Rational(99, 100));
    std::array<std::size_t, 2> states{};
    for (std::size_t side = 0; side < 2; ++side) {
      for (std::size_t k = 0; k < bits; ++k) {
        const std::size_t column =
            (seed % 2 == 0 ? 0 : 2 * k) + (attack.inputs[side].data[k][0] < 0 ? 1 : 0);
        states.at(side) = moves[states.at(side)][column];
      }
    }
    CHECK(states[0] == states[1]);
  }
  const Moves shift_register{{0, 1}, {2, 3}, {0, 1}, {2, 3}};
  CHECK(attack_memory(shift_register, 2, Rational(1, 2)).inputs.empty());
  CHECK_FALSE(attack_memory(shift_register, 3, Rational(1, 2)).inputs.empty());
}

TEST_CASE("narrow keys are attacked, as the evaluator confirms") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const std::size_t size = random.size(1, 3);
    const std::size_t width = random.size(1, 2 * size - 1);
    AveragingUnit unit{random_table(random, size + width + random.size(1, 3), width, 4),
                       size,
                       {},
                       Rational(1, 2 * size)};
    const Attack for_all = attack_keys(unit);
    for (int trial = 0; trial < 3; ++trial) {
      unit.query = [query = random_table(random, 1, width, 30)[0]](const Subset&) { return query; };
      for (const Attack& attack : {for_all, attack_keys(unit)}) {
        REQUIRE(attack.inputs.size() == 1);
        const HardInput& input = attack.inputs[0];
        const AveragingRow row =
            evaluate(unit, Format::exact(), {{input.subset}, input.data}).rows[0];
        CHECK(row.expected == input.wanted);
        CHECK(row.error.lower() > unit.tolerance);
        CHECK(row.error.upper() >= *attack.error);
      }
    }
  }
  CHECK(attack_keys(std::get<AveragingUnit>(build("qsa-cyclic").subject)).inputs.empty());
}

TEST_CASE("minimal automata and windows agree with plain enumeration") {
  for (std::uint64_t seed = 0; seed < 150; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const Automaton task = random_task_automaton(random, random.size(3, 5));
    const auto wanted = [&](const Input& input) {
      return task.outputs[state_after(task.next, input)];
    };

    const std::size_t length = random.size(1, 6);
    for (std::size_t window = 0; window <= length; ++window) {
      std::map<Input, std::set<Wanted>> by_ending;
      for (const Input& word : words_of_length(length)) {
        by_ending[{word.end() - static_cast<long>(window), word.end()}].insert(wanted(word));
      }
      const bool suffices =
          std::ranges::all_of(by_ending, [](auto& entry) { return entry.second.size() == 1; });
      CHECK(attack_window(window, length, task).inputs.empty() == suffices);
    }

    // No right machine may be attacked, and one that is attacked must be wrong on that input.
    CHECK(attack_states(task, task).inputs.empty());
    Automaton other = task;
    other.outputs[0] = Output{1 - task.outputs[0]->at(0)};
    if (std::ranges::none_of(task.next, [](auto& row) { return std::ranges::count(row, 0) > 0; })) {
      CHECK(attack_states(other, task).inputs.empty());
    }
    const Automaton machine = random_task_automaton(random, random.size(1, 3));
    for (const HardInput& input : attack_states(machine, task).inputs) {
      CHECK(wanted(input.tokens) == input.wanted);
      CHECK(machine.outputs[state_after(machine.next, input.tokens)] != input.wanted);
    }
  }
}

TEST_CASE("any machine below the minimal size is attacked") {
  const Claim claim = built_claim("selective-copy", {{"lags", "0,1"}});
  const auto& task = std::get<Automaton>(claim.task.rule);
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    Random random(seed);
    const Moves moves = random_moves(random, 16, 4);
    const Attack attack = attack_states({moves, {}}, task);
    REQUIRE(attack.inputs.size() == 2);
    CHECK(state_after(moves, attack.inputs[0].tokens) ==
          state_after(moves, attack.inputs[1].tokens));
    const auto expected = [&](const HardInput& input) {
      return evaluate(claim, Format::exact(), as_runs(input.tokens)).rows.back().expected;
    };
    CHECK(expected(attack.inputs[0]) != expected(attack.inputs[1]));
  }
}

TEST_CASE("a matrix is read as people save it") {
  const Scratch scratch;
  const auto attacked = [&](const std::string& text, const std::string& words = "qsa-mlp q=1") {
    return run_command("bound " + words + " --json --matrix " + scratch.write("m.csv", text));
  };
  const CommandResult clean = attacked("0.5,1.5,-2.0\n1.0,0.25,3.0\n");
  CHECK(clean.code == 1);
  for (const char* text :
       {"Layer 1\r\n\r\nz1;z2;z3\r\n0,5;1,5;-2\r\n1;0,25;3\r\n",
        ",0,1,2\n0,0.5,1.5,-2.0\n1,1.0,0.25,3.0\n", "Unit,a,b,c\n1,0.5,1.5,-2\n2,1,1/4,3\n",
        "name,a,b,c\nh1,0.5,1.5,-2\nh2,1,0.25,3\n",
        "# weights\n5.0e-01 1.5e+00 -2.0e+00\n1.0e+00 2.5e-01 3.0e+00\n"}) {
    INFO(text);
    CHECK(attacked(text).json()["fails_on_one_of"] == clean.json()["fails_on_one_of"]);
  }
  CHECK(attacked("state,a,0\n0,5,6\n1,7,8\n").json()["matrix"] ==
        "2 by 2, from rows 2 to 3 of the file; skipped row 1 ('state,a,0'), column 1 ('0', …)");
  CHECK_CONTAINS(attacked("1,2,\n3,4,\n").json()["matrix"].get<std::string>(),
                 "skipped column 3 (empty)");
  const auto quoted = attacked("\"1,5\",\"2,5\",\"3,5\"\n\"0,5\",\"1,500\",\"4,25\"\n").json();
  CHECK(quoted["matrix"] == "2 by 3, from rows 1 to 2 of the file, with decimal commas");
  CHECK(quoted["fails_on_one_of"] ==
        attacked("1.5,2.5,3.5\n0.5,1.5,4.25\n").json()["fails_on_one_of"]);
  for (const char* text :
       {"\"1,500\",2\n", "1,500\t2\n", "\"1,500\",\"2,5\",0.5\n", "1.500;2,5\n"}) {
    CHECK_CONTAINS(attacked(text).errors, "may be 1.5 or 1500");
  }
  CHECK_CONTAINS(attacked("\"1,500.25\",2\n").errors, "no marks between thousands");
  CHECK_CONTAINS(attacked("0,1\n0.5,0.5\n").errors, "may be a header");
  CHECK(attacked("0.0,1\n0.5,0.5\n").code == 0);
  CHECK_CONTAINS(attacked("\ta\tb\n0\t1.0\t0.0\n1\t0.0\t1.0\n").errors, "may be row numbers");
  CHECK_CONTAINS(attacked("position,square\n1,1\n2,4\n").errors, "may be row numbers");
  CHECK_CONTAINS(attacked("nan,nan\n1,2\n").errors, "row 1, column 1");
  CHECK_CONTAINS(attacked("0,0,0,0,0\n", "recurrent-states lags=0,1").errors,
                 "classes from 1 to 5");
  CHECK_CONTAINS(attacked("1\n2\n3\n4\n", "qsa-geometry q=2 eps=0.4").errors,
                 "depend on the query");
  CHECK_CONTAINS(attacked("1,2\n1,nan\n").errors, "row 2, column 2");
  CHECK_CONTAINS(attacked("1,2\n3,1\n", "qsa-rnn").errors, "number the states 0 to 1");
  CHECK_CONTAINS(attacked("1,2\n3,1\n", "qsa-width").errors, "one for each subset, 56");
  CHECK_CONTAINS(attacked("1,2\n3,1\n", "cycle5").errors, "no adversary");

  const std::string near = "0.1\n0.2\n0.9\n";
  CHECK(attacked(near, "qsa-width N=4 q=1").json()["verdict"] == "not applicable");
  CHECK(attacked(near, "qsa-width N=4 q=1").code == 0);
  CHECK(attacked(near, "qsa-width N=4 q=1 --frac 1").json()["fails_on_one_of"][1]["subset"][0] ==
        2);
  CHECK(attacked("9,9,9,9,1,1\n", "qsa-mlp N=2 q=1").json()["fails_on_one_of"] ==
        attacked("1,1\n").json()["fails_on_one_of"]);
}

}  // namespace attest::test
