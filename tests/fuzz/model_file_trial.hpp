#pragma once

#include "attest/attest.hpp"
#include "model_file/document.hpp"

namespace attest::test {

/// Any text is refused cleanly, or else it survives a round trip and can be checked. Returns
/// whether it was read, and throws if neither holds.
inline bool try_model_text(const std::string& text) {
  ModelDocument document;
  std::string written;
  try {
    document = read_document(text);
    written = write_document(document);
  } catch (const InputError&) {
    return false;
  } catch (const LimitError&) {
    return false;
  }
  if (write_document(read_document(written)) != written) {
    throw std::logic_error("a round trip changed the file");
  }
  try {
    check(document.subject, Format::fixed(3),
          {.threads = 1, .max_steps = 2000, .max_states = 20, .working_bits = 128});
  } catch (const InputError&) {  // such as a promise that no input meets
  } catch (const LimitError&) {
  }
  return true;
}

}  // namespace attest::test
