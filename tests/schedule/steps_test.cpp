#include <QTest>
#include <set>

#include "kernel/evaluate.h"
#include "kernel/text.h"
#include "loops/interpret.h"
#include "loops/text.h"
#include "lower/lower.h"
#include "schedule/state.h"
#include "schedule/steps/list.h"
#include "schedule/steps/rfactor.h"
#include "schedule/steps/split.h"
#include "schedule/steps/unread.h"
#include "support/error.h"

using namespace hone;

namespace {

const char* const kProduct = R"(kernel 1
input a: f32[14, 32]
weight b: f32[32, 20]
product[i: 14, j: 20] = sum(k: 32) a[i, k] * b[k, j]
out[i: 14, j: 20] = max(product[i, j], 0.0))";

const char* const kEveryForm = R"(schedule 1
algorithm conv winograd 4
tensorize s dot_u8i8 c
tensorize s dot_i16i16
narrow product dot_i16i16
use_tiles product k
skip_masked largest
inline bias
pack b 1/16 0 1
cache_read product b j/16 k j
fuse out y x
rfactor out k 8
rfactor out k 8192 32
reorder_storage pad n c y x
split out i 28 6
reorder out j.0 i.0
compute_at product out i.0
fuse_loops product out i
fission product
fold_storage pad y
cache_write product k
prefetch product b
prefetch product b 16
prefetch_tile out residual
parallel out i j
unroll out i.1
vectorize out j.1
bind out block
bind out thread i.1 j.1
epilogue product
double_buffer product k.0
)";

Step stepOf(const std::string& line) { return parseSchedule("schedule 1\n" + line).steps.at(0); }

std::string refusalOf(const std::string& steps, const char* kernel = kProduct) try {
  lower(parseKernel(kernel), parseSchedule("schedule 1\n" + steps));
  return "accepted";
} catch (const UserError& error) {
  return error.what();
}

}  // namespace

class StepsTest : public QObject {
  Q_OBJECT

 private slots:
  void everyStepIsWrittenAsItWasRead() {
    const Schedule schedule = parseSchedule(kEveryForm);
    QCOMPARE(toText(schedule), std::string(kEveryForm));
    std::set<const StepKind*> seen;
    std::ranges::for_each(schedule.steps, [&](const Step& step) { seen.insert(&step.kind()); });
    const std::vector<const StepKind*> listed = stepKinds();
    QVERIFY(seen == std::set(listed.begin(), listed.end()));
  }

  void operandsHaveTypes() {
    const Step split = stepOf("split out i 28 6");
    QCOMPARE(split.as<SplitStep>()->sizes, (std::vector<int64_t>{28, 6}));
    QVERIFY(split.as<RfactorStep>() == nullptr);
    QVERIFY(stepOf("rfactor out k 8") == (RfactorStep{"out", "k", std::nullopt, 8}));
  }

  void aLineThatIsNoStepIsKeptAndRefusedInItsTurn() {
    for (const auto& [line, reason] : std::vector<std::pair<std::string, std::string>>{
             {"spit out i 4", "no such step"},
             {"split out i", "write it as 'split STAGE AXIS SIZE...'"},
             {"rfactor product k 8 4 2", "write it as"},
             {"inline", "write it as"},
             {"split out i four", "whole number"},
             {"split out i 99999999999999999999", "whole number"},
             {"pack b -1 0", "numbered from 0"},
             {"pack b 1/? 0 1", "open factor"},
             {"bind out warp i", "not to 'warp'"}}) {
      QVERIFY2(stepOf(line).is<UnreadStep>(), line.c_str());
      QCOMPARE(toText(stepOf(line)), line);
      const std::string refusal = refusalOf("unroll out i\n" + line);
      QVERIFY2(refusal.starts_with("line 3: ") && refusal.find(reason) != std::string::npos, refusal.c_str());
    }
  }

  void sizesAreCheckedHoweverTheStepWasMade() {
    QVERIFY_THROWS_EXCEPTION(UserError, lower(parseKernel(kProduct), {{SplitStep{"out", "i", {0}}}}));
    for (const char* line :
         {"split out i -4", "split out i 68719476737", "rfactor product k 0", "rfactor product k 0 4",
          "pack b 1/0 0 1", "cache_read product b j/0 k j", "prefetch product b 0"}) {
      QVERIFY2(refusalOf(line).find("from 1 to 2^36") != std::string::npos, line);
    }
  }

  void reorderingStorageChangesTheLayoutAndNoValue() {
    const char* const text = R"(kernel 1
input a: i32[3, 4, 5, 2]
rows[x: 3, y: 4, z: 5] = sum(k: 2) a[x, y, z, k]
out[z: 5, x: 3, y: 3] = rows[x, y, z] - rows[x, y + 1, 4 - z])";
    const Kernel kernel = parseKernel(text);
    const std::vector inputs{Tensor::random(kernel.parameters[0].type, 1)};
    const LoopProgram loops = lower(kernel, parseSchedule("schedule 1\nreorder_storage rows z x y")).program;
    QVERIFY(toText(loops).find("allocate rows: i32[5, 3, 4]") != std::string::npos);
    QVERIFY(std::ranges::equal(interpret(loops, inputs).bytes(), evaluate(kernel, inputs).bytes()));
    for (const auto& [steps, reason] : {std::pair("reorder_storage out x y z", "is fixed"),
                                        {"reorder_storage rows z x x", "each axis once"},
                                        {"reorder_storage rows k z x y", "each axis once"},
                                        {"unroll rows k\nreorder_storage rows z x y", "must come before"}}) {
      QVERIFY2(refusalOf(steps, text).find(reason) != std::string::npos, steps);
    }
  }

  void stepsReportWhatTheyTouched() {
    ScheduleState state(parseKernel(kProduct));
    QCOMPARE(state.apply(stepOf("fuse product i j")).loops, (Words{"i", "j", "i_j"}));
    QCOMPARE(state.apply(stepOf("split out i 4")).loops, (Words{"i", "i.0", "i.1"}));
    const Touched packed = state.apply(stepOf("pack b 1/4 0 1"));
    QVERIFY(packed.copied == "b" && packed.buffers == Words{"b_packed"});
    const Touched placed = state.apply(stepOf("compute_at product out i.0"));
    QVERIFY(placed.subject == "product" && placed.loops.empty() &&
            placed.place == (Attachment{"out", "i.0"}));
  }
};

QTEST_GUILESS_MAIN(StepsTest)
#include "steps_test.moc"
