# Language levels, warnings, output folders and the compiler cache.

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# Designated initialisers leave members out on purpose.
set(HONE_WARNINGS -Wall -Wextra -Werror -Wno-missing-field-initializers)

# For tests and widgets, which take long to compile and gain nothing from -O2.
set(HONE_LIGHT_OPTIMISATION "$<$<CONFIG:Release>:-O1>")

option(HONE_SANITIZE_WINDOW "Build the window and its tests with AddressSanitizer" OFF)

# With base_dir, ccache hashes paths relative to the build folder, so checkouts share their results. The other
# settings let it cache what uses a precompiled header.
find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_C_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}"
    CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_PCH_EXTSUM=1 CCACHE_DEPEND=1 "${CCACHE}")
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_C_COMPILER_LAUNCHER})
endif()
