#include "support/cancellation.hpp"

#include <memory>
#include <utility>

namespace attest {
namespace {

thread_local const std::function<void()>* current_poll = nullptr;

}  // namespace

void mind_deadline() {
  if (current_poll == nullptr) return;
  // A poll is a user's function, and may itself come back here.
  const auto restore = [](const std::function<void()>* poll) { current_poll = poll; };
  const std::unique_ptr<const std::function<void()>, decltype(restore)> poll(
      std::exchange(current_poll, nullptr), restore);
  (*poll)();
}

Watch::Watch(std::function<void()> poll) : poll_(std::move(poll)), outer_(current_poll) {
  if (poll_) current_poll = &poll_;
}

Watch::~Watch() { current_poll = outer_; }

}  // namespace attest
