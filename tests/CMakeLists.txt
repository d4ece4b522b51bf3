set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
cmake_path(SET default_shared_dir NORMALIZE "${PROJECT_SOURCE_DIR}/../shared")
set(HONE_SHARED_DIR "${default_shared_dir}" CACHE PATH "Outside test models; their tests skip when it is absent")

# Here, since Qt Test defines macros that name the folder.
hone_precompile(test HEADERS <QTest> USES Qt6::Test)

add_library(hone_testing INTERFACE)
target_link_libraries(hone_testing INTERFACE hone_common Qt6::Test)
target_include_directories(hone_testing INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(hone_testing INTERFACE ${HONE_LIGHT_OPTIMISATION})
target_compile_definitions(hone_testing INTERFACE
  HONE_BIN_DIR="${PROJECT_BINARY_DIR}/bin"
  HONE_SAMPLE_MODEL="${HONE_SAMPLE_MODEL}"
  HONE_SHARED_DIR="${HONE_SHARED_DIR}")

# hone_tests(FOLDER USES libraries... [NEEDS targets...])
# Each FOLDER/NAME_test.cpp is a Qt Test program FOLDER_NAME_test; the folder's other sources are helpers.
# The target FOLDER_tests builds them all, and `ctest -L FOLDER` runs them.
function(hone_tests folder)
  cmake_parse_arguments(arg "" "" "USES;NEEDS" ${ARGN})
  hone_library(${folder}_test_helpers ${folder} EXCLUDE "_test\\.cpp$" USES hone_testing ${arg_USES})
  add_custom_target(${folder}_tests)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*_test.cpp")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    set(name ${folder}_${stem})
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE ${folder}_test_helpers)
    hone_use_moc(${name})
    hone_use_precompiled(${name} ${folder}_test_helpers)
    foreach(needed IN LISTS arg_NEEDS)
      if(TARGET ${needed})
        add_dependencies(${name} ${needed})
      endif()
    endforeach()
    add_dependencies(${folder}_tests ${name})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT 600 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
  endforeach()
endfunction()

# A libcuda.so.1 that interprets PTX, so that the CUDA back end is tested where there is no GPU.
file(GLOB stand_in_sources CONFIGURE_DEPENDS cuda_stand_in/*.cpp)
add_library(cuda_stand_in SHARED ${stand_in_sources})
target_include_directories(cuda_stand_in PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_features(cuda_stand_in PRIVATE cxx_std_20)
target_compile_options(cuda_stand_in PRIVATE -O2 -ffp-contract=off)
set_target_properties(cuda_stand_in PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/cuda_stand_in")

foreach(folder runtime support target expr kernel graph loops plan cost store)
  hone_tests(${folder} USES hone_${folder})
endforeach()
hone_tests(schedule USES hone_sketch)
hone_tests(codegen USES hone_codegen NEEDS cuda_stand_in)
hone_library(hone_text_models common USES hone_testing hone_import hone_passes HIDES ONNX::onnx)
foreach(folder ops import)
  hone_tests(${folder} USES hone_text_models NEEDS sample)
endforeach()
hone_tests(passes USES hone_text_models hone_plan NEEDS sample)
hone_tests(measure USES hone_measure NEEDS hone-worker)
hone_tests(search USES hone_search)
hone_tests(driver USES hone_driver hone_text_models NEEDS cuda_stand_in sample)
hone_tests(tuning USES hone_tuning hone_text_models NEEDS hone-worker sample)
hone_tests(views USES hone_studio NEEDS hone-worker sample)
hone_tests(studio USES hone_studio hone_text_models NEEDS hone hone-worker sample)

get_target_property(lupdate Qt6::lupdate LOCATION)
add_test(NAME translations COMMAND python3 "${PROJECT_SOURCE_DIR}/tools/translate.py" --check --lupdate "${lupdate}")
set_tests_properties(translations PROPERTIES LABELS translations)

# Each bench/studio/NAME_bench.cpp is a program NAME_bench. Only the target studio_benchmarks builds them.
hone_library(studio_bench_helpers bench/studio EXCLUDE "_bench\\.cpp$" USES studio_test_helpers)
set_target_properties(studio_bench_helpers PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(studio_benchmarks DEPENDS hone-worker sample)
file(GLOB benchmarks CONFIGURE_DEPENDS bench/studio/*_bench.cpp)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  add_executable(${name} EXCLUDE_FROM_ALL "${source}")
  target_link_libraries(${name} PRIVATE studio_bench_helpers)
  add_dependencies(studio_benchmarks ${name})
endforeach()

# Each fuzz/READER_fuzzer.cpp is a libFuzzer program, which needs the preset `fuzz` to be of use.
function(hone_fuzzer reader)
  add_executable(${reader}_fuzzer EXCLUDE_FROM_ALL fuzz/${reader}_fuzzer.cpp fuzz/fuzz.cpp)
  target_include_directories(${reader}_fuzzer PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${reader}_fuzzer PRIVATE ${ARGN} -fsanitize=fuzzer)
endfunction()
hone_fuzzer(onnx hone_import ONNX::onnx)
hone_fuzzer(npy hone_arrays)
hone_fuzzer(kernel hone_kernel)
hone_fuzzer(schedule hone_sketch)

# These use the programs from outside, with NumPy and ONNX Runtime as references. Each *_test.py is one test.
set(HONE_TEST_PYTHON "${HONE_CACHE_DIR}/venv-test/bin/python" CACHE FILEPATH
  "A Python with the packages of tools/requirements/test.txt")
set(environment
  "HONE_BIN_DIR=${PROJECT_BINARY_DIR}/bin" "HONE_SAMPLE_MODEL=${HONE_SAMPLE_MODEL}" "HONE_SHARED_DIR=${HONE_SHARED_DIR}"
  OPENBLAS_NUM_THREADS=1)  # NumPy's idle threads would spin on the cores that the other tests need.
foreach(folder c_api cli conformance)
  file(GLOB scripts CONFIGURE_DEPENDS "${folder}/*_test.py")
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM stem)
    add_test(NAME ${folder}_${stem} COMMAND "${HONE_TEST_PYTHON}" -m pytest --quiet --tb=short "${script}")
    set_tests_properties(${folder}_${stem} PROPERTIES
      LABELS ${folder} TIMEOUT 1200 ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
  endforeach()
endforeach()
