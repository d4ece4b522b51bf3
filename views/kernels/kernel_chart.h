#pragma once

#include <QWidget>
#include <optional>

namespace hone {

// A painted chart of numbered items, each with a tool tip. A click or an arrow key picks one.
class KernelChart : public QWidget {
  Q_OBJECT

 public:
  explicit KernelChart(const char* id);

  virtual int itemCount() const = 0;  // With none, the placeholder shows.
  virtual QRectF rectOf(int item) const = 0;

  void setPlaceholder(const QString& text);
  void setCurrent(std::optional<int> item);
  std::optional<int> current() const { return current_; }
  QSize minimumSizeHint() const override { return {220, 110}; }

 signals:
  void picked(int item);

 protected:
  virtual void paintChart(QPainter& painter) const = 0;
  virtual QString describe(int item) const = 0;

  QRectF plotArea() const;
  // A caption above the plot, and the name of the horizontal axis below it.
  void paintFrame(QPainter& painter, const QString& caption, const QString& across) const;
  void paintHorizontalTick(QPainter& painter, double x, const QString& label) const;
  void paintVerticalTick(QPainter& painter, double y, const QString& label) const;

  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  std::optional<int> itemAt(const QPointF& point) const;

  QString placeholder_;
  std::optional<int> current_;
};

}  // namespace hone
