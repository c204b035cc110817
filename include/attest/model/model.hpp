#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "attest/numeric/expr.hpp"

namespace attest {

/// Tokens and positions count from 1. Coordinates count from 0.
using Token = std::size_t;
using Vector = std::vector<Expr>;
using Matrix = std::vector<Vector>;

Vector zeros(std::size_t width);
Vector one_hot(std::size_t width, std::size_t index, const Expr& value = 1);
Matrix diagonal(const Vector& entries);

/// x ↦ weights·x + bias. An empty bias is zero.
struct Affine {
  Matrix weights;
  Vector bias = {};
};

struct Embedding {
  /// table[position − 1][token − 1]. A table with one entry serves every position.
  std::vector<std::vector<Vector>> table;
  /// The blank token, which follows the input and which every row sees.
  std::optional<Vector> blank = {};

  static Embedding of_tokens(std::size_t alphabet, const std::function<Vector(Token)>& embed);
  static Embedding of_tokens_and_positions(
      std::size_t alphabet, std::size_t length,
      const std::function<Vector(Token, std::size_t position)>& embed);

  [[nodiscard]] std::size_t alphabet() const { return table.at(0).size(); }
};

struct Mask {
  enum class Kind { all, causal, window };
  Kind kind = Kind::all;
  std::size_t width = 0;

  static Mask causal() { return {Kind::causal}; }
  /// The last `width` positions, the row's own included.
  static Mask window(std::size_t width) { return {Kind::window, width}; }
};

/// A head of order s has s − 1 key maps and as many value maps.
struct Head {
  Affine query;
  std::vector<Affine> keys;
  std::vector<Affine> values;
  Expr scale = 1;
  Mask mask = {};
  /// Added to the scaled score, by the row's position minus the key's. Order 2 only.
  std::map<long, Expr> age_bias = {};
  /// Makes a graph head: the new score, from cell_score() and edge().
  std::optional<Expr> kappa = {};

  [[nodiscard]] std::size_t order() const { return keys.size() + 1; }
};

/// The sum of the heads, plus the layer's input if `residual`.
struct Attention {
  std::vector<Head> heads;
  bool residual = false;
};

/// h_t = A(x_t)·h_{t−1} + B(x_t). It reads the tokens themselves, not the layer below.
struct Recurrence {
  /// A and B, at token − 1.
  std::vector<Affine> steps;
  Vector initial;
  /// B(blank), for a model with a blank. Empty is zero.
  Vector blank = {};
};

struct Layer {
  std::variant<Attention, Recurrence> mixer;
  /// One expression in coordinate() for each output. Empty means no MLP.
  Vector mlp = {};
};

enum class Readout {
  value,
  /// The class, from 1, of the strictly largest coordinate. A tie is a wrong answer.
  argmax,
};

struct Model {
  Embedding embedding;
  std::vector<Layer> layers;
  Readout readout = Readout::value;
  /// How tokens and argmax classes are typed and printed. Empty means by number.
  std::vector<std::string> token_names = {};
  std::vector<std::string> class_names = {};
};

/// In an MLP: one coordinate of the position's vector.
Expr coordinate(std::size_t index);
/// In κ: the cell's score.
Expr cell_score();
/// In κ: 1 if an edge runs between two of the cell's positions, where 0 is the row and 1 to s − 1
/// are the keys. Token t is an adjacency row: t − 1 in binary, with column 1 as the highest bit.
Expr edge(std::size_t from, std::size_t to);

/// The largest of each measure over the layers.
struct Shape {
  std::size_t depth = 0;
  std::size_t heads = 0;
  std::size_t order = 0;
  std::size_t key_width = 0;
  std::size_t value_width = 0;
  std::size_t stream_width = 0;
  bool residual = false;
};

Shape shape_of(const Model& model);

}  // namespace attest
