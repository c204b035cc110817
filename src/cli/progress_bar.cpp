#include "cli/progress_bar.hpp"

#include <fmt/format.h>

#include <ostream>

namespace attest {
namespace {

constexpr std::chrono::milliseconds kFirstDrawing(500);
constexpr std::chrono::milliseconds kBetweenDrawings(100);
constexpr std::size_t kBarWidth = 30;
constexpr const char* kWipeLine = "\r\x1b[K";

std::string write_duration(double seconds) {
  if (seconds < 120) return fmt::format("{:.0f} s", seconds);
  if (seconds < 7200) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.0f} h", seconds / 3600);
}

}  // namespace

ProgressBar::ProgressBar(std::ostream& terminal, Clock::time_point start)
    : terminal_(&terminal), next_drawing_(start + kFirstDrawing), step_start_(start) {}

ProgressBar::~ProgressBar() {
  if (drawn_) *terminal_ << kWipeLine << std::flush;
}

void ProgressBar::update(double share, Clock::time_point now) {
  if (share < last_share_) {
    ++step_;
    step_start_ = now;
    share_at_step_start_ = share;
  }
  last_share_ = share;
  if (now < next_drawing_ || share <= share_at_step_start_) return;
  next_drawing_ = now + kBetweenDrawings;
  drawn_ = true;
  const double seconds = std::chrono::duration<double>(now - step_start_).count();
  *terminal_ << fmt::format("{}[{:<{}}] {:3.0f}%  ETA {}{}", kWipeLine,
                            std::string(static_cast<std::size_t>(share * kBarWidth), '#'),
                            kBarWidth, 100 * share,
                            write_duration(seconds * (1 - share) / (share - share_at_step_start_)),
                            step_ > 1 ? fmt::format("  (pass {})", step_) : "")
             << std::flush;
}

}  // namespace attest
