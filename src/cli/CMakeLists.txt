find_package(CLI11 REQUIRED)

# The tests run the commands without the program around them.
attest_sources(command_sources .)
list(FILTER command_sources EXCLUDE REGEX "/(main|mpi_peers)\\.cpp$")
add_library(attest_commands STATIC ${command_sources})
attest_configure(attest_commands)
target_compile_definitions(attest_commands PRIVATE ATTEST_VERSION="${PROJECT_VERSION}")
target_link_libraries(attest_commands PUBLIC attest PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)

add_executable(attest_program main.cpp mpi_peers.cpp)
attest_configure(attest_program)
set_target_properties(attest_program PROPERTIES OUTPUT_NAME attest
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(attest_program PRIVATE attest_commands)
if(ATTEST_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(ATTEST_MPI AND MPI_FOUND)
  target_compile_definitions(attest_program PRIVATE ATTEST_HAS_MPI)
  target_link_libraries(attest_program PRIVATE MPI::MPI_CXX)
endif()
