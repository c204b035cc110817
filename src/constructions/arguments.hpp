// Parameters, and the values that a user types for them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "attest/constructions/construction.hpp"

namespace attest {

struct Parameter {
  enum class Kind {
    whole,
    /// A whole number, or "all".
    length,
    positive,
    not_negative,
    /// Whole numbers and ranges, between commas.
    list,
    text,
  };

  std::string name;
  Kind kind;
  /// Empty if the default depends on other parameters. The help then says how.
  std::string default_value;
  std::string help;
  std::size_t least = 1;
  std::size_t most = 0;
};

/// Throws InputError with the nearest valid name.
const Parameter& parameter_named(const std::vector<Parameter>& parameters, std::string_view name);

/// The name must be among them.
const std::string& value_named(const NamedValues& values, std::string_view name);

/// Checks a value against its parameter, and returns it as it is printed.
std::string canonical_value(const Parameter& parameter, const std::string& value);

/// Checked values with their defaults, for a recipe to read.
class Arguments {
 public:
  Arguments(const std::vector<Parameter>& parameters, const NamedValues& given, Options options);

  [[nodiscard]] bool has(std::string_view name) const;
  [[nodiscard]] const std::string& text(std::string_view name) const;
  /// As a Coq term of type Q.
  [[nodiscard]] std::string coq_number(std::string_view name) const;
  [[nodiscard]] Rational number(std::string_view name) const;
  [[nodiscard]] std::size_t whole(std::string_view name) const;
  [[nodiscard]] std::size_t whole_or(std::string_view name, std::size_t otherwise) const;
  /// Empty for "all".
  [[nodiscard]] std::optional<std::size_t> length() const;
  [[nodiscard]] std::vector<std::size_t> list(std::string_view name) const;

  [[nodiscard]] const NamedValues& values() const { return values_; }
  [[nodiscard]] const Options& options() const { return options_; }

 private:
  NamedValues values_;
  Options options_;
};

}  // namespace attest
