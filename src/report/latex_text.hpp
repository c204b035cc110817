#pragma once

#include <string>

namespace attest {

/// Any text, for pdflatex with no package. A character that it cannot set becomes [U+4E2D].
std::string latex_text(const std::string& text);

}  // namespace attest
