#pragma once

#include <string>

#include "cli/request.hpp"

namespace attest {

enum ExitCode : int { kDone = 0, kRefuted = 1, kBadInput = 2, kUndecided = 3, kInternalError = 4 };

struct Reply {
  std::string text;
  ExitCode code = kDone;
};

Reply list_command(const Request& request, const Options& options);
Reply check_command(const Request& request, const Options& options);
Reply eval_command(const Request& request, const Options& options);
Reply precision_command(const Request& request, const Options& options);
Reply table_command(const Request& request, const Options& options);

}  // namespace attest
