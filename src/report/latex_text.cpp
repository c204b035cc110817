#include "report/latex_text.hpp"

#include <fmt/format.h>

#include <map>

#include "support/unicode.hpp"

namespace attest {
namespace {

using LatexCommands = std::map<char32_t, std::string_view>;

const LatexCommands& text_commands() {
  static const LatexCommands kCommands{{'\\', "\\textbackslash{}"},
                                       {'^', "\\textasciicircum{}"},
                                       {'~', "\\textasciitilde{}"},
                                       {'<', "\\textless{}"},
                                       {'>', "\\textgreater{}"},
                                       {'|', "\\textbar{}"},
                                       {'[', "{[}"},
                                       {']', "{]}"},
                                       {'*', "{*}"}};
  return kCommands;
}

const LatexCommands& math_commands() {
  // clang-format off
  static const LatexCommands kCommands{
      {U'α', "\\alpha"}, {U'β', "\\beta"}, {U'γ', "\\gamma"}, {U'δ', "\\delta"},
      {U'ε', "\\varepsilon"}, {U'ζ', "\\zeta"}, {U'η', "\\eta"}, {U'θ', "\\theta"},
      {U'ι', "\\iota"}, {U'κ', "\\kappa"}, {U'λ', "\\lambda"}, {U'μ', "\\mu"}, {U'ν', "\\nu"},
      {U'ξ', "\\xi"}, {U'ο', "o"}, {U'π', "\\pi"}, {U'ρ', "\\rho"}, {U'ς', "\\varsigma"},
      {U'σ', "\\sigma"}, {U'τ', "\\tau"}, {U'υ', "\\upsilon"}, {U'φ', "\\varphi"},
      {U'χ', "\\chi"}, {U'ψ', "\\psi"}, {U'ω', "\\omega"}, {U'Γ', "\\Gamma"}, {U'Δ', "\\Delta"},
      {U'Θ', "\\Theta"}, {U'Λ', "\\Lambda"}, {U'Ξ', "\\Xi"}, {U'Π', "\\Pi"}, {U'Σ', "\\Sigma"},
      {U'Υ', "\\Upsilon"}, {U'Φ', "\\Phi"}, {U'Ψ', "\\Psi"}, {U'Ω', "\\Omega"},
      {U'ϑ', "\\vartheta"}, {U'ϕ', "\\phi"}, {U'ϵ', "\\epsilon"}, {U'ϖ', "\\varpi"},
      {U'ϱ', "\\varrho"}, {U'Α', "\\mathrm{A}"}, {U'Β', "\\mathrm{B}"}, {U'Ε', "\\mathrm{E}"},
      {U'Ζ', "\\mathrm{Z}"}, {U'Η', "\\mathrm{H}"}, {U'Ι', "\\mathrm{I}"}, {U'Κ', "\\mathrm{K}"},
      {U'Μ', "\\mathrm{M}"}, {U'Ν', "\\mathrm{N}"}, {U'Ο', "\\mathrm{O}"}, {U'Ρ', "\\mathrm{P}"},
      {U'Τ', "\\mathrm{T}"}, {U'Χ', "\\mathrm{X}"}, {U'ά', "\\acute{\\alpha}"},
      {U'έ', "\\acute{\\varepsilon}"}, {U'ή', "\\acute{\\eta}"}, {U'ί', "\\acute{\\iota}"},
      {U'ό', "\\acute{o}"}, {U'ύ', "\\acute{\\upsilon}"}, {U'ώ', "\\acute{\\omega}"},
      {U'≤', "\\leq"}, {U'≥', "\\geq"}, {U'≠', "\\neq"}, {U'≈', "\\approx"}, {U'∞', "\\infty"},
      {U'∈', "\\in"}, {U'→', "\\to"}, {U'√', "\\surd"}, {U'⊥', "\\bot"}, {U'ℓ', "\\ell"},
      {U'⌈', "\\lceil"}, {U'⌉', "\\rceil"}, {U'⌊', "\\lfloor"}, {U'⌋', "\\rfloor"}, {U'−', "-"}};
  // clang-format on
  return kCommands;
}

/// Latin letters and common marks, less those that LaTeX's default fonts lack.
bool latex_sets_as_typed(char32_t code) {
  constexpr std::u32string_view kLacking = U"«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
  constexpr std::u32string_view kMarks = U"–—‘’“”…€";
  return code < 0x180 ? kLacking.find(code) == std::u32string_view::npos
                      : kMarks.find(code) != std::u32string_view::npos;
}

}  // namespace

std::string latex_text(const std::string& text) {
  std::string escaped;
  for (const char32_t code : printable_characters(text)) {
    if (std::u32string_view(U"#$%&_{}").find(code) != std::u32string_view::npos) escaped += '\\';
    if (text_commands().contains(code)) {
      escaped += text_commands().at(code);
    } else if (math_commands().contains(code)) {
      escaped += fmt::format("\\ensuremath{{{}}}", math_commands().at(code));
    } else if (latex_sets_as_typed(code)) {
      escaped += as_utf8(code);
    } else {
      escaped += fmt::format("{{[}}U+{:04X}{{]}}", static_cast<std::uint32_t>(code));
    }
  }
  return escaped;
}

}  // namespace attest
