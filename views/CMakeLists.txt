hone_library(hone_views . QT USES hone_driver Qt6::Widgets Qt6::Concurrent QCustomPlotQt6::QCustomPlotQt6)
