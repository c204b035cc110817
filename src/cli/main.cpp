#include <unistd.h>

#include <csignal>
#include <iostream>

#include "attest/numeric/errors.hpp"
#include "cli/commands.hpp"
#include "cli/mpi_peers.hpp"
#include "cli/program.hpp"
#include "numeric/gmp_memory.hpp"

namespace {

/// Memory can also run out in a destructor, or before a command has begun.
[[noreturn]] void end_without_unwinding() {
  try {
    if (const std::exception_ptr cause = std::current_exception()) std::rethrow_exception(cause);
  } catch (const std::bad_alloc&) {
    std::cerr << "attest: " << attest::kOutOfMemory << "\n";
    std::_Exit(attest::kUndecided);
  } catch (const std::exception& error) {
    std::cerr << "attest: internal error: " << error.what() << "\n";
  }
  std::_Exit(attest::kInternalError);
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  attest::throw_when_gmp_runs_out();
  std::set_terminate(end_without_unwinding);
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
