# One library a folder. Each uses only those above it.

hone_library(hone_runtime  runtime)
hone_library(hone_support  support  USES hone_common HIDES PkgConfig::libzip)
hone_library(hone_expr     expr     USES hone_support)
hone_library(hone_target   target   USES hone_expr)
hone_library(hone_kernel   kernel   USES hone_expr)
hone_library(hone_arrays   arrays   USES hone_kernel HIDES PkgConfig::libzip)
hone_library(hone_graph    graph    USES hone_kernel)
hone_library(hone_ops      ops      USES hone_graph hone_runtime)
hone_library(hone_passes   passes   USES hone_ops)
hone_library(hone_import   import   USES hone_ops HIDES ONNX::onnx)
hone_library(hone_loops    loops    USES hone_kernel hone_target)
hone_library(hone_schedule schedule USES hone_loops HIDES PkgConfig::isl)
hone_library(hone_lower    lower    USES hone_schedule)
hone_library(hone_sketch   sketch   USES hone_lower HIDES PkgConfig::isl)
hone_library(hone_plan     plan     USES hone_lower hone_graph)
hone_library(hone_codegen  codegen  USES hone_plan hone_sketch hone_runtime HIDES hone::llvm EXCLUDE "/archives/")
hone_library(hone_measure  measure  USES hone_codegen)
hone_library(hone_cost     cost     USES hone_sketch HIDES xgboost::xgboost LightGBM::LightGBM Eigen3::Eigen
             EXCLUDE "/shipped/")
hone_library(hone_store    store    USES hone_schedule HIDES SQLite::SQLite3)
hone_library(hone_search   search   USES hone_measure hone_cost hone_store)
hone_library(hone_dataset  dataset  USES hone_search)
# Compiling needs no cost model, so only what tunes links the tree libraries.
hone_library(hone_driver   driver   USES hone_codegen hone_store hone_import hone_passes hone_arrays
             EXCLUDE "/core/driver/(tune|compile/embedded)/")
hone_library(hone_tuning   driver/tune USES hone_driver hone_dataset)

# Nothing refers to what cost/trees/openmp_binding.cpp defines, and every program that loads the tree libraries needs it.
target_link_options(hone_cost INTERFACE LINKER:--undefined=kHoneDropOpenMpBinding)

# The runtime is linked into every exported library, where it may need nothing but libc: no sanitiser,
# stack protector or fortified call, whatever flags the rest of the build has.
file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS runtime/*.c)
set_source_files_properties(${runtime_sources} PROPERTIES
  INCLUDE_DIRECTORIES "${CMAKE_CURRENT_SOURCE_DIR}"
  COMPILE_OPTIONS
  "-O2;-fPIC;-fvisibility=hidden;-fno-stack-protector;-fno-sanitize=all;-U_FORTIFY_SOURCE;-D_GNU_SOURCE")

# Hone carries a copy for each architecture, built against that one's C library headers.
foreach(architecture x86_64 aarch64)
  add_library(runtime_${architecture} STATIC ${runtime_sources})
  target_compile_options(runtime_${architecture} PRIVATE ${HONE_WARNINGS} --target=${architecture}-linux-gnu
                         -nostdlibinc -isystem /usr/${architecture}-linux-gnu/include)
  hone_embed(hone_codegen codegen/library/archives/${architecture}.cpp
             "${CMAKE_CURRENT_BINARY_DIR}/libruntime_${architecture}.a")
endforeach()
target_compile_options(runtime_aarch64 PRIVATE -mno-outline-atomics)
foreach(extension avx2 avx512)
  hone_embed(hone_cost cost/lstm/shipped/${extension}.cpp "${PROJECT_SOURCE_DIR}/resources/lstm/${extension}.weights")
endforeach()
foreach(library xgb lgb)
  hone_embed(hone_cost cost/trees/shipped/${library}.cpp "${PROJECT_SOURCE_DIR}/resources/priors/${library}.json")
endforeach()
hone_embed(hone_driver driver/compile/embedded/python_loader.cpp "${PROJECT_SOURCE_DIR}/app/python/loader.py")
