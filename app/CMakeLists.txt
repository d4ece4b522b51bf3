hone_program(hone SOURCES cli/*.cpp USES hone_driver CLI11::CLI11)
hone_program(hone-worker SOURCES worker/*.cpp USES hone_measure)

# Everything but main() is a library, so that tests can drive the real window.
hone_library(hone_studio studio QT USES hone_views EXCLUDE "/main\\.cpp$")
set(CMAKE_AUTORCC ON)
hone_program(hone-studio SOURCES studio/main.cpp "${PROJECT_SOURCE_DIR}/resources/*.qrc" USES hone_studio)
