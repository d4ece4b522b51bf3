# Generates the model that ./dev run opens and that the tests share.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
hone_program(make_sample SOURCES make_sample.cpp USES ONNX::onnx)

set(sample "${PROJECT_BINARY_DIR}/samples/sample.onnx")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/samples")
add_custom_command(OUTPUT "${sample}" COMMAND make_sample "${sample}" DEPENDS make_sample VERBATIM)
set(resources "${PROJECT_SOURCE_DIR}/resources")
file(GLOB_RECURSE kernels RELATIVE "${resources}" CONFIGURE_DEPENDS "${resources}/samples/*.hk")
foreach(kernel IN LISTS kernels)
  configure_file("${resources}/${kernel}" "${PROJECT_BINARY_DIR}/${kernel}" COPYONLY)
endforeach()
add_custom_target(sample ALL DEPENDS "${sample}")
set(HONE_SAMPLE_MODEL "${sample}" PARENT_SCOPE)
