# Sources are found by folder, so adding a file needs no change to any CMake file.

add_library(hone_common INTERFACE)
target_include_directories(hone_common INTERFACE "${PROJECT_SOURCE_DIR}/core" "${PROJECT_SOURCE_DIR}")
target_link_libraries(hone_common INTERFACE
  fmt::fmt spdlog::spdlog nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})

# Everything that moc writes, which clang-tidy needs without a whole build.
add_custom_target(generated_sources)

function(hone_use_moc name)
  set_target_properties(${name} PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
  add_dependencies(generated_sources ${name}_autogen)
endfunction()

# hone_library(NAME FOLDER [QT] [EXCLUDE regex] [USES libraries...] [HIDES libraries...])
# A static library of the sources under FOLDER, or a header-only one where there are none.
# Its users also get what it USES, but not the headers of what it HIDES.
function(hone_library name folder)
  cmake_parse_arguments(arg "QT" "EXCLUDE" "USES;HIDES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.c" "${folder}/*.cpp")
  if(arg_EXCLUDE)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCLUDE}")
  endif()
  if(NOT sources)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${arg_USES})
    return()
  endif()

  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${arg_USES} PRIVATE ${arg_HIDES})
  target_compile_options(${name} PRIVATE ${HONE_WARNINGS})
  hone_use_precompiled(${name} ${arg_USES})
  if(arg_QT)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS "${folder}/*.h")
    target_sources(${name} PRIVATE ${headers})
    target_compile_options(${name} PRIVATE ${HONE_LIGHT_OPTIMISATION})
    hone_use_moc(${name})
  endif()
endfunction()

# As qt_add_resources. Its object library takes on the target's flags, and so must wait for the precompiled header too.
function(hone_add_resources target)
  qt_add_resources(${target} ${ARGN} OUTPUT_TARGETS objects)
  foreach(object IN LISTS objects)
    add_dependencies(${object} precompiled_widgets_ready)
  endforeach()
endfunction()

# hone_program(NAME SOURCES patterns... USES libraries...)
function(hone_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_SOURCES})
  if(sources)
    add_executable(${name} ${sources})
    target_link_libraries(${name} PRIVATE ${arg_USES})
    # -fPIC is what the precompiled headers were parsed with.
    target_compile_options(${name} PRIVATE ${HONE_WARNINGS} ${HONE_LIGHT_OPTIMISATION} -fPIC)
    hone_use_precompiled(${name} ${arg_USES})
    target_compile_definitions(${name} PRIVATE HONE_VERSION="${PROJECT_VERSION}")
  endif()
endfunction()

# hone_embed(LIBRARY SOURCE FILE)
# Adds a source, which the library must EXCLUDE, that holds FILE as support/embed.h describes. ccache cannot see
# that input, so it is bypassed.
function(hone_embed library source file)
  get_filename_component(name ${source} NAME_WE)
  add_library(hone_${name} OBJECT ${source})
  target_link_libraries(hone_${name} PRIVATE hone_common)
  target_compile_options(hone_${name} PRIVATE ${HONE_WARNINGS})
  target_compile_definitions(hone_${name} PRIVATE HONE_EMBEDDED_FILE="${file}")
  set_target_properties(hone_${name} PROPERTIES CXX_COMPILER_LAUNCHER "")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${file}")
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:hone_${name}>)
endfunction()
