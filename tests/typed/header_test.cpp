// Telling a matrix file's header from its data.
#include <sys/stat.h>

#include "helpers/command.hpp"
#include "helpers/files.hpp"
#include "support/spelling.hpp"
#include "typed/matrix_file.hpp"

namespace attest::test {
namespace {

std::string size_or_refusal(const std::string& text, bool holds_signs = false) {
  const Scratch scratch;
  try {
    const MatrixFile read =
        read_matrix_file(scratch.write("m.csv", text), {.holds_signs = holds_signs});
    return fmt::format("{} by {}", read.rows.size(), read.rows[0].size());
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace

TEST_CASE("a row of data is never dropped for its name") {
  CHECK(size_or_refusal("name,a,b,c\nunit,1,1,1\nb,1,-1,-1\n", true) == "2 by 3");
  CHECK(size_or_refusal("name,a,b\nid,0,1\nb,5,6\n") == "2 by 2");
  CHECK_CONTAINS(size_or_refusal("unit,1,1,1\nb,1,-1,-1\n", true), "'unit' is not a number");
  CHECK_CONTAINS(size_or_refusal("a,b,c\n,0,1\n4,5,6\n"), "the cell is empty");
  CHECK_CONTAINS(size_or_refusal("a,b\n0,1\n1,-1\n", true), "0 is not 1 or -1");
  CHECK_CONTAINS(size_or_refusal("a,NaN,NaN\nb,5,6\n"), "is not a number");
}

TEST_CASE("headers are skipped as people write them") {
  for (const std::string header : {"1st,2nd,3rd", "1d,2d,3d", "na,nb,nc", "["}) {
    CHECK(size_or_refusal(header + "\n4,5,6\n7,8,9\n") == "2 by 3");
  }
  CHECK(size_or_refusal("id,2023,2024\na,5,6\nb,8,9\n") == "2 by 2");
  for (const std::string rule : {"|-|-|-|", "|:-:|--|--:|"}) {
    CHECK(size_or_refusal("|a|b|c|\n" + rule + "\n|4|5|6|\n|7|8|9|\n") == "2 by 3");
  }
  CHECK_CONTAINS(size_or_refusal("1,2;\n3,4;\n"), "remove the semicolons");
}

TEST_CASE("a pipe with nobody at its other end obeys the time limit") {
  const Scratch scratch;
  const std::string pipe = scratch.path("pipe.json");
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  for (const char* job : {"check ", "check qsa-rip keys=", "export match2 --out "}) {
    CHECK(run_command(job + pipe + " --timeout 0.01").code == 3);
  }
}

TEST_CASE("an unknown word among thousands gets a short message") {
  std::vector<std::string> words;
  while (words.size() < 5000) words.push_back(fmt::format("word{}", words.size()));
  CHECK(unknown_word("token", "hello", words).size() < 500);
  CHECK(unknown_word("token", "word", words).size() < 500);
}

}  // namespace attest::test
