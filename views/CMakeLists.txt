hone_library(hone_views . QT USES hone_tuning Qt6::Widgets Qt6::Concurrent Qt6::Svg QCustomPlotQt6::QCustomPlotQt6)

file(GLOB_RECURSE pictures CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/*.svg")
hone_add_resources(hone_views pictures PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${pictures})
