#include "graph/graph.h"

#include <QTest>

#include "graph/attributes.h"
#include "support/error.h"

namespace hone {
namespace {

NodePtr makeNode(NodeId id, std::string op, std::vector<NodeId> inputs, Attributes attributes = {}) {
  return std::make_shared<const Node>(Node{.id = id,
                                           .op = std::move(op),
                                           .inputs = std::move(inputs),
                                           .attributes = std::move(attributes),
                                           .type = {DType::Float32, {2, 3}}});
}

}  // namespace

class GraphTest : public QObject {
  Q_OBJECT

 private slots:
  void refusesRepeatedIdsAndUnknownInputs() {
    Graph graph;
    graph.add(makeNode(0, "Input", {}));
    QVERIFY_THROWS_EXCEPTION(InternalError, graph.add(makeNode(0, "Input", {})));
    QVERIFY_THROWS_EXCEPTION(InternalError, graph.add(makeNode(1, "Relu", {2})));
    QVERIFY_THROWS_EXCEPTION(InternalError, graph.addOutput({"y", 1}));
  }

  void nextIdNeverFalls() {
    Graph graph;
    graph.reserveIdsBelow(10);
    graph.add(makeNode(3, "Input", {}));
    QCOMPARE(graph.nextId(), 10);
    graph.add(makeNode(12, "Relu", {3}));
    QCOMPARE(graph.nextId(), 13);
  }

  void printsOneLineANodeWhateverTheNames() {
    Graph graph;
    graph.add(makeNode(0, "Input", {}));
    graph.add(makeNode(4, "Op", {0, 0}, {{"axes", Integers{0, 1}}, {"alpha", 0.5}, {"mode", "edge"}}));
    graph.addOutput({"two\nlines", 4});
    QCOMPARE(toText(graph).c_str(),
             "%0: f32[2, 3] = Input\n"
             "%4: f32[2, 3] = Op(%0, %0, alpha=0.5, axes=[0, 1], mode=edge)\n"
             "output \"two\\nlines\" = %4\n");
  }

  void elementAttributesKeepEveryDigit() {
    const Tensor tensor({DType::Int64, {}});
    tensor.values<int64_t>()[0] = (int64_t{1} << 60) + 1;
    const Attributes attributes{{"value", elementAttribute(tensor)}};
    QCOMPARE(elementOf(attributes, "value", DType::Int64).asInteger(), (int64_t{1} << 60) + 1);
  }
};

}  // namespace hone

QTEST_GUILESS_MAIN(hone::GraphTest)
#include "graph_test.moc"
