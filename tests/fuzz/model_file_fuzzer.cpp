// libFuzzer's entry point. scripts/fuzz builds and runs it.
#include "fuzz/model_file_trial.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  attest::test::try_model_text({data, data + size});
  return 0;
}
