#include "report/grid.hpp"

#include "helpers/test.hpp"
#include "support/spelling.hpp"

namespace attest::test {

TEST_CASE("users' text stays text in every style") {
  const Grid grid{{"keys"}, {{R"(=a_b|\input{x},"%")"}}, {"50% & $5"}, 1};
  CHECK(as_csv(grid) == "keys\n" + std::string(R"("'=a_b|\input{x},""%""")") + "\n");
  CHECK_CONTAINS(as_markdown(grid), R"(| =a\_b\|\\input{x},"%" |)");
  CHECK_CONTAINS(as_latex(grid), R"(=a\_b\textbar{}\textbackslash{}input\{x\},"\%" \\)");
  CHECK_CONTAINS(as_latex(grid), R"(\caption{50\% \& \$5})");
  CHECK_CONTAINS(as_latex({{"αé中\x01\xFF"}, {{""}}}),
                 R"(\ensuremath{\alpha}é{[}U+4E2D{]} {[}U+FFFD{]})");
  CHECK(shell_word("keys/a-1.csv") == "keys/a-1.csv");
  CHECK(shell_word("it's $(x)") == R"('it'\''s $(x)')");
}

}  // namespace attest::test
