#include "views/kernels/memory_chart.h"

#include <QLocale>
#include <QPainter>
#include <algorithm>
#include <bit>

#include "graph/control.h"
#include "views/common/text.h"
#include "views/common/theme.h"

namespace hone {

MemoryChart::MemoryChart() : KernelChart("memoryPlan") {
  connect(&job_, &Job::failed, this, [this](const Problem& problem) { setPlaceholder(problem.message); });
}

void MemoryChart::setModel(const ModelPtr& model) {
  job_.cancel();
  model_ = model;
  timeline_ = {};
  selectNode(std::nullopt);
  setPlaceholder(model && model->tasks.empty() ? tr("This model has no kernels.") : QString());
  if (model) {
    job_.start([model](const JobContext&) { return memoryTimelineOf(*model); },
               [this](MemoryTimeline timeline) {
                 timeline_ = std::move(timeline);
                 selectNode(selected_);
               });
  }
}

void MemoryChart::selectNode(std::optional<NodeId> kernelNode) {
  selected_ = kernelNode;
  const auto found = std::ranges::find(timeline_.blocks, kernelNode.value_or(-1), &ArenaBlock::node);
  setCurrent(found == timeline_.blocks.end() ? std::nullopt
                                             : std::optional<int>(found - timeline_.blocks.begin()));
}

QPointF MemoryChart::place(double call, int64_t bytes) const {
  const QRectF area = plotArea();
  const double height =
      static_cast<double>(bytes) / static_cast<double>(std::max<int64_t>(timeline_.arenaBytes, 1));
  return {area.left() + call / itemCount() * area.width(), area.bottom() - height * area.height()};
}

QRectF MemoryChart::rectOf(int call) const {
  const ArenaBlock& block = timeline_.blocks[call];
  return {place(call, block.offset + block.bytes), place(block.lastCall + 1, block.offset)};
}

QString MemoryChart::describe(int call) const {
  const ArenaBlock& block = timeline_.blocks[call];
  const Node& node = graphHolding(model_->finalGraph(), block.node)->node(block.node);
  return toQString(node.name + " (" + model_->tasks[block.task].name + ")\n") +
         tr("%1, %2 at offset %L3\nWritten by call %L4, needed until call %L5")
             .arg(formatShape(node.type, model_->dimensionNames), formatBytes(block.bytes))
             .arg(block.offset)
             .arg(call + 1)
             .arg(block.lastCall + 1);
}

void MemoryChart::paintAxes(QPainter& painter) const {
  const QRectF area = plotArea();
  const double rows = std::max(1.0, area.height() / (1.5 * fontMetrics().height()));
  const auto bytesStep =
      static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(timeline_.arenaBytes / rows) + 1));
  for (int64_t bytes = 0; bytes <= timeline_.arenaBytes; bytes += bytesStep) {
    paintVerticalTick(painter, place(0, bytes).y(), bytes == 0 ? QLocale().toString(0) : formatBytes(bytes));
  }
  int callStep = 1;
  for (int i = 0; callStep * std::max(area.width(), 100.0) / itemCount() < 50; ++i) {
    callStep = i % 3 == 1 ? callStep / 2 * 5 : callStep * 2;  // 1, 2, 5, 10, ...
  }
  for (int call = callStep; call <= itemCount(); call += callStep) {
    paintHorizontalTick(painter, place(call - 0.5, 0).x(), QLocale().toString(call));
  }
  paintFrame(painter,
             tr("Arena: %1. The line is what is in use, at most %2.")
                 .arg(formatBytes(timeline_.arenaBytes), formatBytes(std::ranges::max(timeline_.liveBytes))),
             tr("Kernel calls, in order"));
}

void MemoryChart::paintChart(QPainter& painter) const {
  paintAxes(painter);
  const int selectedTask = current() ? timeline_.blocks[*current()].task : -1;
  const bool outlined = plotArea().width() / itemCount() >= 2;
  QPolygonF inUse;
  for (int call = 0; call < itemCount(); ++call) {
    const bool isKin = timeline_.blocks[call].task == selectedTask;
    const QColor color = isKin ? theme().accent : theme().teal;
    painter.setPen(theme().tint(color, outlined ? 0.7F : 0.4F));
    painter.setBrush(theme().tint(color, isKin ? 0.6F : 0.2F));
    painter.drawRect(rectOf(call));
    inUse << place(call, timeline_.liveBytes[call]) << place(call + 1, timeline_.liveBytes[call]);
  }
  painter.setPen(theme().amber);
  painter.drawPolyline(inUse);
  if (current()) {
    painter.setPen(QPen(theme().text, 2));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(rectOf(*current()));
  }
}

}  // namespace hone
