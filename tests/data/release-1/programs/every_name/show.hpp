#pragma once

#include <iostream>

#include "attest/attest.hpp"

namespace user {

/// A visit with these stops compiling if its variant gains an alternative.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

template <class Value>
void put(const Value& value) {
  std::cout << value;
}
inline void put(const attest::Count& count) { put(count.str()); }
inline void put(const attest::TokenRun& run) { std::cout << run.token << ':' << run.count; }
inline void put(const attest::Threshold& at) { std::cout << at.fraction_bits << '/' << at.bits; }
inline void put(const std::pair<std::string, std::string>& named) {
  std::cout << named.first << '=' << named.second;
}
/// How tight an enclosure is may change.
inline void put(const attest::Enclosure& value) {
  put(attest::Format::fixed(10).round(value.lower()));
}
template <class Value>
void put(const std::optional<Value>& value);

template <class Value>
void put(const std::vector<Value>& values) {
  put('[');
  for (const Value& value : values) {
    if (&value != values.data()) put(' ');
    put(value);
  }
  put(']');
}

template <class Value>
void put(const std::optional<Value>& value) {
  value ? put(*value) : put("none");
}

template <class... Values>
void show(const char* title, const Values&... values) {
  put(title);
  ((put(' '), put(values)), ...);
  put('\n');
}

template <class Error, class Action>
bool throws(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    const std::runtime_error& base = error;
    return *base.what() != '\0';
  }
  return false;
}

}  // namespace user
