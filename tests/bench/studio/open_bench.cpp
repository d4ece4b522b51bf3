// How soon an opened model shows its graph, and whether opening a large one stalls the window.

#include <QApplication>
#include <algorithm>

#include "bench/studio/harness.h"
#include "views/graph/scene/graph_canvas.h"

namespace hone {
namespace {

constexpr int kRepeats = 5;

struct Opening {
  double firstGraph = 0;  // All in milliseconds.
  double ready = 0;
  double longestStall = 0;
};

// Notes the first painting of a canvas that has a graph.
class PaintWatcher : public QObject {
 public:
  explicit PaintWatcher(GraphCanvas* canvas) : canvas_(canvas) {
    canvas->viewport()->installEventFilter(this);
  }

  bool hasPainted() const { return painted_; }

 private:
  bool eventFilter(QObject* /*watched*/, QEvent* event) override {
    painted_ = painted_ || (event->type() == QEvent::Paint && canvas_->scene());
    return false;
  }

  GraphCanvas* canvas_;
  bool painted_ = false;
};

Opening open(const QString& file) {
  Opening opening;
  {
    StudioUser user;
    spinFor(300);
    const PaintWatcher watcher(user.find<GraphCanvas>("afterCanvas"));
    const StallMeter meter;
    QElapsedTimer clock;
    clock.start();
    user.window().openFile(file);
    spinUntil("the graph is painted",
              [&] { return watcher.hasPainted() || !user.document().messages().findings().empty(); });
    opening.firstGraph = static_cast<double>(clock.elapsed());
    expect(watcher.hasPainted(), "the model opens");
    spinUntil("the schedules are chosen", [&] { return !user.document().schedules().empty(); });
    opening.ready = static_cast<double>(clock.elapsed());
    spinFor(500);
    opening.longestStall = meter.longestMilliseconds();
  }
  forgetStudioState();
  return opening;
}

// The worst of several openings. The file is in the system's cache from the second on.
Opening slowestOpening(const char* network) {
  Opening worst;
  for (int i = 0; i < kRepeats; ++i) {
    const Opening one = open(networkFile(network));
    worst = {std::max(worst.firstGraph, one.firstGraph), std::max(worst.ready, one.ready),
             std::max(worst.longestStall, one.longestStall)};
  }
  return worst;
}

void measure() {
  const Opening resnet = slowestOpening("resnet50v2");
  reportAtMost("ResNet-50: first graph painted, worst of 5", resnet.firstGraph, 1000, "ms");
  reportFigure("ResNet-50: passes run and schedules chosen, worst of 5", resnet.ready, "ms");
  const Opening vgg = slowestOpening("vgg16");
  reportFigure("VGG-16: first graph painted, worst of 5", vgg.firstGraph, "ms");
  reportAtMost("VGG-16: longest stall in 5 openings", vgg.longestStall, 100, "ms");
}

}  // namespace
}  // namespace hone

int main(int argc, char** argv) { return hone::runBenchmark(argc, argv, hone::measure); }
