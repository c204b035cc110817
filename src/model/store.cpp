#include "model/store.hpp"

#include <fmt/format.h>

#include "numeric/interval.hpp"

namespace attest {

Enclosure Store::operator()(const Enclosure& value, std::string_view what) {
  if (format_.kind() == Format::Kind::exact) {
    return value.is_point() ? value : round_outward(value, bits_);
  }
  // Rounding is monotone, and every finer format holds both of these ends.
  if (format_.kind() == Format::Kind::fixed_onward) {
    return round_outward(value, format_.fraction_bits());
  }
  Rational rounded = format_.round(value.lower());
  if (!value.is_point() && rounded != format_.round(value.upper())) throw TooWide();
  if (format_.overflows(rounded)) {
    throw Faulted({fmt::format("{} is {}, which overflows {} (its largest number is {})", what,
                               to_decimal(value.lower(), 7), format_.name(),
                               to_decimal(format_.largest_float(), 7))});
  }
  if (format_.kind() == Format::Kind::fixed) {
    integer_bits_ = std::max(integer_bits_, integer_bits_of(rounded));
  }
  return Enclosure(std::move(rounded));
}

Values Store::operator()(Values values, std::string_view what) {
  for (Enclosure& value : values) value = (*this)(value, what);
  return values;
}

Enclosure Store::constant(const Expr& value, std::string_view what) {
  if (ExprNode::of(value).op == Op::cos_turns && format_.kind() == Format::Kind::fixed) {
    if (auto rounded =
            quickly_rounded_cos(ExprNode::of(value).numbers[0], format_.fraction_bits())) {
      integer_bits_ = std::max(integer_bits_, integer_bits_of(*rounded));
      return Enclosure(std::move(*rounded));
    }
  }
  const Computed<Enclosure> computed = enclose_constant(value, bits_);
  if (computed.trouble != Trouble::none) throw TooWide();
  return (*this)(computed.value, what);
}

Values Store::outputs(const ExactMachine& machine, Trouble trouble, std::string_view what) {
  if (trouble == Trouble::open) throw TooWide();
  if (trouble != Trouble::none) throw Faulted({fmt::format("{} in {}", describe(trouble), what)});
  Values values;
  values.reserve(machine.output_count());
  for (std::size_t d = 0; d < machine.output_count(); ++d) {
    values.push_back((*this)(machine.output(d), what));
  }
  return values;
}

}  // namespace attest
