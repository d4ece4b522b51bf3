# Parsing the libraries' headers is much of a source's time, so sources with like flags share one parse.

set(core_headers
  <algorithm> <array> <bit> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <random> <ranges> <set>
  <span> <stop_token> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h> <nlohmann/json.hpp>)
set(widget_headers
  <QAbstractTableModel> <QAction> <QApplication> <QBoxLayout> <QComboBox> <QDialog> <QFormLayout> <QGraphicsView> <QLabel>
  <QLineEdit> <QMainWindow> <QPainter> <QPlainTextEdit> <QPushButton> <QSettings> <QTimer> <QTreeView> <QtConcurrentRun>)

# hone_precompile(KIND HEADERS headers... USES libraries...)
function(hone_precompile kind)
  cmake_parse_arguments(arg "" "" "HEADERS;USES" ${ARGN})
  set(name precompiled_${kind})
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON CXX_COMPILER_LAUNCHER "")
  target_link_libraries(${name} PRIVATE hone_common ${arg_USES})
  target_precompile_headers(${name} PRIVATE ${core_headers} ${arg_HEADERS})
  # A source waits for the custom targets that it depends on, but not for the libraries.
  add_custom_target(${name}_ready DEPENDS ${name})
  # The result holds this checkout's path, so ccache is told to go by this file instead. It also looks at each header.
  file(CONFIGURE OUTPUT CMakeFiles/${name}.dir/cmake_pch.hxx.pch.sum CONTENT "${core_headers};${arg_HEADERS}")
endfunction()

# hone_use_precompiled(TARGET libraries...) picks the kind that suits the libraries that TARGET uses.
function(hone_use_precompiled target)
  set(kind core)
  foreach(library IN LISTS ARGN)
    if(library MATCHES "^(Qt6::Widgets|hone_views|hone_studio|(views|studio)_test_helpers)$")
      set(kind widgets)
      break()
    elseif(library MATCHES "^hone_testing$|_test_helpers$")
      set(kind test)
    elseif(library STREQUAL "CLI11::CLI11")
      set(kind cli)
    endif()
  endforeach()
  # Not by REUSE_FROM, whose flags hold a path that ccache cannot make relative.
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    get_target_property(folder precompiled_${kind} BINARY_DIR)
    set(header "${folder}/CMakeFiles/precompiled_${kind}.dir/cmake_pch.hxx.pch")
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include-pch '${header}'>")
    add_dependencies(${target} precompiled_${kind}_ready)
  endif()
endfunction()

hone_precompile(core)
hone_precompile(cli HEADERS <CLI/CLI.hpp> USES CLI11::CLI11)
hone_precompile(widgets HEADERS ${widget_headers} USES Qt6::Widgets Qt6::Concurrent)
