// The kernel of the fixed orders. Every number of a run is a double, exactly. It runs the plain
// evaluator's steps on the same rows, and leaves open whatever faults or may raise the integer
// bits.
#include "kernel/fast_model.hpp"
#include "kernel/ordered/workbench.hpp"

namespace attest {
namespace {

class OrderedModel final : public FastModel {
 public:
  OrderedModel(ForwardPass& pass, const Frame& frame)
      : bench_(pass, frame), outputs_(pass.network().output_width(), frame.blank_row) {
    for (Wire wire = 0; wire < bench_.columns.size();) {
      steps_.push_back(bench_.is_head(wire) ? ordered::make_head_step(bench_, wire++)
                                            : ordered::make_stretch(bench_, wire));
    }
  }

  const Streams* run() override {
    bench_.load_frame();
    try {
      for (const auto& step : steps_) step->run();
    } catch (const ordered::LeftOpen&) {
      return nullptr;
    } catch (const TooWide&) {
      return nullptr;
    } catch (const Faulted&) {
      return nullptr;
    }
    // Both pools number the outputs alike.
    for (const VectorPool<double>& found = bench_.pools.back();
         outputs_.pool.size() < found.size();) {
      const std::span<const double> output = found[outputs_.pool.size()];
      outputs_.pool.intern(std::vector<FastInterval>(output.begin(), output.end()).data());
    }
    std::copy_n(bench_.columns.back().ids.begin(), bench_.frame->rows, outputs_.ids.begin());
    return &outputs_;
  }

  void allow_integer_bits(long bits) override { bench_.allow_integer_bits(bits); }

  [[nodiscard]] std::size_t bytes() const override {
    std::size_t bytes = outputs_.pool.bytes();
    for (const auto& step : steps_) bytes += step->bytes();
    for (const VectorPool<double>& pool : bench_.pools) bytes += pool.bytes();
    return bytes;
  }

 private:
  ordered::Workbench bench_;
  std::vector<std::unique_ptr<ordered::OrderedStep>> steps_;
  Streams outputs_;
};

}  // namespace

std::unique_ptr<FastModel> make_ordered_model(ForwardPass& pass, const Frame& frame) {
  return std::make_unique<OrderedModel>(pass, frame);
}

}  // namespace attest
