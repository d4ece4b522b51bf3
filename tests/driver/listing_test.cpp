#include "driver/inspect/listing.h"

#include <QTest>
#include <set>

#include "codegen/targets.h"
#include "driver/inspect/memory_timeline.h"
#include "driver/inspect/peaks.h"
#include "kernel/text.h"
#include "loops/passes.h"
#include "sketch/sketch.h"
#include "support/error.h"

using namespace hone;

namespace {

constexpr const char* kProduct = R"(kernel 1
input a: f32[48, 32]
weight b: f32[32, 32]
product[i: 48, j: 32] = sum(k: 32) a[i, k] * b[k, j]
root[i: 48, j: 32] = sqrt(product[i, j])
out[i: 48, j: 32] = root[i, j] / 3.0)";

constexpr const char* kSchedule = R"(schedule 1
inline root
split out i 4
split out j 8
reorder out j.0 i.0 i.1 j.1
parallel out j.0
unroll out i.1
vectorize out j.1
compute_at product out i.0
vectorize product j
reorder product k i j
unroll product i
pack b 1/8 0 1
prefetch product b_packed)";

QStringList linesOf(const std::string& text) { return QString::fromStdString(text).chopped(1).split('\n'); }

QStringList related(const TracedText& text, const LineOrigin& chosen,
                    Kinship kinship = Kinship::Counterpart) {
  const QStringList lines = linesOf(text.text);
  const std::vector<Kinship> kinships = text.kinshipsWith(chosen);
  QStringList found;
  for (int line = 0; line < lines.size(); ++line) {
    if (kinships.at(line) == kinship) {
      found << lines[line].trimmed();
    }
  }
  return found;
}

const LineOrigin& originOf(const TracedText& text, const char* fragment) {
  const QStringList lines = linesOf(text.text);
  const LineOrigin* origin = text.originAt(lines.indexOf(lines.filter(fragment).value(0, "?")));
  expect(origin != nullptr, fragment);
  return *origin;
}

}  // namespace

class ListingTest : public QObject {
  Q_OBJECT

  Target target_ = resolveTarget("host");
  Kernel kernel_ = parseKernel(kProduct);
  Schedule schedule_ = parseSchedule(kSchedule);
  LoopTrace loops_;
  CodeTrace code_;
  Model model_;

  const TracedText& lowered() const { return loops_.snapshots.at(schedule_.steps.size()).loops; }
  const TracedText& optimized() const { return loops_.snapshots.back().loops; }

  const LineOrigin& step(const char* text) const {
    return loops_.steps.at(linesOf(kSchedule + std::string("\n")).indexOf(text) - 1);
  }

 private slots:
  void initTestCase() {
    loops_ = traceLoops(kernel_, schedule_, target_);
    code_ = traceCode(loops_, target_);
    model_ = openModel(HONE_SAMPLE_MODEL);
  }

  void tracingChangesNoCode() {
    for (const Task& task : model_.tasks) {
      const Schedule schedule = defaultSchedule(*task.kernel, target_);
      const KernelListing plain = listKernel(*task.kernel, schedule, target_);
      const LoopTrace loops = traceLoops(*task.kernel, schedule, target_);
      const CodeTrace code = traceCode(loops, target_);
      QCOMPARE(loops.snapshots.at(schedule.steps.size()).loops.text, plain.loweredLoops);
      QCOMPARE(loops.snapshots.back().loops.text, plain.optimizedLoops);
      QCOMPARE(linesOf(code.llvmIr.text), linesOf(plain.llvmIr));
      QCOMPARE(linesOf(code.assembly.text), linesOf(plain.assembly));
      QCOMPARE(std::ssize(code.llvmIr.originOfLine), linesOf(plain.llvmIr).size());
    }
  }

  void everyStepAndPassHasASnapshot() {
    QCOMPARE(loops_.snapshots.size(), 1 + schedule_.steps.size() + loopPipeline().size());
    QVERIFY(linesOf(loops_.snapshots[0].loops.text).contains("for root.i in 0..48:"));
    QVERIFY(linesOf(loops_.snapshots[2].loops.text).contains("for out.i.0 in 0..12:"));
    // Vectorising is legal only once the next step has made that loop the innermost.
    const LoopSnapshot& early = loops_.snapshots[9];
    QCOMPARE(early.title, "vectorize product j");
    QVERIFY(QString::fromStdString(early.problem).contains("innermost") && !early.changed);
    QVERIFY(loops_.snapshots[10].problem.empty() && loops_.snapshots[10].changed);
  }

  void everySketchCanBeTraced() {
    for (const Task& task : model_.tasks) {
      for (const Sketch& sketch : deriveSketches(*task.kernel, target_)) {
        const LoopTrace trace = traceLoops(*task.kernel, sketch.instantiate(sketch.guess), target_);
        for (const Stage& stage : task.kernel->stages) {
          const LineOrigin origin{.subject = {sourceTag(stage.name)}};
          const bool isComputed = !related(trace.snapshots.back().loops, origin).isEmpty();
          QVERIFY2(isComputed, (task.name + " " + sketch.name + " " + stage.name).c_str());
        }
      }
    }
  }

  void theStagesThatTensorizingAddsStandForTheirSum() {
    const Kernel kernel = parseKernel(
        "kernel 1\ninput x: u8[8, 32]\nweight w: i8[32, 16]\ns[i: 8, j: 16] = sum(c: 32) i32(x[i, c]) * "
        "i32(w[c, j])");
    const LoopTrace trace = traceLoops(kernel, parseSchedule("schedule 1\ntensorize s dot_u8i8 c"), target_);
    QVERIFY(!related(trace.snapshots.at(1).loops, trace.steps.at(0)).filter("join(").isEmpty());
  }

