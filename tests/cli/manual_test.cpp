// The manual is the approved baseline: each `$ attest …` in it is run, and must print what follows.
#include "helpers/command.hpp"
#include "helpers/files.hpp"

namespace attest::test {
namespace {

struct Transcript {
  std::string command;
  std::string shown;
};

std::vector<Transcript> transcripts_in(const std::string& page) {
  std::vector<Transcript> found;
  std::istringstream lines(contents_of(page));
  bool inside = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) inside = false;
    for (const std::string_view prompt : {"$ attest", "$ scripts/run"}) {
      if (!line.starts_with(prompt)) continue;
      const std::string words = line.substr(prompt.size());
      found.push_back({words.empty() ? "table" : words, ""});
      inside = true;
    }
    if (inside && !line.starts_with("$ ")) found.back().shown += line + "\n";
  }
  return found;
}

std::size_t run_transcripts(const std::vector<std::string>& pages) {
  const Scratch scratch;
  std::filesystem::current_path(scratch.path(""));
  std::size_t commands = 0;
  for (const std::string& page : pages) {
    for (const auto& [command, shown] : transcripts_in(page)) {
      INFO(page << ": attest " << command);
      const CommandResult result = run_command(command);
      // A command shown without output must succeed. A last line of "…" stands for the rest.
      if (shown.empty()) {
        CHECK(result.code == 0);
      } else if (shown.ends_with("\n…\n")) {
        CHECK(result.out.substr(0, shown.rfind("…")) == shown.substr(0, shown.rfind("…")));
      } else {
        CHECK(result.out + result.errors == shown);
      }
      ++commands;
    }
  }
  std::filesystem::current_path(source_path(""));
  return commands;
}

}  // namespace

TEST_CASE("the manual's commands print what it shows") {
  std::vector<std::string> pages{source_path("README.md")};
  for (const auto& entry : std::filesystem::directory_iterator(source_path("docs"))) {
    // The tutorial's commands need the files that its Python writes, so tests/python runs it.
    const auto name = entry.path().filename();
    if (name.extension() == ".md" && name != "proofs.md" && name != "tutorial.md") {
      pages.push_back(entry.path());
    }
  }
  CHECK(run_transcripts(pages) > 10);
}

TEST_CASE("the errata's findings, of which the manual shows the start, are as approved") {
  CHECK(run_command("errata").out == contents_of(source_path("tests/data/errata.txt")));
}

TEST_CASE("Coq: the manual's proofs go as it shows") {
  CHECK(run_transcripts({source_path("docs/proofs.md")}) > 2);
}

}  // namespace attest::test
