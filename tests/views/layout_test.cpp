#include "views/graph/layout.h"

#include <QTest>
#include <algorithm>
#include <random>
#include <set>

#include "support/progress.h"

namespace hone {
namespace {

using Nodes = std::vector<LayoutNode>;
using Edges = std::set<std::pair<int, int>>;

int addNode(Nodes& nodes, std::vector<int> inputs) {
  nodes.push_back({QSizeF(100, 40), std::move(inputs)});
  return static_cast<int>(nodes.size()) - 1;
}

Nodes randomGraph(unsigned seed) {
  std::mt19937 random(seed);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  Nodes nodes(1 + below(60));
  for (int node = 0; node < std::ssize(nodes); ++node) {
    nodes[node].size = QSizeF(40 + below(160), 20 + below(40));
    for (int inputs = node == 0 ? 0 : below(4); inputs > 0; --inputs) {
      nodes[node].inputs.push_back(node - 1 - below(std::min(node, below(3) == 0 ? node : 4)));
    }
  }
  return nodes;
}

Edges edgesOf(const Nodes& nodes) {
  Edges edges;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const int input : nodes[node].inputs) {
      edges.emplace(input, node);
    }
  }
  return edges;
}

Edges drawnEdges(const GraphLayout& layout) {
  Edges edges;
  for (const WireSegment& wire : layout.wires) {
    if (wire.target) {
      edges.emplace(wire.source, *wire.target);
    }
  }
  return edges;
}

bool startsOnItsSource(const GraphLayout& layout, const WireSegment& wire) {
  const QRectF& box = layout.boxes[wire.source];
  return wire.from == QPointF(box.center().x(), box.bottom()) ||
         std::ranges::any_of(layout.wires, [&](const WireSegment& other) {
           return other.source == wire.source && other.to.x() == wire.from.x() &&
                  other.from.y() < wire.from.y() && wire.from.y() <= other.to.y();
         });
}

}  // namespace

class LayoutTest : public QObject {
  Q_OBJECT

 private slots:
  void boxesNeverOverlap() {
    for (unsigned seed = 0; seed < 200; ++seed) {
      const GraphLayout layout = layOut(randomGraph(seed));
      for (size_t box = 0; box < layout.boxes.size(); ++box) {
        QVERIFY(layout.bounds.contains(layout.boxes[box]));
        for (size_t other = 0; other < box; ++other) {
          QVERIFY2(!layout.boxes[box].intersects(layout.boxes[other]), QByteArray::number(seed));
        }
      }
    }
  }

  void wiresGoDownFromSourceToTargetAndThroughNoBox() {
    for (unsigned seed = 0; seed < 200; ++seed) {
      const Nodes nodes = randomGraph(seed);
      const GraphLayout layout = layOut(nodes);
      QVERIFY(drawnEdges(layout) == edgesOf(nodes));
      for (const WireSegment& wire : layout.wires) {
        QVERIFY(wire.from.y() < wire.to.y());
        QVERIFY(startsOnItsSource(layout, wire));
        QVERIFY(!wire.target || layout.boxes[*wire.target].contains(wire.to + QPointF(0, 1)));
        const QRectF swept = QRectF(wire.from, wire.to).normalized().adjusted(-1, 1, 1, -1);
        QVERIFY(std::ranges::none_of(layout.boxes, [&](const QRectF& box) { return box.intersects(swept); }));
      }
    }
  }

  void residualNetworkHasAStraightTrunk() {
    Nodes nodes;
    std::vector<int> trunk = {addNode(nodes, {})};
    for (int block = 0; block < 12; ++block) {
      const int entry = trunk.back();
      for (int layer = 0; layer < 3; ++layer) {
        trunk.push_back(addNode(nodes, {trunk.back()}));
      }
      const int shortcut = block % 3 == 2 ? addNode(nodes, {entry}) : entry;
      trunk.push_back(addNode(nodes, {trunk.back(), shortcut}));
    }
    const GraphLayout layout = layOut(nodes);
    for (const int node : trunk) {
      QCOMPARE(layout.boxes[node].left(), layout.boxes[0].left());
    }
    QVERIFY(layout.bounds.width() < 300);
  }

  void sideChainSitsJustAboveItsUser() {
    Nodes nodes;
    const int weight = addNode(nodes, {});
    int last = addNode(nodes, {});
    for (int layer = 0; layer < 5; ++layer) {
      last = addNode(nodes, {last});
    }
    addNode(nodes, {last, weight});
    const GraphLayout layout = layOut(nodes);
    QCOMPARE(layout.boxes[weight].top(), layout.boxes[last].top());
  }

  // A lane for every edge here would take 200 million cells.
  void hugeFanInKeepsEveryEdge() {
    Nodes nodes;
    std::vector<int> chain = {addNode(nodes, {})};
    while (chain.size() < 20'000) {
      chain.push_back(addNode(nodes, {chain.back()}));
    }
    addNode(nodes, chain);
    const GraphLayout layout = layOut(nodes);
    QVERIFY(drawnEdges(layout) == edgesOf(nodes));
    QVERIFY(layout.wires.size() < 20 * nodes.size());
  }

  void emptyGraphHasNoBoxes() { QVERIFY(layOut({}).boxes.empty()); }

  void stopsOnRequest() {
    std::stop_source stop;
    stop.request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, layOut(randomGraph(1), stop.get_token()));
  }
};

}  // namespace hone

QTEST_GUILESS_MAIN(hone::LayoutTest)
#include "layout_test.moc"
