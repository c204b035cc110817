#include "python/bindings.hpp"

PYBIND11_MODULE(_core, core) {
  core.attr("version") = ATTEST_VERSION;
  pybind11::register_exception<attest::InputError>(core, "InputError", PyExc_ValueError);
  pybind11::register_exception<attest::LimitError>(core, "LimitError", PyExc_RuntimeError);
  attest::bind_values(core);
  attest::bind_jobs(core);
}
