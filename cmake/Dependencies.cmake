# Finds every library. A suitable system copy comes first, then what ./dev put in its cache.

if(DEFINED ENV{XDG_CACHE_HOME})
  set(cache_home "$ENV{XDG_CACHE_HOME}")
else()
  set(cache_home "$ENV{HOME}/.cache")
endif()
set(HONE_CACHE_DIR "${cache_home}/hone" CACHE PATH "Where ./dev keeps what it downloads and builds")

# The pin NAME==VERSION is installed in the folder NAME-VERSION.
file(STRINGS "${PROJECT_SOURCE_DIR}/tools/requirements/libraries.txt" pins REGEX "^[a-z]+==")
list(TRANSFORM pins REPLACE "^([a-z]+)==([^ ]+).*" "${HONE_CACHE_DIR}/\\1-\\2" OUTPUT_VARIABLE HONE_CACHED_PREFIXES)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(xgboost REQUIRED)
find_package(LightGBM REQUIRED)
find_package(Protobuf REQUIRED)
find_package(ONNX 1.22 CONFIG REQUIRED PATHS ${HONE_CACHED_PREFIXES})
find_package(Qt6 6.4 REQUIRED COMPONENTS Concurrent LinguistTools PrintSupport Svg Test Widgets)
if(HONE_SANITIZE_WINDOW)
  # Whatever uses Qt is instrumented. The core keeps its flags, so the compiler cache still has it; its
  # allocations, frees and copies go through the sanitiser all the same. Only one side would annotate the
  # containers that they share, which libstdc++ does not do unless asked.
  target_compile_options(Qt6::Core INTERFACE -fsanitize=address -fno-omit-frame-pointer -gline-tables-only)
  target_link_options(Qt6::Core INTERFACE -fsanitize=address)
endif()
find_package(QCustomPlotQt6 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
pkg_check_modules(isl REQUIRED IMPORTED_TARGET isl)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

find_package(LLVM 19.1 CONFIG REQUIRED PATHS /usr/lib/llvm-19)
find_package(LLD CONFIG REQUIRED HINTS "${LLVM_INSTALL_PREFIX}")
add_library(hone::llvm INTERFACE IMPORTED)
target_include_directories(hone::llvm INTERFACE ${LLVM_INCLUDE_DIRS} ${LLD_INCLUDE_DIRS})
target_link_libraries(hone::llvm INTERFACE lldELF lldCommon LLVM)
