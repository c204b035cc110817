#include <unistd.h>

#include <csignal>
#include <iostream>

#include "attest/numeric/errors.hpp"
#include "cli/mpi_peers.hpp"
#include "cli/program.hpp"

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  std::signal(SIGCHLD, SIG_DFL);  // if it came ignored, no child's exit code could be read
  try {
    const std::unique_ptr<attest::Peers> peers = attest::join_launched_peers();
    return attest::run_program({argv + 1, argv + argc},
                               {&std::cout, &std::cerr, isatty(STDERR_FILENO) != 0}, peers.get());
  } catch (const attest::InputError& error) {
    std::cerr << "attest: " << error.what() << "\n";
    return 2;
  }
}
