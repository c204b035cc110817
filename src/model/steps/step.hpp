// The kinds of step that every model is lowered to. A step gives each row one vector.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "attest/model/model.hpp"

namespace attest {

/// Names a step by its index, and so the vector that it gives.
using Wire = std::size_t;

/// A Form says how a step holds its constants. Here they are exact, and the large ones stay in the
/// Model. AsStored is the other form.
struct AsWritten {
  using Number = Expr;
  using Numbers = Vector;
  using Table = const std::vector<Matrix>*;
  using Map = const Affine*;
  using Function = Vector;
};

namespace step {

/// table[position − 1][token − 1], where a table with one entry serves every position.
template <class Form>
struct Embed {
  typename Form::Table table;
  std::optional<typename Form::Numbers> blank;
};

template <class Form>
struct Linear {
  Wire input;
  typename Form::Map map;
};

/// One head: the softmax mean of the cells that the row sees. cells.hpp defines them.
template <class Form>
struct Attend {
  Wire query;
  std::vector<Wire> keys;
  std::vector<Wire> values;
  typename Form::Number scale;
  Mask mask;
  std::map<long, typename Form::Number> age_bias;
  std::optional<typename Form::Function> kappa;
};

/// From left to right.
struct Sum {
  std::vector<Wire> terms;
};

/// The token's map of this step's own vector in the row before.
template <class Form>
struct Recur {
  std::vector<typename Form::Map> by_token;
  typename Form::Numbers initial;
  /// As written, empty is zero.
  typename Form::Numbers blank;
};

/// Expressions in the coordinates of the input.
template <class Form>
struct Apply {
  Wire input;
  typename Form::Function function;
};

}  // namespace step

template <class Form>
using Operation = std::variant<step::Embed<Form>, step::Linear<Form>, step::Attend<Form>, step::Sum,
                               step::Recur<Form>, step::Apply<Form>>;

/// Where in the user's model a step comes from. Both count from 1, and the embedding is layer 0.
struct StepOrigin {
  std::size_t layer = 0;
  std::optional<std::size_t> head = {};

  /// "layer 1, head 2"
  [[nodiscard]] std::string str() const;
};

struct Step {
  Operation<AsWritten> operation;
  std::size_t width;
  /// Whether its vector is rounded to the format.
  bool is_stored;
  StepOrigin origin;
  /// What a fault calls it, such as "the sum of layer 2".
  std::string name;
};

}  // namespace attest
