#pragma once

#include <QRectF>
#include <set>

class QPainter;

namespace hone {

struct Scene;

// Paints the part of `scene` inside `visible`, in the scene's coordinates. Text is left out once the
// painter's scale makes it unreadable.
void paintScene(QPainter& painter, const Scene& scene, const QRectF& visible,
                const std::set<int>& selectedBoxes);

}  // namespace hone
