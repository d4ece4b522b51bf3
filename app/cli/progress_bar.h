#pragma once

#include <stop_token>
#include <string_view>

#include "support/progress.h"

namespace hone::cli {

// Shows a job's progress on stderr: a bar that is redrawn on a terminal, and an occasional line in a log.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  void show(std::string_view status, double fraction);
  void clear();

  // For a job to report to. The bar must outlive the job.
  Progress progress(const std::stop_token& stop = {});

 private:
  bool onTerminal_;
  bool drawn_ = false;
  Stopwatch sinceShown_;
};

}  // namespace hone::cli
