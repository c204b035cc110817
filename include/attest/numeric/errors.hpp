#pragma once

#include <stdexcept>

namespace attest {

/// The caller's arguments, file or model are wrong. The message gives the cause and the mend.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A stated limit was reached. The message says which, and how to raise it.
class LimitError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace attest
