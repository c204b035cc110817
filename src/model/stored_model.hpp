// A Model with its constants rounded to a format.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "attest/model/model.hpp"
#include "model/store.hpp"

namespace attest {

/// An affine map without its zero weights, over rational enclosures or the kernel's doubles.
template <class Number>
struct SparseAffine {
  struct Term {
    std::size_t column;
    Number weight;
  };
  struct Row {
    std::vector<Term> terms;
    Number bias;
  };
  std::vector<Row> rows;

  /// Appends the image of the vector at `input`.
  void append_image(const Number* input, std::vector<Number>& output) const {
    for (const Row& row : rows) {
      Number sum = row.bias;
      for (const Term& term : row.terms) sum = sum + term.weight * input[term.column];
      output.push_back(std::move(sum));
    }
  }

  [[nodiscard]] std::vector<Number> image(const std::vector<Number>& input) const {
    std::vector<Number> output;
    output.reserve(rows.size());
    append_image(input.data(), output);
    return output;
  }
};

using StoredAffine = SparseAffine<Enclosure>;

struct StoredHead {
  StoredAffine query;
  std::vector<StoredAffine> keys;
  std::vector<StoredAffine> values;
  Enclosure scale;
  Mask mask;
  std::map<long, Enclosure> age_bias;
  std::optional<ExactMachine> kappa;
  std::string output_name;

  /// One map whose output is the query and then each key.
  [[nodiscard]] StoredAffine query_and_keys() const;
};

struct StoredRecurrence {
  std::vector<StoredAffine> steps;
  Values initial;
  Values blank;
};

struct StoredLayer {
  std::vector<StoredHead> heads;
  bool residual = false;
  std::optional<StoredRecurrence> recurrence;
  std::optional<ExactMachine> mlp;
  std::size_t mixed_width = 0;
  std::string sum_name;
  std::string mlp_name;
};

struct StoredModel {
  /// Throws TooWide or Faulted if a constant cannot be stored.
  StoredModel(const Model& model, const Format& format, long working_bits);

  [[nodiscard]] const Values& embed(Token token, std::size_t position) const;

  /// The store as the constants left it.
  Store store;
  std::vector<std::vector<Values>> embedding;
  std::optional<Values> blank;
  std::vector<StoredLayer> layers;
  Readout readout;
};

}  // namespace attest
