#pragma once

#include <string>

namespace attest {

/// Respells the flags that a message advises: --max-steps 1e14 becomes max_steps=1e14.
std::string in_keywords(const std::string& message);

}  // namespace attest
