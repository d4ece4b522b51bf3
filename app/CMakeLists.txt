hone_program(hone SOURCES cli/*.cpp USES hone_tuning CLI11::CLI11)
hone_program(hone-worker SOURCES worker/*.cpp USES hone_measure)

# Everything but main() is a library, so that tests can drive the real window.
hone_library(hone_studio studio QT USES hone_views EXCLUDE "/main\\.cpp$")
hone_program(hone-studio SOURCES studio/main.cpp USES hone_studio)

# A language's files, one for each area of the window, make one catalogue inside the program.
foreach(language zh_CN zh_TW)
  file(GLOB areas CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/translations/*_${language}.ts")
  set(catalogue "${CMAKE_CURRENT_BINARY_DIR}/hone_${language}.qm")
  add_custom_command(OUTPUT "${catalogue}" COMMAND Qt6::lrelease -silent ${areas} -qm "${catalogue}"
    DEPENDS ${areas} VERBATIM)
  hone_add_resources(hone_studio ${language} PREFIX /translations BASE "${CMAKE_CURRENT_BINARY_DIR}" FILES "${catalogue}")
endforeach()
