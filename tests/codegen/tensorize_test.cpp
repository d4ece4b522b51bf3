#include <fmt/format.h>

#include <QTest>
#include <random>

#include "codegen/cpu/jit.h"
#include "codegen/listing.h"
#include "codegen/targets.h"
#include "kernel/evaluate.h"
#include "kernel/text.h"
#include "runtime/cpu.h"
#include "support/error.h"
#include "target/dot_instructions.h"
#include "tests/codegen/random_kernels.h"

using namespace hone;

namespace {

struct Product {
  const char* declarations;  // With a gap for the weights' type,
  const char* sum;           // and this with one for the weight.
  const char* weight;
};

constexpr auto kProducts = std::to_array<Product>({
    {"input x: u8[7, 37]\nweight w: {}[37, 21]", "s[i: 7, j: 21] = sum(c: 37) i32(x[i, c]) * i32({})",
     "w[c, j]"},
    {"input x: u8[13, 64]\nweight w: {}[48, 64]", "s[i: 13, j: 48] = sum(c: 64) i32(x[i, c]) * i32({})",
     "w[j, c]"},
    {"input x: u8[1, 5, 6, 8]\ninput z: u8[]\nweight w: {}[19, 8, 3, 3]\n"
     "pad[n: 1, y: 7, v: 8, c: 8] = select(1 <= y && y < 6 && 1 <= v && v < 7, x[n, y - 1, v - 1, c], z[])",
     "s[n: 1, y: 5, v: 6, k: 19] = sum(r: 3, t: 3, c: 8) i32(pad[n, y + r, v + t, c]) * i32({})",
     "w[k, c, r, t]"},
    {"input x: u8[3, 9, 9]\nweight w: {}[16, 3, 3, 3]",
     "s[y: 4, v: 4, k: 16] = sum(r: 3, t: 3, c: 3) i32(x[c, y * 2 + r, v * 2 + t]) * i32({})",
     "w[k, c, r, t]"},
    {"input x: u8[6, 24]\nweight w: {}[24, 8]",
     "s[y: 6, k: 24] = sum(c: 8) i32(x[y, k // 8 * 8 + c]) * i32({})", "w[k, c]"},
    {"input x: u8[6, 18]\nweight w: {}[9, 6]",
     "s[y: 6, k: 9] = sum(c: 6) i32(x[y, k // 3 * 6 + c]) * i32({})", "w[k, c]"},
    {"input x: u8[9, 20]\nweight w: {}[20, 3]", "s[y: 7, k: 20] = sum(r: 3) i32(x[y + r, k]) * i32({})",
     "w[k, r]"},
});

Kernel kernelOf(const Product& product, const char* type, bool isClamped) {
  const std::string weight =
      isClamped ? fmt::format("max(min({}, 64i8), -64i8)", product.weight) : product.weight;
  return parseKernel(fmt::format("kernel 1\n{}\n{}\n", fmt::format(fmt::runtime(product.declarations), type),
                                 fmt::format(fmt::runtime(product.sum), weight)));
}

// Half of the values are their type's lowest or highest, which is where an instruction would saturate.
std::vector<Tensor> extremeArguments(const Kernel& kernel, Dice& dice) {
  std::vector<Tensor> arguments;
  for (const Parameter& parameter : kernel.parameters) {
    const Tensor& tensor = arguments.emplace_back(parameter.type);
    const int64_t low = lowestOf(parameter.type.dtype).integer;
    const int64_t high = highestOf(parameter.type.dtype).integer;
    for (int64_t i = 0; i < parameter.type.elementCount(); ++i) {
      const int64_t value =
          dice.oneOf(std::array{low, high, high, dice.between(low, high), dice.between(low, high)});
      writeScalar(tensor.data(), parameter.type.dtype, i, {.integer = value});
    }
  }
  return arguments;
}

// This machine, and those of its forebears that have other instructions for the job.
std::vector<Target> targets() {
  std::vector<Target> all{resolveTarget("host")};
  for (const char* cpu : {"skylake-avx512", "alderlake", "x86-64-v3", "x86-64-v2", "x86-64"}) {
    if (all[0].architecture == Architecture::X86_64 && hostCanRun(resolveTarget(cpu))) {
      all.push_back(resolveTarget(cpu));
    }
  }
  return all;
}

}  // namespace

class TensorizeTest : public QObject {
  Q_OBJECT

