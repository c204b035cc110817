#pragma once

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "numeric/program.hpp"

namespace attest {

/// A JSON number if a double holds it, so that other tools keep it too. Otherwise a string.
nlohmann::ordered_json exact_number_json(const Rational& value);

/// Writes expressions so that reading them gives the same graph. A part that is used twice, or that
/// would be nested deeply, becomes a definition.
class ExpressionWriter {
 public:
  /// Every use of an expression, except of a plain rational.
  explicit ExpressionWriter(std::vector<Expr> uses);

  [[nodiscard]] const nlohmann::ordered_json& definitions() const { return definitions_; }
  [[nodiscard]] nlohmann::ordered_json operator()(const Expr& used) const;

 private:
  struct Term {
    nlohmann::ordered_json json;
    std::size_t uses = 0;
    std::size_t depth = 0;
  };

  void spell(const Program::Step& step, Term& term);
  nlohmann::ordered_json take(std::size_t step);

  Program program_;
  std::vector<Term> terms_;
  std::unordered_map<const ExprNode*, std::size_t> step_of_;
  nlohmann::ordered_json definitions_ = nlohmann::ordered_json::array();
};

}  // namespace attest
