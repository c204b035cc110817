#pragma once

#include <exception>
#include <string>
#include <string_view>

#include "attest/model/evaluate.hpp"
#include "numeric/machine.hpp"

namespace attest {

/// Thrown inside a forward pass whose enclosures are too wide to go on.
struct TooWide : std::exception {};

/// Thrown inside a forward pass by a fault.
struct Faulted : std::exception {
  explicit Faulted(Fault cause) : fault(std::move(cause)) {}
  Fault fault;
};

/// The one place where a number becomes a stored number.
class Store {
 public:
  Store(Format format, long working_bits) : format_(std::move(format)), bits_(working_bits) {}

  /// `what` names the number, should it overflow.
  Enclosure operator()(const Enclosure& value, std::string_view what);
  Values operator()(Values values, std::string_view what);
  Enclosure constant(const Expr& value, std::string_view what);
  /// The outputs of a machine whose run ended with `trouble`.
  Values outputs(const ExactMachine& machine, Trouble trouble, std::string_view what);

  [[nodiscard]] const Format& format() const { return format_; }
  [[nodiscard]] long working_bits() const { return bits_; }
  /// In fixed point, the least I that holds everything stored so far.
  [[nodiscard]] long integer_bits() const { return integer_bits_; }

 private:
  Format format_;
  long bits_;
  long integer_bits_ = 0;
};

}  // namespace attest
