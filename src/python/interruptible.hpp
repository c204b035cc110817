#pragma once

#include <atomic>
#include <thread>

#include "python/bindings.hpp"
#include "run/work_scope.hpp"

namespace attest {

/// Runs Python's signal handlers during a job, which only the thread that began it can do.
class SignalWatch {
 public:
  bool has_raised() {
    if (std::this_thread::get_id() != owner_ || raised_) return raised_;
    const auto now = std::chrono::steady_clock::now();
    if (now < next_look_) return false;
    next_look_ = now + std::chrono::milliseconds(50);
    const pybind11::gil_scoped_acquire lock;
    if (PyErr_CheckSignals() == 0) return false;
    error_ = std::make_exception_ptr(pybind11::error_already_set());
    return raised_ = true;
  }

  void pass_on() const {
    if (raised_) std::rethrow_exception(error_);
  }

 private:
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point next_look_;
  std::atomic<bool> raised_ = false;
  std::exception_ptr error_;
};

/// Calls job(options) while other Python threads run. After Ctrl-C its result is thrown away.
template <class Job>
auto run_interruptibly(Options options, const Job& job) {
  SignalWatch watch;
  options.interrupted = [&] { return watch.has_raised(); };
  try {
    const pybind11::gil_scoped_release unlocked;
    const WorkScope scope(options);
    auto result = job(options);
    watch.pass_on();
    return result;
  } catch (...) {
    watch.pass_on();
    throw;
  }
}

}  // namespace attest
