#pragma once

#include <QAbstractScrollArea>
#include <functional>
#include <memory>
#include <set>

#include "views/graph/scene.h"

namespace hone {

// Shows a scene, to zoom, pan and pick from.
class GraphCanvas : public QAbstractScrollArea {
  Q_OBJECT

 public:
  GraphCanvas();

  void setScene(std::shared_ptr<const Scene> scene);  // Null while there is none yet.
  const Scene* scene() const { return scene_.get(); }

  void select(std::span<const NodeId> nodes);
  const std::set<int>& selectedBoxes() const { return selected_; }
  bool showsSelection() const;
  void centerOnSelection();

  double zoom() const { return zoom_; }
  void setZoom(double zoom);
  double zoomToFit() const;

  // Takes the leader's zoom, and moves to the place that `toOwnHeight` says matches the leader's.
  void follow(const GraphCanvas& leader, const std::function<double(double)>& toOwnHeight);

  QTransform sceneToView() const;

 signals:
  void moved();
  void nodeClicked(int node);
  void nodeActivated(int node);
  void backgroundClicked();

 protected:
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void wheelEvent(QWheelEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  void mouseMoveEvent(QMouseEvent* event) override;
  void mouseReleaseEvent(QMouseEvent* event) override;
  void mouseDoubleClickEvent(QMouseEvent* event) override;

 private:
  QRectF bounds() const { return scene_ ? scene_->layout.bounds : QRectF(); }
  QPointF viewCenter() const { return QRectF(viewport()->rect()).center(); }
  QPointF toScene(QPointF viewPoint) const { return sceneToView().inverted().map(viewPoint); }
  double trunkX() const;
  QRectF selectionRect() const;
  std::optional<NodeId> nodeAt(QPointF viewPoint) const;
  void updateScrollRanges();
  void zoomAround(double zoom, QPointF viewPoint);
  void place(QPointF scenePoint, QPointF viewPoint);

  struct Drag {
    QPointF pressedAt;
    QPointF grabbed;  // In the scene.
    bool panning = false;
  };

  std::shared_ptr<const Scene> scene_;
  std::set<int> selected_;
  double zoom_ = 1;
  std::optional<Drag> drag_;
};

}  // namespace hone
