find_package(benchmark REQUIRED)
# FLINT 3 has taken Arb in.
find_path(ATTEST_ARB_INCLUDE_DIR arb.h PATH_SUFFIXES flint REQUIRED)
find_library(ATTEST_FLINT_LIBRARY flint REQUIRED)
find_library(ATTEST_ARB_LIBRARY NAMES flint-arb arb flint REQUIRED)
find_library(ATTEST_Z3_LIBRARY z3 REQUIRED)

attest_sources(benchmark_sources .)
add_executable(attest_benchmarks ${benchmark_sources})
attest_configure(attest_benchmarks)
target_include_directories(attest_benchmarks SYSTEM PRIVATE "${ATTEST_ARB_INCLUDE_DIR}")
target_link_libraries(attest_benchmarks PRIVATE attest_commands attest::mpfi benchmark::benchmark
                      "${ATTEST_ARB_LIBRARY}" "${ATTEST_FLINT_LIBRARY}" "${ATTEST_Z3_LIBRARY}")
