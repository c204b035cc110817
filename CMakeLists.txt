cmake_minimum_required(VERSION 3.20)
project(attest VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Proves hand-built transformer constructions right or wrong")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" attest_is_top_level)
option(ATTEST_TESTS "Build the tests (needs Catch2)" OFF)
option(ATTEST_BENCHMARKS "Build the benchmarks (needs Arb and Google Benchmark)" OFF)
option(ATTEST_WERROR "Treat compiler warnings as errors" OFF)
set(ATTEST_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(attest_is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/dependencies.cmake)
include(cmake/embed_proofs.cmake)
include(cmake/target_settings.cmake)

attest_sources(library_sources src/numeric src/model src/check src/check/kernel src/precision
               src/constructions src/io)
attest_embed_proofs("${PROJECT_BINARY_DIR}/coq_library_files.cpp")
add_library(attest STATIC ${library_sources} "${PROJECT_BINARY_DIR}/coq_library_files.cpp")
add_library(attest::attest ALIAS attest)
attest_configure(attest)
target_include_directories(attest PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(attest PUBLIC cxx_std_20)
target_precompile_headers(attest PRIVATE <boost/multiprecision/gmp.hpp> <fmt/format.h> <chrono>
                          <functional> <map> <memory> <optional> <set> <variant>)
target_link_libraries(attest PUBLIC Boost::headers attest::gmp
                      PRIVATE attest::mpfi attest::cddgmp fmt::fmt nlohmann_json::nlohmann_json TBB::tbb)

attest_sources(command_sources src/cli)
list(FILTER command_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(attest_commands STATIC ${command_sources})
attest_configure(attest_commands)
target_compile_definitions(attest_commands PRIVATE ATTEST_VERSION="${PROJECT_VERSION}")
target_link_libraries(attest_commands PUBLIC attest PRIVATE CLI11::CLI11 fmt::fmt)

add_executable(attest_program src/cli/main.cpp)
attest_configure(attest_program)
set_target_properties(attest_program PROPERTIES OUTPUT_NAME attest)
target_link_libraries(attest_program PRIVATE attest_commands)

if(ATTEST_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(ATTEST_BENCHMARKS)
  add_subdirectory(tests/bench)
endif()
