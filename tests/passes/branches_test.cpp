// Which nodes may run side by side, and that their memory lets them.

#include "plan/branches.h"

#include <fmt/format.h>

#include <QTest>
#include <set>

#include "common/text_model.h"
#include "graph/storage.h"
#include "pass_checks.h"
#include "plan/memory.h"

namespace hone::testing {
namespace {

// Two towers of three layers on one stem.
Graph towersOf(const std::string& rows, int width) {
  const std::string text = fmt::format(
      R"((float[{0},{1}] x, float[{1},{1}] w, float[{1},{1}] w2) => (float[{0},{1}] y) {{
        s = MatMul(x, w)
        a = MatMul(s, w) a2 = MatMul(a, w) a3 = MatMul(a2, w)
        b = MatMul(s, w2) b2 = MatMul(b, w2) b3 = MatMul(b2, w2)
        j = Concat<axis = 1>(a3, b3) t = Transpose(j) u = MatMul(j, t) y = MatMul(u, x) }})",
      rows, width);
  return runPipeline(importText(text)).back().graph;
}

Graph recurrentOf(int hidden) {
  const std::string text = fmt::format(
      R"((float[50,1,8] x, float[2,{1},8] w, float[2,{1},{0}] wr) => (float[50,2,1,{0}] y)
         {{ y = LSTM<hidden_size = {0}, direction = "bidirectional">(x, w, wr) }})",
      hidden, 4 * hidden);
  return runPipeline(importText(text)).back().graph;
}

}  // namespace

class BranchesTest : public QObject {
  Q_OBJECT

 private slots:
  void smallTowersAreBranchesWithTheirOwnMemory() {
    const Graph graph = towersOf("1", 384);
    const MemoryPlan memory = planMemory(graph);
    QCOMPARE(memory.groups.size(), 1U);
    const BranchGroup& group = memory.groups.begin()->second;
    QCOMPARE(group.branches.size(), 2U);
    std::set<int64_t> offsets{memory.offsets.at(graph.node(group.branches[0][0]).inputs[0])};
    for (const std::vector<NodeId>& branch : group.branches) {
      QCOMPARE(branch.size(), 3U);
      offsets.insert({memory.offsets.at(branch[0]), memory.offsets.at(branch[1])});
    }
    QCOMPARE(offsets.size(), 5U);
  }

  void aBranchUsesItsOwnSlotsAgain() {
    std::string layers;
    for (const char name : {'a', 'b'}) {
      for (int i = 0; i < 20; ++i) {
        layers += fmt::format("{0}{2} = MatMul({0}{1}, w) ", name, i, i + 1);
      }
    }
    const std::string text =
        "(float[N,256] a0, float[N,256] b0, float[256,256] w) => (float[N,256] a20, float[N,256] b20)";
    const Graph imported = importText(text + "{" + layers + "}");
    const MemoryPlan memory = planMemory(runPipeline(imported).back().graph);
    QCOMPARE(memory.groups.size(), 1U);
    QCOMPARE(memory.slotTable.size(), 2U + 4U);  // The first two are for copies of the inputs.
  }

  void largeKernelsAndTinyBranchesAreLeftAlone() {
    QVERIFY(findBranchGroups(towersOf("64", 384)).empty());
    QVERIFY(findBranchGroups(towersOf("1", 32)).empty());
    QVERIFY(findBranchGroups(recurrentOf(512)).empty());
  }

  void twoDirectionsShareNoSlotOrOffset() {
    const Graph graph = recurrentOf(64);
    const MemoryPlan memory = planMemory(graph);
    QCOMPARE(memory.groups.size(), 1U);
    std::multiset<int64_t> positions;
    std::vector<std::set<int64_t>> offsets;
    for (const std::vector<NodeId>& branch : memory.groups.begin()->second.branches) {
      for (NodeId id : branch) {
        for (const auto& body : graph.node(id).subgraphs()) {
          positions.insert(memory.slotsOf.at(id).begin(), memory.slotsOf.at(id).end());
          offsets.emplace_back();
          for (const NodePtr& inner : body->nodes()) {
            if (isCall(*inner)) {
              offsets.back().insert(memory.offsets.at(inner->id));
            }
          }
        }
      }
    }
    QCOMPARE(offsets.size(), 2U);
    QVERIFY(*offsets[0].rbegin() < *offsets[1].begin());
    QVERIFY(std::ranges::adjacent_find(positions) == positions.end());
  }
};

}  // namespace hone::testing

QTEST_GUILESS_MAIN(hone::testing::BranchesTest)
#include "branches_test.moc"
