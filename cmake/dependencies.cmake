# Everything comes from the system. Nothing is downloaded.
find_package(Boost 1.71 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(Threads REQUIRED)

include("${CMAKE_CURRENT_LIST_DIR}/c_libraries.cmake")
if(attest_missing_packages)
  message(FATAL_ERROR "attest needs more libraries. On Debian, install${attest_missing_packages}")
endif()