  const ThreadPool pool_{2};
  Dice dice_{std::mt19937_64(1)};

  bool isExact(const Kernel& kernel, const Schedule& schedule, const Target& target) {
    const std::vector<Tensor> arguments = extremeArguments(kernel, dice_);
    return std::ranges::equal(runKernel(kernel, schedule, target, arguments, pool_).bytes(),
                              evaluate(kernel, arguments).bytes());
  }

 private slots:
  void sketchesAreExactOnEveryTarget() {
    for (const Target& target : targets()) {
      for (const Product& product : kProducts) {
        for (const Kernel& kernel : {kernelOf(product, "i8", false), kernelOf(product, "i8", true),
                                     kernelOf(product, "i16", false)}) {
          const Sketch sketch = dice_.oneOf(deriveSketches(kernel, target));
          const Schedule schedule =
              sketch.instantiate(dice_.between(0, 1) == 0 ? sketch.guess : randomDecisions(dice_, sketch));
          const std::string context = target.cpu + "\n" + toText(kernel) + toText(schedule);
          QVERIFY2(target.architecture != Architecture::X86_64 || schedule.steps[0].verb() == "tensorize",
                   context.c_str());
          QVERIFY2(isExact(kernel, schedule, target), context.c_str());
        }
      }
    }
  }

  // A machine that lacks the instruction gets plain arithmetic.
  void everyDotProductIsExactWhereverItIsAllowed() {
    for (const char* dot : {"dot_u8i8", "dot_u8i8_saturating", "dot_i8i8", "dot_i16i16"}) {
      for (const Product& product : std::span(kProducts).first(5)) {
        const Schedule schedule{{{"tensorize", {"s", dot, "c"}}}};
        QVERIFY2(isExact(kernelOf(product, "i8", true), schedule, dice_.oneOf(targets())), dot);
      }
    }
  }

  void everyInstructionOfTheTableIsEmittedAndCanBeChecked() {
    const std::vector<Target> known = knownTargets();
    for (const DotInstruction& instruction : dotInstructions()) {
      const std::string name = fmt::format("{} with '{}'", instruction.intrinsic, instruction.feature);
      const auto target = std::ranges::find_if(known, [&](const Target& each) {
        return findDotInstruction(each, instruction.dot, instruction.lanes) == &instruction;
      });
      QVERIFY2(target != known.end(), name.c_str());
      const Kernel kernel = parseKernel(fmt::format(
          "kernel 1\ninput a: u32[9, {0}]\ninput b: u32[9, {0}]\ns[j: {0}] = sum(k: 9) {1}(a[k, j], b[k, j])",
          instruction.lanes, spellingOf(instruction.dot)));
      const LoopProgram loops =
          lower(kernel, parseSchedule("schedule 1\nreorder s k j\nvectorize s j")).program;
      QVERIFY2(listCode(loops, *target).assembly.find(instruction.mnemonic) != std::string::npos,
               name.c_str());
      if (instruction.architecture == resolveTarget("host").architecture && !instruction.feature.empty()) {
        QVERIFY2(hone_rt_cpu_has(std::string(instruction.feature).c_str()) != -1, name.c_str());
      }
    }
  }

  void whatCouldGoWrongIsRefused() {
    const auto refuses = [](const Kernel& kernel, std::vector<std::string> operands,
                            std::string_view reason) {
      try {
        lower(kernel, {{{"tensorize", operands}}});
        return false;
      } catch (const UserError& error) {
        return std::string_view(error.what()).find(reason) != std::string_view::npos;
      }
    };
    QVERIFY(
        refuses(kernelOf(kProducts[0], "i8", false), {"s", "dot_u8i8_saturating", "c"}, "could saturate"));
    QVERIFY(refuses(kernelOf(kProducts[0], "i16", false), {"s", "dot_u8i8", "c"}, "i16 weights"));
    QVERIFY(refuses(kernelOf(kProducts[0], "i8", false), {"s", "dot_u8i8", "j"}, "an axis of the sum"));
    QVERIFY(refuses(kernelOf(kProducts[5], "i8", false), {"s", "dot_u8i8", "c"}, "a multiple of 4"));
    QVERIFY(
        refuses(kernelOf(kProducts[0], "i32", false), {"s", "dot_u8i8", "c"}, "constant i8 or i16 weights"));
  }
};

QTEST_GUILESS_MAIN(TensorizeTest)
#include "tensorize_test.moc"
