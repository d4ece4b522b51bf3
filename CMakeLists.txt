cmake_minimum_required(VERSION 3.25)
project(Hone VERSION 0.1.0 LANGUAGES C CXX)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Toolchain)
include(Dependencies)
include(Targets)
include(PrecompiledHeaders)

add_subdirectory(core)
add_subdirectory(views)
add_subdirectory(app)
add_subdirectory(tools)
add_subdirectory(packaging)

enable_testing()
add_subdirectory(tests)
