// Runs a command, and turns every outcome into an exit code.
#include "cli/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "attest/numeric/errors.hpp"
#include "cli/command_line.hpp"
#include "cli/long_run.hpp"
#include "cli/progress_bar.hpp"
#include "report/json_report.hpp"
#include "run/work_scope.hpp"
#include "support/files.hpp"

namespace attest {
namespace {

Reply answer(std::vector<std::string> words, const Console& console, Ledger& ledger,
             bool has_peers) {
  auto parsed = parse_command_line(std::move(words));
  if (const auto* help = std::get_if<Reply>(&parsed)) return *help;
  auto& [name, command, request, runs_long] = std::get<Invocation>(parsed);
  Options options = request.options();
  if (ledger.is_leader()) {
    for (const auto& path : {request.plot, request.grid}) {
      if (path) require_figure_path(*path);
    }
    if (request.checkpoint) require_writable(*request.checkpoint);
  } else if (!runs_long) {
    return {};
  }
  if (runs_long && (request.checkpoint || has_peers)) {
    begin_long_run(name, request, ledger);
    request.ledger = &ledger;
  }
  ProgressBar bar(*console.errors, ProgressBar::Clock::now());
  if (console.is_terminal) {
    options.on_progress = [&](double share) { bar.update(share, ProgressBar::Clock::now()); };
  }
  const WorkScope scope(options);
  try {
    return command(request, options);
  } catch (const LimitError& limit) {
    return {
        request.json ? undecided_json(limit.what()) : fmt::format("UNDECIDED  {}\n", limit.what()),
        kUndecided};
  }
}

/// The text comes first, so that a failure to write a file loses no result.
void deliver(const Reply& reply, const Console& console, Ledger& ledger) {
  if (!(*console.out << reply.text << std::flush)) {
    throw InputError("cannot write the result; check the disk or the pipe");
  }
  ledger.save();
  for (const auto& [path, figure] : reply.figures) save_figure(figure, path);
}

/// The text of a Reply that comes from an exception is the cause.
template <class Action>
Reply failure_of(const Action& action) {
  try {
    return {"", action()};
  } catch (const InputError& error) {
    return {error.what(), kBadInput};
  } catch (const RunAborted& error) {
    return {error.what(), kBadInput};
  } catch (const std::bad_alloc&) {
    return {kOutOfMemory, kUndecided};
  } catch (const std::exception& error) {
    return {fmt::format("internal error: {}", error.what()), kInternalError};
  }
}

}  // namespace

int run_program(std::vector<std::string> words, const Console& console, Peers* peers) {
  Peers alone;
  Ledger ledger(peers != nullptr ? *peers : alone);
  Reply ending = failure_of([&] {
    const Reply reply = answer(std::move(words), console, ledger, peers != nullptr);
    ledger.leave("");  // no result is shown before every process has come this far
    if (ledger.is_leader()) deliver(reply, console, ledger);
    return reply.code;
  });
  ledger.leave(ending.text);
  if (!ledger.is_leader()) return kDone;
  std::ranges::replace_if(
      ending.text, [](unsigned char letter) { return letter < ' '; }, ' ');
  if (!ending.text.empty()) *console.errors << "attest: " << ending.text << "\n";
  return ending.code;
}

}  // namespace attest
