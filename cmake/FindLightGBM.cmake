# Defines LightGBM::LightGBM, the C API. LightGBM installs no CMake package of its own.

find_path(LightGBM_INCLUDE_DIR LightGBM/c_api.h PATHS ${HONE_CACHED_PREFIXES} PATH_SUFFIXES include)
find_library(LightGBM_LIBRARY _lightgbm PATHS ${HONE_CACHED_PREFIXES} PATH_SUFFIXES lib)

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(LightGBM REQUIRED_VARS LightGBM_LIBRARY LightGBM_INCLUDE_DIR)

if(LightGBM_FOUND AND NOT TARGET LightGBM::LightGBM)
  add_library(LightGBM::LightGBM SHARED IMPORTED)
  set_target_properties(LightGBM::LightGBM PROPERTIES
    IMPORTED_LOCATION "${LightGBM_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${LightGBM_INCLUDE_DIR}")
endif()
