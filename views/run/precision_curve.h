#pragma once

#include "driver/precision/precision_report.h"
#include "views/common/plot.h"

namespace hone {

// Speed against error, with a dot for each build. A click or an arrow key chooses one.
class PrecisionCurve : public Plot {
  Q_OBJECT

 public:
  PrecisionCurve();

  void show(const PrecisionReport& report);
  QPoint positionOf(size_t build);

 signals:
  void chosen(size_t build);

 protected:
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void fill();
  QPointF pointOf(size_t build) const;
  std::vector<size_t> byError() const;

  PrecisionReport report_;
};

}  // namespace hone