  void aStageLeadsToItsInstructions() {
    const TracedText expression = traceKernel(kernel_);
    const QStringList ofRoot = related(code_.llvmIr, originOf(expression, "root[i: 48"));
    const QStringList ofProduct = related(code_.llvmIr, originOf(expression, "product[i: 48"));
    const auto roots = [](const QStringList& lines) { return lines.filter("call").filter("sqrt").size(); };
    QVERIFY(roots(ofRoot) > 0);
    QCOMPARE(roots(ofRoot), roots(linesOf(code_.llvmIr.text)));
    QVERIFY(roots(ofProduct) == 0 && ofRoot.filter("fadd").isEmpty() && !ofProduct.filter("fadd").isEmpty());
  }

  void anInstructionLeadsToItsStatementAndSteps() {
    const LineOrigin& root = originOf(code_.assembly, "sqrt");
    for (const TracedText* loops : {&lowered(), &optimized()}) {
      const QStringList statements = related(*loops, root).filter(" = ");
      QVERIFY(statements.size() == 1 && statements[0].contains("sqrt"));
    }
    QCOMPARE(related(traceKernel(kernel_), root).size(), 2);  // `root` was inlined into `out`.
    QCOMPARE(kinshipOf(root, step("vectorize out j.1")), Kinship::Counterpart);
    QCOMPARE(kinshipOf(root, step("parallel out j.0")), Kinship::Nested);
    QCOMPARE(kinshipOf(root, step("unroll product i")), Kinship::None);
  }

  void aStepLeadsToItsLoops() {
    QCOMPARE(related(lowered(), step("split out i 4")),
             QStringList({"for out.i.0 in 0..12:", "unrolled out.i.1 in 0..4:"}));
    QCOMPARE(related(loops_.snapshots[0].loops, step("split out i 4")), {"for out.i in 0..48:"});
    const QStringList unrolled = related(optimized(), step("unroll out i.1"));
    QVERIFY(unrolled.size() >= 4 && unrolled == unrolled.filter("sqrt"));
    QVERIFY(!related(code_.llvmIr, step("prefetch product b_packed")).filter("llvm.prefetch").isEmpty());
    QVERIFY(!related(code_.llvmIr, step("parallel out j.0")).filter("hone_rt_parallel").isEmpty());
  }

  void aLoopLeadsToItsBody() {
    const LineOrigin& loop = originOf(lowered(), "for product.k");
    QVERIFY(!related(code_.llvmIr, loop).filter("br i1").isEmpty());
    const QStringList body = related(code_.llvmIr, loop, Kinship::Nested);
    QVERIFY(!body.filter("fmul").isEmpty() && body.filter("sqrt").isEmpty());
  }

  void everyStageBelongsToOneFusedOperator() {
    bool sawActivation = false;
    for (const Task& task : model_.tasks) {
      std::vector<std::string> operators;
      std::multiset<std::string> stages;
      for (const FusedOperator& fused : fusedOperatorsOf(model_, task.nodes.front())) {
        operators.push_back(fused.node->op);
        stages.insert(fused.stages.begin(), fused.stages.end());
        if (fused.node->op == "Relu") {
          QCOMPARE(fused.stages.size(), 1U);
          QCOMPARE(task.kernel->findStage(fused.stages[0])->body->op, Op::Max);
          sawActivation = true;
        }
      }
      QCOMPARE(operators, model_.finalGraph().node(task.nodes.front()).call().fusedOps);
      QCOMPARE(stages.size(), task.kernel->stages.size());
    }
    QVERIFY(sawActivation);
  }

  void blocksThatLiveTogetherDoNotOverlap() {
    const MemoryTimeline timeline = memoryTimelineOf(model_);
    const std::vector<ArenaBlock>& blocks = timeline.blocks;
    for (int call = 0; call < std::ssize(blocks); ++call) {
      const ArenaBlock& made = blocks[call];
      int64_t live = made.bytes;
      for (const ArenaBlock& earlier : std::span(blocks).first(call)) {
        const bool isLive = earlier.lastCall >= call;
        QVERIFY(isLive || std::ranges::count(model_.finalGraph().node(made.node).inputs, earlier.node) == 0);
        QVERIFY(!isLive || earlier.offset + earlier.bytes <= made.offset ||
                made.offset + made.bytes <= earlier.offset);
        live += isLive ? earlier.bytes : 0;
      }
      QCOMPARE(timeline.liveBytes.at(call), live);
    }
    QVERIFY(timeline.liveBytes.size() >= model_.tasks.size());
  }

  void peaksAreMeasuredAndCanBeCancelled() {
    const MachinePeaks peaks = measurePeaks(target_, 1);
    for (double rate : {peaks.flopsPerSecond, peaks.cacheBytesPerSecond, peaks.memoryBytesPerSecond}) {
      QVERIFY(rate > 0 && std::isfinite(rate));
    }
    const std::stop_source stop;
    std::stop_source(stop).request_stop();
    QVERIFY_THROWS_EXCEPTION(Cancelled, measurePeaks(target_, 1, {stop.get_token()}));
  }
};

QTEST_GUILESS_MAIN(ListingTest)
#include "listing_test.moc"
